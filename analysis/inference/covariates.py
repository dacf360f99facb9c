"""From a table of people's covariates to the columns of the population's regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from app.errors import WaryError

CONTRAST = 2  # Two equal groups lie two SDs apart, so this gives a contrast the prior of a number.
FEW_VALUES = 3  # Numbers that stand for two groups, with a third for those who are in neither


@dataclass(frozen=True)
class Covariates:
    """Centred terms: a z-score for each number, and a contrast for each level but a category's first."""

    names: list[str]
    terms: np.ndarray  # (term, person)
    units: np.ndarray  # The step in each term for which its effect is reported
    levels: dict[tuple[str, str], np.ndarray]  # The terms of an otherwise average person in each level


def encode(table: pd.DataFrame | None, participants: Sequence[str]) -> Covariates:
    table = pd.DataFrame(index=participants) if table is None else table
    for labels in (table.index, table.columns):
        if labels.has_duplicates:
            raise WaryError(f"The covariates list {labels[labels.duplicated()][0]} twice.")
    columns = {str(name): _checked(column) for name, column in table.reindex(participants).items()}
    terms: dict[str, np.ndarray] = {}
    units: list[float] = []
    members = {}
    for name, column in columns.items():
        if isinstance(column, pd.Categorical):
            first, *others = column.categories
            contrasts = {f"{name}[{level} vs {first}]": CONTRAST * (column == level) for level in others}
            for code, level in enumerate(column.categories):
                members[name, str(level)] = contrasts, np.argmax(column.codes == code)
            terms |= contrasts
            units += [CONTRAST] * len(others)
        else:
            # Per SD, a rare category in a column of 0s and 1s would get a vast prior, and mix slowly.
            scale = np.ptp(column) / CONTRAST if len(np.unique(column)) <= FEW_VALUES else column.std()
            terms[name] = column / scale
            units.append(column.std() / scale)
    centred = np.reshape([term - term.mean() for term in terms.values()], (len(terms), len(participants)))
    for count, name in enumerate(terms, 1):
        if np.linalg.matrix_rank(centred[:count], rtol=1e-7) < count:
            raise WaryError(f"Covariate {name} follows from the ones before it, so leave one of them out.")
    if terms and len(terms) + 2 > len(participants):
        raise WaryError(f"{len(participants)} people are too few to estimate {len(terms)} effects.")
    levels = {key: centred[:, one] * [name in own for name in terms] for key, (own, one) in members.items()}
    return Covariates(list(terms), centred, np.array(units), levels)


def _checked(column: pd.Series) -> np.ndarray | pd.Categorical:
    """Numbers, or the categories that somebody is in."""
    name, numbers = column.name, pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    if declared or not (is_numeric_dtype(column) or numbers.notna().any()):
        values = pd.Categorical(column.mask(column == "")).remove_unused_categories()
        missing, kind = pd.isna(values), "category"
    else:
        values = numbers.to_numpy()
        missing, kind = ~np.isfinite(values), "number"
    if missing.any():
        raise WaryError(
            f"Covariate {name} has no {kind} for participant {column.index[missing][0]}. "
            "Leave out one of them."
        )
    if len(pd.unique(values)) == 1:
        raise WaryError(f"Covariate {name} is the same for everyone, so it has no effect. Leave it out.")
    return values


def standardised_slopes(outcomes: np.ndarray, terms: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A draw of the population's slopes (…, term), in the outcome's SDs, for each draw (…, person).

    The slopes among these people differ by chance from the population's, so each draw adds that error.
    """
    terms = terms - terms.mean(axis=1, keepdims=True)
    count, inverse = terms.shape[1], np.linalg.inv(terms @ terms.T)
    sd = outcomes.std(axis=-1, keepdims=True, dtype=float)
    products = outcomes @ terms.T / np.where(sd > 0, sd, np.nan)
    fitted = products @ inverse
    squares = (count - (fitted * products).sum(axis=-1, keepdims=True)).clip(0)
    variance = squares / rng.chisquare(count - len(terms) - 1, squares.shape)
    slopes = fitted + np.sqrt(variance) * (rng.standard_normal(fitted.shape) @ np.linalg.cholesky(inverse).T)
    return standardised(slopes, variance[..., 0], terms)


def standardised(slopes: np.ndarray, variance_left: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Slopes (…, term) in units of the outcome's whole SD."""
    return slopes / whole_sd(slopes, variance_left, terms)[..., None]


def whole_sd(slopes: np.ndarray, variance_left: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """An outcome's SD: what the terms explain, and what they leave."""
    centred = terms - terms.mean(axis=1, keepdims=True)
    return np.sqrt(variance_left + (slopes @ (centred @ centred.T / terms.shape[1]) * slopes).sum(axis=-1))
