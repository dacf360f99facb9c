"""Several visits of the same people, as one population of independent rows.

A person's values at the visits are their average, plus contrasts between visits. If every visit has the same
SD, and every pair the same correlation, the average and the contrasts are independent. So the samplers need
nothing new: each is one more row of the person's values, with its own mean and SD.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import helmert
from scipy.special import expit, log_expit

from analysis.inference.likelihood import Likelihood, stack
from analysis.inference.model import Data, Model
from analysis.inference.population import Group, Population
from app.errors import WaryError

FEWEST_RETURNERS = 3


def basis(visits: int) -> np.ndarray:
    """(visit, row): ones for the average, then orthogonal contrasts whose mean square is 1."""
    return np.sqrt(visits) * helmert(visits, full=True).T


class VisitsPopulation(Population):
    """The spreads are each parameter's log SD, then the logit of the average's share of its variance.

    That share has a uniform prior, and so has the correlation between visits.
    """

    def __init__(self, model: Model, covariates: np.ndarray, visits: int) -> None:
        self.visits = visits
        super().__init__(model, covariates)
        self.shares = slice(self.log_sds.stop, self.spreads.stop)

    def _priors(self, model: Model, effects: int) -> tuple[Group, Group]:
        centre, scale = super()._priors(model, effects)
        # The mean change between two visits is twice a contrast. It has the prior of a difference of groups.
        change = scale.coefficients / 2
        change[:, 0] = [min(parameter.uncertainty, parameter.spread / 2) for parameter in model.personal]
        contrasts = self.visits - 1
        return (
            Group(
                np.vstack([centre.coefficients, *[0 * change] * contrasts]),
                np.r_[centre.spreads, np.zeros(len(change))],
                centre.shared,
            ),
            Group(
                np.vstack([scale.coefficients, *[change] * contrasts]),
                np.tile(scale.spreads, 2),
                scale.shared,
            ),
        )

    def log_sd(self, spreads: np.ndarray) -> np.ndarray:
        whole, share = np.split(spreads, 2, axis=-1)
        contrast = whole + (log_expit(-share) - np.log(self.visits - 1)) / 2
        return np.concatenate([whole + log_expit(share) / 2, *[contrast] * (self.visits - 1)], axis=-1)

    def pull_back(self, spreads: np.ndarray, by_log_sd: np.ndarray) -> np.ndarray:
        share, (average, contrasts) = expit(np.split(spreads, 2, axis=-1)[1]), self._pooled(by_log_sd)
        return np.concatenate([average + contrasts, (average * (1 - share) - contrasts * share) / 2], axis=-1)

    def propose_spreads(self, squares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        (average, contrasts), count, others = self._pooled(squares), self.design.shape[1], self.visits - 1
        between = average / rng.chisquare(count, average.shape)
        within = others * contrasts / rng.chisquare(others * count, average.shape)
        return np.concatenate([np.log(between + within) / 2, np.log(between / within)], axis=-1)

    def log_prior(self, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (density, gradient), share = super().log_prior(group), group[..., self.shares]
        density[..., self.shares] = log_expit(share) + log_expit(-share)
        gradient[..., self.shares] = 1 - 2 * expit(share)
        return density, gradient

    def correlations(self, group: np.ndarray) -> np.ndarray:
        """Of each parameter between any two visits, among people with the same covariates."""
        return (self.visits * expit(group[..., self.shares]) - 1) / (self.visits - 1)

    def at_visit(self, group: np.ndarray, visit: int) -> Group:
        """The ordinary population of one visit."""
        coefficients, _, shared = self.split(group)
        rows = coefficients.reshape(*group.shape[:-1], self.visits, -1, coefficients.shape[-1])
        return Group(
            np.einsum("r,...rkt->...kt", basis(self.visits)[visit], rows), group[..., self.log_sds], shared
        )

    def _pooled(self, by_row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part for each parameter's average, and the sum for its contrasts."""
        average, *contrasts = np.split(by_row, self.visits, axis=-1)
        return average, np.sum(contrasts, axis=0)


class VisitsLikelihood:
    """Each person's likelihood over the sessions that they had."""

    def __init__(self, sessions: Likelihood, places: np.ndarray) -> None:
        """`places` (visit, person) gives each session's position in `sessions`, or −1."""
        self.places, self.count, self.basis = places, places.shape[1], basis(len(places))
        self.attended = places >= 0
        self.sessions, self._all = sessions.of(places[self.attended]), sessions

    def __call__(self, personal: np.ndarray, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals, slope = map(self._by_visit, self.sessions(self._of_sessions(personal), shared))
        size = personal.shape[1] // len(self.basis)
        by_row = np.einsum("vr,ckvn->crkn", self.basis, slope[:, :size]).reshape(personal.shape)
        return totals.sum(axis=1), np.concatenate([by_row, slope[:, size:].sum(axis=2)], axis=1)

    def totals(self, personal: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return self._by_visit(self.sessions.totals(self._of_sessions(personal), shared)).sum(axis=1)

    def of(self, people: np.ndarray) -> "VisitsLikelihood":
        return VisitsLikelihood(self._all, self.places[:, people])

    def at_visit(self, visit: int, people: np.ndarray) -> Likelihood:
        return self._all.of(self.places[visit, people])

    def values(self, personal: np.ndarray) -> np.ndarray:
        """From rows (…, row, person) to (…, parameter, visit, person)."""
        rows = personal.reshape(*personal.shape[:-2], len(self.basis), -1, self.count)
        return np.einsum("vr,...rkn->...kvn", self.basis.astype(personal.dtype), rows)

    def _of_sessions(self, personal: np.ndarray) -> np.ndarray:
        return self.values(personal)[..., self.attended]

    def _by_visit(self, by_session: np.ndarray) -> np.ndarray:
        found = np.zeros((*by_session.shape[:-1], *self.places.shape))
        found[..., self.attended] = by_session
        return found


def join_visits(
    model: Model, visits: Mapping[str, Mapping[str, Data]], participants: Sequence[str]
) -> tuple[VisitsLikelihood, list[str]]:
    """Their likelihood, and the name of each of its sessions."""
    if len(visits) < 2:
        raise WaryError("A model of visits needs at least two of them.")
    attended = np.array([[person in people for person in participants] for people in visits.values()])
    returners = (attended & (attended.sum(axis=0) > 1)).sum(axis=1)
    if returners.min() < FEWEST_RETURNERS:
        raise WaryError(
            f"Only {returners.min()} people at visit {list(visits)[returners.argmin()]} came to another. "
            "Check that participants have the same ID at every visit, or fit the visits apart."
        )
    sessions = {
        f"{person} at visit {visit}": people[person]
        for visit, people in visits.items()
        for person in participants
        if person in people
    }
    places = np.where(attended, attended.cumsum().reshape(attended.shape) - 1, -1)
    return VisitsLikelihood(Likelihood(model, stack(sessions)), places), list(sessions)
