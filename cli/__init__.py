"""The `priortrack` command. Each one imports what it needs when it runs, to start quickly."""
