"""Programs that take part in a study through its real routes."""
