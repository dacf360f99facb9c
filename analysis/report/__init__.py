"""One self-contained report of an analysis."""
