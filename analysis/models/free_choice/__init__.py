"""Models of the free-choice task."""

from analysis.models.free_choice.family import FreeChoiceFamily

FAMILY = FreeChoiceFamily()
