import re
from collections import Counter
from pathlib import Path
from statistics import fmean, stdev

import pytest

from app.steps import Rejected
from app.tasks.free_choice import FreeChoice
from app.tasks.free_choice.columns import TABLE
from app.tasks.free_choice.designs import ARMS, SYMBOLS
from tests.app.tasks.choosing import build, play, send, tables


def by_turns(view):
    """The free option on odd trials, and then arm a."""
    option = "free" if view["trial"] % 2 else "fixed"
    return {"choice": {None: option, "free": "a", "fixed": "fixed"}[view["option"]], "rt": 400}


def played(seed=1, **settings):
    step = build(FreeChoice, seed, **settings)
    return tables(step, play(step, by_turns)[1])[TABLE]


def test_the_blocks_design_has_its_ten_conditions_and_new_symbols_in_each():
    rows = played()
    assert Counter(row["block"] for row in rows) == dict.fromkeys(range(1, 11), 15)
    firsts = rows[::15]
    means = [(*sorted((row["mean_a"], row["mean_b"])), row["mean_fixed"]) for row in firsts]
    assert (
        sorted(means) == [(-1, 1, fixed) for fixed in (-0.6, -0.6, -0.3, 0, 0.3, 0.6, 0.6)] + [(0, 0, 0)] * 3
    )
    assert len({(row["block"], row[f"symbol_{arm}"]) for row in rows for arm in ARMS}) == 30
    assert len({row[f"symbol_{arm}"] for row in firsts for arm in ARMS}) == 30


def test_the_losses_design_has_the_same_gaps_with_four_blocks_in_which_no_arm_wins():
    def blocks(design):
        return [[row[f"mean_{arm}"] for arm in ARMS] for row in played(design=design)[::15]]

    def gaps(design):
        return sorted((abs(a - b), round(fixed - (a + b) / 2, 1)) for a, b, fixed in blocks(design))

    assert gaps("losses") == gaps("blocks")
    assert sum(max(means) == 0 > min(means) for means in blocks("losses")) == 4


def test_rewards_scatter_around_their_means_by_a_fifth():
    rows = played(trials_per_block=100)
    for arm in ARMS:
        noise = [
            row[f"reward_{arm}"] - row[f"mean_{arm}"] for row in rows if row[f"reward_{arm}"] is not None
        ]
        assert (fmean(noise), stdev(noise)) == pytest.approx((0, 0.2), abs=0.03)


def test_paper_bandits_are_fair_coins():
    rewards = Counter(row["reward"] for row in played(design="paper", trials_per_block=1000))
    assert set(rewards) == {1, -1}
    assert 450 < rewards[1] < 550


@pytest.mark.parametrize(
    ("design", "shown_if_free"), [("blocks", {"a", "b"}), ("losses", {"a", "b"}), ("paper", {"a"})]
)
def test_only_outcomes_that_were_shown_are_exported(design, shown_if_free):
    for row in played(design=design):
        shown = {arm for arm in ARMS if row[f"reward_{arm}"] is not None}
        assert shown == (shown_if_free if row["free"] else {"fixed"})
        assert row["reward"] == row[f"reward_{row['arm']}"] == row["points"] / 10


def test_sides_are_counterbalanced():
    step = build(FreeChoice, design="paper")
    layouts = [step.scene(trial)["sides"] for trial in range(1, 101)]
    assert all(sides["a"] != sides["b"] for sides in layouts)
    for arm in ARMS:
        assert list(Counter((sides["free"], sides[arm]) for sides in layouts).values()) == [25] * 4


def test_an_arms_name_does_not_give_away_its_mean():
    design = build(FreeChoice).design
    assert fmean(design.means(seed, 1)["a"] for seed in range(1000)) == pytest.approx(0, abs=0.1)


def test_no_payout_is_in_view_before_the_arm_is_chosen():
    step = build(FreeChoice)
    state, _ = send(step, step.start(), choice="free")
    view = step.view(state)
    assert set(view.pop("scene")) == {"block", "symbols", "sides"}
    assert view == {"trial": 1, "option": "free", "total": 300, "last": None}


@pytest.mark.parametrize("choices", [["a"], ["free", "fixed"], ["fixed", "a"], ["free", "free"]])
def test_a_choice_that_is_not_on_offer_is_rejected(choices):
    step = build(FreeChoice)
    state = step.start()
    for choice in choices[:-1]:
        state, _ = send(step, state, choice=choice)
    with pytest.raises(Rejected):
        send(step, state, choice=choices[-1])


def test_half_a_trial_is_not_exported():
    step = build(FreeChoice, blocks=1, trials_per_block=2)
    assert len(tables(step, play(step, by_turns)[1][:3])[TABLE]) == 1


def test_the_bonus_counts_starting_points_and_never_goes_below_zero():
    step = build(FreeChoice)
    assert step.bonus(step.start()) == pytest.approx(0.30)
    assert step.bonus(step.start() | {"total": -40}) == 0


def test_every_symbol_has_a_picture():
    source = (Path(__file__).parents[3] / "static/free_choice/symbols.js").read_text(encoding="utf-8")
    assert set(SYMBOLS) <= set(re.findall(r'(\w+):\s+"M', source))
