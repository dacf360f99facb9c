"""Markov chain Monte Carlo.

Each move is a pure function `step(rng, state, …)` in a module of its own, and leaves the posterior unchanged
whatever its tuning. `sampler` puts them together, `adaptation` tunes them, and `run` decides when to stop.
"""
