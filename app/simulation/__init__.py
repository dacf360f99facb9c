"""Programs that take part in a study."""
