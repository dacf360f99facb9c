"""What people are owed, and the lists that pay them."""
