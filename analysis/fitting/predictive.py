"""Posterior predictive checks: whole games simulated from a fit, against the games that people played."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import xarray as xr

from analysis.family import Statistic
from analysis.fitting.trials import Trials
from analysis.inference import Data, Fit, Model, Values
from app.errors import WaryError

GAMES, FEWEST_COPIES, MOST_COPIES = 4000, 12, 100  # Many people need few copies, as their bands are narrow.
BAND_SDS = 3


@dataclass(frozen=True)
class Predictive:
    table: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each point of each statistic
    people: pd.DataFrame = field(default_factory=pd.DataFrame)  # `predicted_` measures


def misfit(table: pd.DataFrame) -> list[str]:
    """The names of the checks that failed."""
    return list(table.check[table.failed].unique()) if len(table) else []


def check(trials: Trials, fit: Fit) -> Predictive:
    """Empty if the model can't simulate, or the task declares nothing to check."""
    family = trials.family
    if fit.model.simulate is None or not (observed := family.statistics(trials.frame)):
        return Predictive()
    rng, posterior = np.random.default_rng(fit.seed), fit.draws["posterior"]
    count = np.clip(GAMES // len(fit.participants), FEWEST_COPIES, MOST_COPIES)
    chosen = np.linspace(0, posterior.sizes["chain"] * posterior.sizes["draw"] - 1, count).astype(int)
    simulated, people = [], []
    for responses in replications(fit, *np.divmod(chosen, posterior.sizes["draw"]), rng):
        copy = family.replayed(trials.frame, responses)
        simulated.append({one.name: one.values for one in family.statistics(copy)})
        if family.predicted:
            people.append(family.describe(copy)[list(family.predicted)])
    tables = [_against(one, [copy[one.name] for copy in simulated if one.name in copy]) for one in observed]
    predicted = pd.concat(people).groupby(level=0).mean() if people else pd.DataFrame()
    return Predictive(pd.concat(tables, ignore_index=True), predicted.add_prefix("predicted_"))


def replications(
    fit: Fit, chains: np.ndarray, draws: np.ndarray, rng: np.random.Generator
) -> Iterator[dict[str, np.ndarray]]:
    """Everyone's responses (person, trial), played again with each of these draws."""
    people, posterior = len(fit.participants), fit.draws["posterior"]
    at_once = min(len(draws), max(1, GAMES // people))
    data = {name: np.concatenate([values] * at_once) for name, values in fit.data.items()}
    for start in range(0, len(draws), at_once):
        batch = np.resize(np.arange(start, len(draws)), at_once)  # One shape, so that it compiles once
        values = {}
        for parameter in fit.model.parameters:
            drawn = posterior[parameter.name].to_numpy()[chains[batch], draws[batch]]
            values[parameter.name] = drawn.repeat(people) if parameter.shared else drawn.ravel()
        responses = play(fit.model, values, data, rng)
        for copy in range(min(at_once, len(draws) - start)):
            yield {name: found[copy * people : (copy + 1) * people] for name, found in responses.items()}


def play(model: Model, values: Values, data: Data, rng: np.random.Generator) -> dict[str, np.ndarray]:
    if model.simulate is None:
        raise WaryError(f"Model {model.name} has no `simulate`, so Wary can fit it but can't play it.")
    responses = model.simulate(values, data, rng)
    games = len(data["observed"])
    if not isinstance(responses, Mapping) or any(np.shape(one)[:1] != (games,) for one in responses.values()):
        raise WaryError(
            f"Model {model.name}: `simulate` must return the responses by name, with a row for each game."
        )
    return {name: np.asarray(one) for name, one in responses.items()}


def arviz_groups(trials: Trials, fit: Fit) -> dict[str, xr.DataTree]:
    """The pointwise log-likelihood, and if the model can simulate, a game for each of its draws."""
    groups = {"log_likelihood": (terms := fit.log_likelihood)}
    if fit.model.simulate is not None:
        chains, draws = np.meshgrid(terms.chain, terms.draw, indexing="ij")
        copies = list(replications(fit, chains.ravel(), draws.ravel(), np.random.default_rng(fit.seed)))
        games = {name: np.array([copy[name] for copy in copies], np.float32) for name in copies[0]}
        axes, people = ("participant", "trial"), {"participant": fit.participants}
        groups["posterior_predictive"] = xr.Dataset(
            {
                name: (("chain", "draw", *axes), found.reshape(*chains.shape, *found.shape[1:]))
                for name, found in games.items()
            },
            people | {"chain": terms.chain, "draw": terms.draw},
        )
        played = trials.family.responses(trials.frame, list(games))
        groups["observed_data"] = xr.Dataset({name: (axes, one) for name, one in played.items()}, people)
    return {name: xr.DataTree(group) for name, group in groups.items()}


def _against(statistic: Statistic, copies: list[pd.Series]) -> pd.DataFrame:
    observed = statistic.values.dropna()
    simulated = pd.DataFrame(copies, dtype=float).reindex(columns=observed.index)
    predicted, margin = simulated.mean(), BAND_SDS * simulated.std()
    table = {
        "check": statistic.name,
        "panel": statistic.title,
        "x_label": statistic.x_label,
        "y_label": statistic.y_label,
        "x": observed.index,
        "observed": observed,
        "predicted": predicted,
        "low": predicted - margin,
        "high": predicted + margin,
        "tolerance": statistic.tolerance,
        "failed": (observed - predicted).abs() > margin + statistic.tolerance,
    }
    return pd.DataFrame(table)
