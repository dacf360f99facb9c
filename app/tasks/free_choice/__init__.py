"""The free-choice task: is a later choice between two bandits worth more than being handed one?"""

from app.tasks.free_choice.step import FreeChoice

STEPS = (FreeChoice,)
