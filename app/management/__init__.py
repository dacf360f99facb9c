"""What a researcher does to a running study. The console and the command line both call this code."""
