"""Hierarchical Bayesian fitting and model comparison, for any task. See docs/inference.md."""

from analysis.inference.comparison import Accuracy, compare
from analysis.inference.fitting import METHODS, NotConvergedError, fit
from analysis.inference.model import Data, Model, Parameter, Values
from analysis.inference.result import Diagnostics, Fit

__all__ = [
    "METHODS",
    "Accuracy",
    "Data",
    "Diagnostics",
    "Fit",
    "Model",
    "NotConvergedError",
    "Parameter",
    "Values",
    "compare",
    "fit",
]
