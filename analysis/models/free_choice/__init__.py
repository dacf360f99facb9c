"""Models of the free-choice task."""
