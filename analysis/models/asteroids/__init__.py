"""Learning where it is safe, in the asteroid game of Wise & Dolan (2020)."""
