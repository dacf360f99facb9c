"""What the models of the choice tasks have in common."""
