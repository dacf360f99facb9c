"""The main analysis again with a paper's own model, to set beside the chosen model's."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.fitting import Result
from analysis.pipeline.fits import Fits
from analysis.pipeline.refits import KEYS
from analysis.symptoms.design import Regression
from analysis.symptoms.published import MAIN
from analysis.symptoms.regression import LEVEL, regress

NUMBERS = ["mean", "low", "high", "p", "p_holm"]


@dataclass(frozen=True)
class Replication:
    result: Result
    measures: pd.DataFrame  # by column: both models' medians, and the correlation of their estimates
    effects: pd.DataFrame  # the main effects, with the published model's numbers under `published_`


def replicate(
    fits: Fits, people: pd.DataFrame, regressions: Sequence[Regression], coefficients: pd.DataFrame
) -> Replication | None:
    if fits.published is None or fits.result is None:
        return None
    task = fits.task
    theirs = fits.published.parameters.filter(task.family.outcomes).rename(columns=task.column)
    theirs = theirs.filter(people.columns).reindex(people.index)
    ours = people[theirs.columns]
    measures = {"median": ours.median(), "published_median": theirs.median(), "r": ours.corrwith(theirs)}
    # With every main regression, so that both are corrected for the same number of tests.
    again = regress(people.assign(**theirs), [one for one in regressions if one.family == MAIN])[0]
    again = again[again.is_effect & again.outcome.isin(theirs.columns)].set_index(KEYS)
    both = coefficients.join(again[NUMBERS].add_prefix("published_"), on=KEYS, how="inner")
    passes, also = both.p_holm < LEVEL, both.published_p_holm < LEVEL
    # Two effects on either side of a threshold may hardly differ, so the other's interval must rule it out.
    apart = ~both["mean"].between(both.published_low, both.published_high)
    return Replication(
        fits.published,
        pd.DataFrame(measures).rename_axis("measure").reset_index(),
        both.assign(disagrees=(passes | also) & apart),
    )
