"""Partial least squares from questionnaire items to task measures, tested on held-out people.

Every function takes a batch of outcome matrices, so that all permutations share each matrix product.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from analysis.symptoms.design import NotEstimable, varies
from analysis.symptoms.regression import LEVEL

FEWEST_PEOPLE = 40
COVERAGE = 0.8  # of people for an item, and of items for a person
HELD_OUT = 0.25
FOLDS = 10
MOST_COMPONENTS = 5
BATCH = 100
FEWEST_TO_CLAIM = 25  # held-out people


@dataclass(frozen=True)
class Pls:
    n_train: int
    n_test: int
    cross_validated_mse: np.ndarray  # [component]
    components: int
    mse: float  # held out, in units of the training set's variance
    baseline_mse: float  # of predicting the training mean
    shuffled_mse: np.ndarray  # [permutation]
    gains: np.ndarray  # [held-out person]: their squared error under the mean, less that under PLS
    item_loadings: pd.DataFrame  # item × component
    outcome_loadings: pd.DataFrame

    @property
    def p(self) -> float:
        return (1 + int((self.shuffled_mse <= self.mse).sum())) / (1 + len(self.shuffled_mse))

    @property
    def r_squared(self) -> float:
        return 1 - self.mse / self.baseline_mse

    @property
    def r_squared_interval(self) -> tuple[float, float]:
        """95%, allowing for how few people were held out."""
        margin = special.stdtrit(self.n_test - 1, 0.975) * self.gains.std(ddof=1) / np.sqrt(self.n_test)
        return self.r_squared - margin / self.baseline_mse, min(
            1, self.r_squared + margin / self.baseline_mse
        )

    @property
    def predicts(self) -> bool:
        """Beating shuffled fits, which are worse than the mean, is not yet predicting anything."""
        return self.p < LEVEL and self.n_test >= FEWEST_TO_CLAIM and self.r_squared_interval[0] > 0


def scaled(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both by the training set's means and SDs, over axis −2."""
    mean = train.mean(axis=-2, keepdims=True)
    sd = train.std(axis=-2, ddof=1, keepdims=True)
    sd[sd < 1e-12] = np.inf
    return (train - mean) / sd, (test - mean) / sd


def scaled_items(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A missing answer takes the training set's mean."""
    mean = np.nanmean(train, axis=0)
    return scaled(np.where(np.isnan(train), mean, train), np.where(np.isnan(test), mean, test))


def decompose(x: np.ndarray, y: np.ndarray, components: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kernel form of PLS2, for x [n, item] and y [batch, n, outcome].

    Returns rotations, item loadings and outcome loadings, each [batch, component, item or outcome].
    """
    xx, xy = x.T @ x, x.T @ y
    rotations, item_loadings = np.zeros((2, len(y), components, x.shape[1]))
    outcome_loadings = np.zeros((len(y), components, y.shape[2]))
    for a in range(components):
        weight = (xy @ np.linalg.eigh(xy.mT @ xy).eigenvectors[..., -1:])[..., 0]
        weight /= np.maximum(np.linalg.norm(weight, axis=1, keepdims=True), 1e-300)
        rotation = weight - (rotations.mT @ (item_loadings @ weight[..., None]))[..., 0]
        spread = rotation @ xx
        norm = (spread * rotation).sum(axis=1, keepdims=True)
        norm[norm < 1e-9] = np.inf  # nothing is left to explain
        rotations[:, a], item_loadings[:, a] = rotation, spread / norm
        outcome_loadings[:, a] = (rotation[:, None] @ xy)[:, 0] / norm
        xy = xy - spread[..., None] * outcome_loadings[:, a, None]
    return rotations, item_loadings, outcome_loadings


def held_out_mse(x: np.ndarray, y: np.ndarray, test: np.ndarray, components: int) -> np.ndarray:
    """[batch, component]: the error on the `test` rows of a fit to the rest, scaled by the rest alone."""
    x_train, x_test = scaled_items(x[~test], x[test])
    y_train, error = scaled(y[:, ~test], y[:, test])
    rotations, _, outcome_loadings = decompose(x_train, y_train, components)
    scores = rotations @ x_test.T
    mse = np.empty((len(y), components))
    for a in range(components):
        error = error - scores[:, a, :, None] * outcome_loadings[:, a, None]
        mse[:, a] = np.square(error).mean(axis=(1, 2))
    return mse


def select_and_test(x: np.ndarray, y: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cross-validated errors [batch, component], and the held-out error [batch] at the best of them."""
    components = min(MOST_COMPONENTS, x.shape[1])
    x_train, y_train = x[~test], y[:, ~test]
    fold = np.arange(len(x_train)) % FOLDS
    validated = np.mean([held_out_mse(x_train, y_train, fold == k, components) for k in range(FOLDS)], axis=0)
    return validated, held_out_mse(x, y, test, components)[np.arange(len(y)), validated.argmin(axis=1)]


def usable(items: pd.DataFrame, outcomes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    outcomes = outcomes.dropna()
    items = items.loc[outcomes.index].dropna(how="all")
    items = items.loc[:, (items.notna().mean() >= COVERAGE) & (items.nunique() > 1)]
    if items.shape[1] < 2:
        raise NotEstimable("it needs trait questionnaire items that most people answered")
    items = items[items.notna().mean(axis=1) >= COVERAGE]
    if len(items) < FEWEST_PEOPLE:
        raise NotEstimable(f"it needs {FEWEST_PEOPLE} people, and {len(items)} have the data")
    outcomes = outcomes.loc[items.index]
    outcomes = outcomes[[name for name in outcomes if varies(outcomes[name].to_numpy())]]
    if outcomes.empty:
        raise NotEstimable("its outcomes are the same for everyone")
    return items, outcomes


def run_pls(items: pd.DataFrame, outcomes: pd.DataFrame, permutations: int = 1000, seed: int = 0) -> Pls:
    """Each shuffle repeats the choice of components too, which makes the permutation test exact."""
    items, outcomes = usable(items, outcomes)
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(items))
    x, y = items.to_numpy(float)[order], outcomes.to_numpy(float)[order]
    n_train = round(len(x) * (1 - HELD_OUT))
    test = np.arange(len(x)) >= n_train

    validated, mse = select_and_test(x, y[None], test)
    shuffled = []
    for start in range(0, permutations, BATCH):
        rows = np.tile(np.arange(len(x)), (min(BATCH, permutations - start), 1))
        rows[:, :n_train] = rng.permuted(rows[:, :n_train], axis=1)
        shuffled.append(select_and_test(x, y[rows], test)[1])

    components = int(validated.argmin()) + 1
    y_train, y_test = scaled(y[~test], y[test])
    x_train, x_test = scaled_items(x[~test], x[test])
    rotations, item_loadings, outcome_loadings = decompose(x_train, y_train[None], components)
    errors = y_test - x_test @ rotations[0].T @ outcome_loadings[0]
    sign = np.where(item_loadings[0].sum(axis=1) < 0, -1, 1)  # so that a component means more symptoms
    names = [f"component_{a + 1}" for a in range(components)]
    return Pls(
        n_train=n_train,
        n_test=int(test.sum()),
        cross_validated_mse=validated[0],
        components=components,
        mse=float(mse[0]),
        baseline_mse=float(np.square(y_test).mean()),
        shuffled_mse=np.concatenate(shuffled),
        gains=(np.square(y_test) - np.square(errors)).mean(axis=1),
        item_loadings=pd.DataFrame(item_loadings[0].T * sign, items.columns, names),
        outcome_loadings=pd.DataFrame(outcome_loadings[0].T * sign, outcomes.columns, names),
    )
