"""Exported files in, results out."""
