"""Where a fit's chains ended and what their warm-up learned, for a refit to start from."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jax import tree, tree_util

from analysis.inference.mcmc.mixtures import Components
from analysis.inference.mcmc.population_monte_carlo import Cover
from analysis.inference.mcmc.starts import Start, Tuned
from analysis.inference.model import Model
from analysis.inference.population import Group, Population
from analysis.inference.sample import Sample
from analysis.inference.variational.approximation import Approximation
from analysis.inference.whitening import Sites
from app.errors import WaryError


class Checkpoint(NamedTuple):
    """No covariate changes a person's likelihood, so this serves any population of these people."""

    parameters: str
    participants: np.ndarray
    groups: Group  # Each chain's last, and then the mean of all draws
    values: np.ndarray
    sites: Sites
    shared_information: np.ndarray  # From each person
    searches: int
    tuned: Tuned | None

    @classmethod
    def after(cls, model: Model, participants: list[str], sample: Sample, learned: Start) -> "Checkpoint":
        guide, groups = learned.guide, np.vstack([sample.group[:, -1], sample.group.mean(axis=(0, 1))])
        return cls(
            repr(model.parameters),
            np.array(participants),
            guide.population.split(groups),
            sample.personal[:, -1].astype(float),
            guide.sites,
            guide.shared_information / len(participants),
            learned.searches,
            learned.tuned,
        )

    def resume(self, model: Model, participants: list[str], population: Population) -> Start:
        if repr(model.parameters) != self.parameters:
            raise WaryError(f"A fit of {model.name} can't start from one with other parameters or priors.")
        people = pd.Index(self.participants).get_indexer(participants)
        if (people < 0).any():
            raise WaryError(f"Participant {participants[people.argmin()]} is not in the fit to start from.")
        without_effects = self.groups.coefficients[..., :1] * (np.arange(len(population.design)) == 0)
        *ends, middle = self.groups._replace(coefficients=without_effects).vector()
        return Start(
            np.array(ends),
            self.values[..., people],
            Approximation(population, self.sites.of(people), middle, self.shared_information * len(people)),
            int(self.searches),
            self.tuned and self.tuned.of(people),
        )

    def save(self, path: Path) -> None:
        arrays: Any = {tree_util.keystr(place): leaf for place, leaf in tree.leaves_with_path(self)}
        np.savez(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        with np.load(path) as arrays:

            def read(place: str) -> Any:
                if place in arrays:
                    return arrays[place]
                if not any(name.startswith(f"{place}.") for name in arrays):
                    return None
                kind = _PARTS.get(place.rpartition(".")[2], cls)
                return kind(*(read(f"{place}.{field}") for field in kind._fields))

            return read("")


_PARTS: dict[str, Any] = {
    "groups": Group,
    "sites": Sites,
    "tuned": Tuned,
    "cover": Cover,
    "components": Components,
}
