"""A Gaussian approximation to the posterior: a quick fit of its own, and where each chain starts."""
