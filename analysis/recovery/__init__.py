"""Whether a design can tell people, or models, apart: simulate, fit, and compare with the truth."""

from analysis.recovery.models import ModelRecovery, recover_models
from analysis.recovery.parameters import ParameterRecovery, recover_parameters
from analysis.recovery.simulation import simulate

__all__ = ["ModelRecovery", "ParameterRecovery", "recover_models", "recover_parameters", "simulate"]
