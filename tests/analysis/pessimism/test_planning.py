import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.pessimism import (
    build,
    chain,
    current_state,
    grid,
    own_actions,
    planning,
    prune,
    solve,
    transitions,
    tree,
    worlds,
)
from app.errors import WaryError

BELIEFS = [own_actions, transitions, current_state]


def test_a_choice_between_two_endings_is_worth_their_mixture():
    world = tree([0, 1, 10, -6], gamma=0.5)
    optimist, pessimist = solve(world, [1, 0.25])
    assert optimist[0, 1] == 5
    assert pessimist[0, 1] == 0.5 * (0.25 * 10 - 0.75 * 6)
    assert optimist.path() == [0, 1, 3]
    assert pessimist.path() == [0, 2]


def test_a_chain_solved_by_hand():
    values = solve(chain([1, 2, 4], [0.5, 0.25], losses=[2, 0]), 0.5)
    assert values[1, "go"] == 3
    assert values[0, "go"] == 0.5 * 2.5 - 0.5 * 2
    assert values.v[:3].tolist() == [1, 3, 4]


def test_a_loop_is_worth_its_geometric_series():
    world = build({"here": {"stay": [(1, "here", 1)], "leave": [(1, "away", 0)]}, "away": {}}, "here", 0.9)
    assert solve(world, 0.5)["here", "stay"] == pytest.approx(1 / (1 - 0.45))


def test_values_that_fade_to_zero_settle():
    states = {
        "before": {"on": [(1, "here", 0)]},
        "here": {"stay": [(1, "here", 0)], "bait": [(1, "trap", 1)]},
        "trap": {"on": [(1, "end", -5)]},
        "end": {},
    }
    assert solve(build(states, "before", 0.9), 1)["before", "on"] == pytest.approx(0)


def test_a_distant_reward_still_shows_the_way():
    values = solve(grid(2, 300, (0, 0), {(1, 299): 1}, gamma=0.8), 1)
    assert len(values.path()) == 301


def test_walls_are_walked_round():
    values = solve(grid(2, 3, (0, 0), {(0, 2): 1}, walls=[(0, 1)]), 1)
    assert values.path() == [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]
    assert np.isnan(values.on_grid()[0, 1])


def test_the_cliff_converges_where_the_published_cutoff_does_not():
    published, longer = (solve(worlds.cliff(), 0.6, cutoff=planning.Cutoff(n, 1e-4)) for n in (100, 1000))
    assert (published.sweeps, longer.sweeps) == (100, 378)
    assert solve(worlds.cliff(), 0.6).v == pytest.approx(longer.v, abs=0.01)


def test_an_endless_loss_is_refused(monkeypatch):
    monkeypatch.setattr(planning, "MAX_SWEEPS", 200)
    with pytest.raises(WaryError, match=r"w = 0 were still changing"):
        solve(grid(1, 4, (0, 0), {(0, 3): 0}, step_reward=-1, gamma=1), [1, 0])


def test_snapshots_show_value_spreading():
    values = solve(grid(1, 4, (0, 0), {(0, 3): 8}, gamma=0.5), 1, snapshots=[1, 2, 99])
    assert [values.snapshots[n].v.tolist() for n in (1, 2, 99)] == [[0, 0, 8, 0], [0, 4, 8, 0], [2, 4, 8, 0]]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(-50, 50), min_size=14, max_size=14), st.sampled_from(BELIEFS))
def test_values_rise_with_w_to_the_optimal_ones_and_do_not_depend_on_the_batch(rewards, about):
    world = tree(rewards, gamma=0.9)
    low, middle, high = solve(world, [0, 0.4, 1], about=about)
    assert (low.v <= middle.v + 1e-9).all()
    assert (middle.v <= high.v + 1e-9).all()
    assert high.v == pytest.approx(solve(world, 1).v)
    np.testing.assert_array_equal(middle.q, solve(world, 0.4, about=about).q)


def test_only_pessimism_about_transitions_devalues_a_forced_gamble():
    world = build({0: {"play": [(0.5, 1, 4), (0.5, 1, -4)]}, 1: {}}, 0)
    assert [solve(world, 0.25, about=about)[0, "play"] for about in BELIEFS] == [0, -3, 0]


def test_doubting_the_world_or_oneself_is_alike_where_nothing_is_random():
    doubts_self, doubts_world = (solve(worlds.open_field(), 0.5, about=about) for about in BELIEFS[:2])
    playing = ~doubts_self.world.terminal
    q = doubts_self.q[playing]
    assert doubts_world.v[playing] == pytest.approx((np.nanmax(q, 1) + np.nanmin(q, 1)) / 2, abs=1e-6)


def test_an_action_is_judged_in_the_worst_state_that_looks_alike():
    states = {
        "well": {"rest": [(1, "end", 0)], "run": [(1, "end", 2)]},
        "ill": {"run": [(1, "end", -10)], "rest": [(1, "end", 1)]},
        "end": {},
    }
    values = solve(build(states, "well"), 0.75, about=lambda world: current_state(world, {"well": ["ill"]}))
    assert (values["well", "run"], values["well", "rest"], values["ill", "rest"]) == (-1, 0, 1)


@pytest.mark.parametrize(("keep", "value"), [(0, -70), (0.5, -35), (1, 0)])
def test_a_pruner_discounts_what_follows_a_large_loss(keep, value):
    world = prune(tree([-70, -1, 70, 0]), 70, keep)
    assert solve(world, 1)[0, 1] == value


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: build({0: {"a": [(0.5, 0, 1)]}}, 0), "add up to 1"),
        (lambda: build({0: {"a": []}}, 0), "add up to 1"),
        (lambda: build({0: {"a": [(1, "typo", 1)]}}, 0), "'typo', which is not a state"),
        (lambda: build({0: {"a": [(1, 0, np.nan)]}}, 0), "finite"),
        (lambda: build({0: {}}, 0), "at least one action"),
        (lambda: grid(2, 2, (0, 0), {(2, 2): 1}), "outside"),
        (lambda: grid(2, 2, (0, 0), {}, gamma=95), "gamma"),
        (lambda: chain([1, 2], [0.1, 0.1]), "needs 1 hazards"),
        (lambda: chain([1, 2], [10]), "negative"),
        (lambda: tree([1, 2, 3]), "3 rewards"),
        (lambda: solve(tree([1, 2]), 50), "between 0 and 1"),
        (lambda: solve(tree([1, 2]), 1)[0, "left"], "no action 'left'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(WaryError, match=message):
        mistake()
