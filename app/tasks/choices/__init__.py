"""What the tasks that the server decides, one choice at a time, have in common."""
