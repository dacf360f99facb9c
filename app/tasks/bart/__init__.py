"""The Balloon Analogue Risk Task: pump a balloon for points, and bank them before it bursts."""

from app.tasks.bart.step import Bart

STEPS = (Bart,)
