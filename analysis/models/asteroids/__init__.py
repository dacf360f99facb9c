"""Learning where it is safe, in the asteroid game of Wise & Dolan (2020)."""

from analysis.models.asteroids.family import Asteroids

FAMILY = Asteroids()
