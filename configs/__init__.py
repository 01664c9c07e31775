"""Class maps and experiments, as TOML files."""
