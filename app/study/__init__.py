"""A study folder: its files, and the frozen protocol that they describe."""
