"""The TOML and text files that a researcher edits, and plain words for their mistakes."""
