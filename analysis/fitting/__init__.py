"""From a researcher's file to a fit's folder, for any task. For notebooks, see docs/python.md."""

from analysis.fitting.comparison import Comparison, compare, compare_results
from analysis.fitting.export import Export
from analysis.fitting.loading import load_trials, load_visits
from analysis.fitting.result import Result, load_result
from analysis.fitting.run import fit, fit_trials
from analysis.fitting.trials import Trials
from analysis.fitting.visits import VisitsResult

__all__ = [
    "Comparison",
    "Export",
    "Result",
    "Trials",
    "VisitsResult",
    "compare",
    "compare_results",
    "fit",
    "fit_trials",
    "load_result",
    "load_trials",
    "load_visits",
]
