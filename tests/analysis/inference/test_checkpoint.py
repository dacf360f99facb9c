import numpy as np
import pytest
from jax import tree

from analysis.inference import Checkpoint, fit
from analysis.inference.mcmc import adaptation
from analysis.inference.mcmc.transport import fit_flow
from tests.analysis.inference.grids import RAGGED, assert_matches_the_grid
from tests.analysis.inference.toys import COIN, people_of


@pytest.mark.parametrize("all_moves", [False, True])
def test_a_saved_checkpoint_starts_a_fit_of_fewer_people(all_moves, monkeypatch, tmp_path):
    monkeypatch.setattr(adaptation, "FEWEST_FOR_FLOW", len(RAGGED))
    for limit in ("ROUGH", "SLOW", "MOST_NOISE"):
        monkeypatch.setattr(adaptation, limit, np.inf if all_moves else 0)
    saved = fit(COIN, people := people_of(RAGGED), target_ess=50).checkpoint
    saved.save(tmp_path / "chains.npz")
    loaded = Checkpoint.load(tmp_path / "chains.npz")
    assert (loaded.tuned.flow is not None) == all_moves
    assert tree.all(tree.map(np.array_equal, saved, loaded))

    fewer = dict(list(people.items())[:0:-1])
    assert_matches_the_grid(fit(COIN, fewer, start=loaded, target_ess=1000).sample, COIN, fewer, 0.11)


@pytest.mark.parametrize("noticed_in_warm_up", [True, False])
def test_a_flow_that_holds_the_group_back_is_dropped(noticed_in_warm_up, monkeypatch):
    def wild(*given):
        flow = fit_flow(*given)
        return flow._replace(fields=np.random.default_rng(0).normal(0, 30, flow.fields.shape))

    monkeypatch.setattr(adaptation, "fit_flow", wild)
    monkeypatch.setattr(adaptation, "ROUGH", np.inf)
    if not noticed_in_warm_up:
        monkeypatch.setattr(adaptation, "MOST_NOISE", np.inf)
    found = fit(COIN, people_of([[1], [0]] * 50), target_ess=200)
    assert found.checkpoint.tuned.flow is None
    assert found.diagnostics.sweeps < 3000
