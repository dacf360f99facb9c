import numpy as np
import pytest
from jax import tree

from analysis.inference import Checkpoint, fit
from analysis.inference.mcmc import adaptation, focus
from tests.analysis.inference.grids import RAGGED, assert_matches_the_grid, on_a_grid
from tests.analysis.inference.toys import COIN, people_of


@pytest.mark.parametrize("all_moves", [False, True])
def test_a_saved_checkpoint_starts_a_fit_of_fewer_people(all_moves, monkeypatch, tmp_path):
    monkeypatch.setattr(adaptation, "FEWEST_FOR_FLOW", len(RAGGED))
    for limit in ("ROUGH", "SLOW"):
        monkeypatch.setattr(focus, limit, np.inf if all_moves else 0)
    saved = fit(COIN, people := people_of(RAGGED), target_ess=50).checkpoint
    saved.save(tmp_path / "chains.npz")
    loaded = Checkpoint.load(tmp_path / "chains.npz")
    assert (loaded.tuned.cover is not None) == all_moves
    assert tree.all(tree.map(np.array_equal, saved, loaded))

    fewer = dict(list(people.items())[:0:-1])
    assert_matches_the_grid(fit(COIN, fewer, start=loaded, target_ess=1000).sample, COIN, fewer, 0.11)


def test_a_checkpoint_whose_mixtures_are_missing_still_starts_a_fit(monkeypatch):
    """So are those of version 0.4.0, which stored them under other names."""
    monkeypatch.setattr(focus, "ROUGH", np.inf)
    saved = fit(COIN, people := people_of(RAGGED), target_ess=50).checkpoint
    start = saved._replace(tuned=saved.tuned._replace(cover=None))
    found, (mean, sd) = fit(COIN, people, start=start, target_ess=1000).sample, on_a_grid(COIN, people)
    assert (abs(found.personal.mean(axis=(0, 1, 2)) - mean[2:]) < 0.11 * sd[2:]).all()
