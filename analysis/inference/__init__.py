"""Hierarchical Bayesian fitting and model comparison, for any task. See docs/inference.md."""

from analysis.inference.model import Data, Model, Parameter, Values

__all__ = ["Data", "Model", "Parameter", "Values"]
