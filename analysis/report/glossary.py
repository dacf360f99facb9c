"""The report's terms, for a reader who has only the report."""

from collections.abc import Iterator

import pandas as pd

from analysis.fitting.run import POOR_RELIABILITY
from analysis.report.document import Block, Table
from analysis.report.words import LEVEL, LOW_RELIABILITY

TERMS = {
    "β": "The change in an outcome, in SDs, for one SD of a predictor. It reads much like a correlation.",
    "HPDI": "Highest posterior density interval: the narrowest range that holds the true value with 95% "
    "probability. It follows each estimate, in square brackets.",
    "Tentative": "The interval excludes zero, but among this many tests some would by chance.",
    "Clear": f"The effect also survives Holm's correction for the number of tests, at {LEVEL}.",
    "Two-step": "The model is fitted first, and each person's estimate is then regressed on their symptoms.",
    "Inside the model": "The same effect, allowing for how uncertain each person's estimate is.",
    f"Reliability, {LOW_RELIABILITY}": "The share of the differences between people that their estimates "
    f"capture. {LOW_RELIABILITY} marks a measure for which it is below {POOR_RELIABILITY}.",
    "Hierarchical": "Everyone is fitted together, so that the group steadies each person's estimate.",
    "MCMC, variational": "Two ways to fit a model: the first is exact, the second a quick approximation.",
    "ESS, R-hat": "Checks on MCMC. The effective sample size should be in the hundreds, and R-hat near 1.",
    "WAIC, LOO": "How well a model should predict further trials, allowing for its complexity. A lower WAIC "
    "is better, and so is a higher LOO.",
    "PLS": "Partial least squares: it looks for the mixture of questionnaire items that best predicts a "
    "mixture of task measures. Its error is the mean squared error (MSE).",
}


def glossary_blocks() -> Iterator[Block]:
    yield Table("terms", "Terms in this report", pd.DataFrame(TERMS.items(), columns=["Term", "Meaning"]))
