"""The asteroid game of Wise & Dolan (2020) and its control task. Both are flown in the browser."""

from app.tasks.asteroids.control import Control
from app.tasks.asteroids.game import Game

STEPS = (Game, Control)
