"""The page of `priortrack ui`: its server, and the files that the browser runs."""
