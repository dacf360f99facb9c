"""What every page shares, and the server that serves them."""
