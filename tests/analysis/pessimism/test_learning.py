import numpy as np
import pytest

from analysis.pessimism import Learners, build, grid, solve, tree
from app.errors import WaryError

CORRIDOR = build({0: {"on": [(1, 1, 0)]}, 1: {"on": [(1, 2, 8)]}, 2: {}}, 0, gamma=0.5)


def test_td_carries_a_reward_back_one_step_an_episode():
    learners = Learners(CORRIDOR, 1, eta=0.5)
    learners.run(1, w=1, beta=1)
    assert learners.q[0, :2, 0].tolist() == [0, 4]
    played = learners.run(1, w=1, beta=1)
    assert learners.q[0, :2, 0].tolist() == [1, 6]
    assert (played.reward.item(), played.steps.item(), played.ended_in(2).item()) == (8, 2, True)


def test_dyna_carries_it_back_within_the_episode():
    learners = Learners(CORRIDOR, 3, eta=1, replays=30)
    learners.run(1, w=1, beta=1)
    assert learners.q[:, 0, 0].tolist() == [4, 4, 4]


def test_dyna_replays_only_what_it_has_tried():
    learners = Learners(tree([1, 2]), 20, eta=1, replays=10)
    left = learners.run(1, w=1, beta=0).began_with(1)[0]
    assert learners.q[:, 0].tolist() == [[1, 0] if went else [0, 2] for went in left]


@pytest.mark.parametrize("replays", [0, 5])
def test_learning_reaches_each_agents_planned_values(replays):
    world, every_w = grid(2, 3, (1, 1), {(0, 0): 1, (0, 2): -1}, gamma=0.8), [1, 0.5, 0]
    learners = Learners(world, 3, eta=1, replays=replays)
    learners.run(80, w=every_w, beta=0)
    np.testing.assert_allclose(learners.q, [values.q for values in solve(world, every_w)], atol=1e-3)


def test_choices_are_softmax_and_outcomes_follow_their_probabilities():
    world = build({0: {"a": [(0.25, 1, 4), (0.75, 2, 0)], "b": [(1, 2, 0)]}, 1: {}, 2: {}}, 0)
    played = Learners(world, 20_000, eta=0, values=solve(world, 1)).run(1, w=1, beta=np.log(4))
    assert played.began_with("a").mean() == pytest.approx(0.8, abs=0.01)
    assert played.ended_in(1).mean() == pytest.approx(0.2, abs=0.01)


def test_an_episode_with_no_end_is_cut_off():
    played = Learners(grid(2, 2, (0, 0), {}), 2, eta=0.1).run(1, w=1, beta=1, max_steps=7)
    assert played.steps.tolist() == [[7, 7]]


def test_a_list_of_the_wrong_length_is_refused():
    with pytest.raises(WaryError, match="one w or 3"):
        Learners(CORRIDOR, 3, eta=0.5).run(1, w=[1, 0], beta=1)
