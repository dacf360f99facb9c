"""Models of the Balloon Analogue Risk Task."""

from analysis.models.bart.family import BartFamily

FAMILY = BartFamily()
