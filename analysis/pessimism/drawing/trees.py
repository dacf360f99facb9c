"""Figures 3 and 5, which draw their worlds as trees."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mlab import GaussianKDE

from analysis.pessimism.drawing.page import LEVELS, label, page, signed
from analysis.plotting import AMBER, DIVERGING, GREY, INK, PAPER, TEAL, house_style
from app.steps import Json

Point = tuple[float, float]


@house_style()
def pruning(numbers: Json) -> Figure:
    figure = page(2.9)
    rewards = numbers["spec"]["reward_into_node_1_to_14"]
    places = [((rank + 0.5) / 2**depth, -depth) for depth in range(4) for rank in range(2**depth)]
    for number, (axes, result) in enumerate(zip(figure.subplots(1, 2), numbers["results"], strict=True)):
        _node(axes, places[0], "Start")
        for node, (reward, q) in enumerate(zip(rewards, result["Q_into_node_1_to_14"], strict=True), start=1):
            parent, taken = places[(node - 1) // 2], node in result["path"]
            _edge(axes, parent, places[node], INK if taken else GREY, 2.4 if taken else 0.7)
            _node(axes, places[node], signed(reward), DIVERGING(0.5 + np.clip(reward / 450, -0.17, 0.17)))
            side = -1 if node % 2 else 1
            axes.annotate(
                signed(q),
                tuple(np.add(parent, places[node]) / 2),
                (4 * side, 2),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                size=7,
                style="italic",
                weight="bold" if taken else "normal",
                visible=node < 7,  # into a leaf, Q is the reward shown there
            )
        axes.set(xlim=(0, 1), ylim=(-3.3, 0.3))
        axes.set_axis_off()
        label(axes, number, f"{('Optimist', 'Pessimist')[number]}, w = {result['w']:g}")
    figure.supxlabel("Rewards are in the circles, action values beside the branches.", fontsize=8, color=GREY)
    return figure


@house_style()
def free_choice(numbers: Json) -> Figure:
    figure = page(3.0)
    task, shares = figure.subplots(1, 2, width_ratios=[1, 1.35])
    start, free, fixed = (0.56, 0.0), (0.3, -1.0), (0.84, -1.0)
    bandits = [(0.14, -2.0), (0.46, -2.0), (0.84, -2.0)]
    for route, colour in (
        ([start, free, bandits[0]], TEAL),
        ([free, bandits[1]], TEAL),
        ([start, fixed, bandits[2]], GREY),
    ):
        for parent, child in pairwise(route):
            _edge(task, parent, child, colour, 1.8)
    for place, name in ((start, "Start"), (free, "Free"), (fixed, "Fixed")):
        _node(task, place, name, size=28)
    for x, y in bandits:
        _node(task, (x, y), "Bandit", size=28)
        for reward, colour in ((-1, AMBER), (1, TEAL)):
            _edge(task, (x, y), (x + 0.075 * reward, -2.8), GREY, 0.7)
            task.text(
                x + 0.075 * reward, -2.85, signed(reward), color=colour, ha="center", va="top", weight="bold"
            )
    task.set(xlim=(0, 1), ylim=(-3.2, 0.35))
    task.set_axis_off()
    label(task, 0, "The task")

    jitter = np.random.default_rng(0)
    axis = np.linspace(0, 1, 101)
    for row, (result, level) in enumerate(zip(numbers["results"], LEVELS, strict=True)):
        agents, colour = np.array(result["shares"]), level["color"]
        # Mirrored at 0 and 1, or the density would sag toward both ends.
        smooth = GaussianKDE(agents, 0.2)
        shares.fill_between(
            axis,
            -row,
            0.17 * (smooth(axis) + smooth(-axis) + smooth(2 - axis)) - row,
            color=colour,
            alpha=0.45,
            lw=0,
        )
        spread = jitter.uniform([[-0.01], [-0.33]], [[0.01], [-0.08]], (2, len(agents)))
        shares.plot(agents + spread[0], spread[1] - row, ".", color=colour, ms=2, mew=0, alpha=0.55)
        shares.plot(result["mean"], -row, "D", color="white", mec=INK, ms=5)
    shares.axvline(0.5, color=GREY, lw=0.7, ls=":", zorder=0)
    shares.set_yticks(
        -np.arange(len(LEVELS)),
        [f"w = {result['w']:g}\nmean {result['mean']:.2f}" for result in numbers["results"]],
    )
    shares.set_xlabel("Share of free choices (a dot is one agent, ◇ the mean)")
    shares.spines["left"].set_visible(False)
    shares.tick_params(left=False)
    label(shares, 1, "The free-choice premium")
    return figure


def _edge(axes: Axes, parent: Point, child: Point, colour: str, width: float) -> None:
    axes.plot(*zip(parent, child, strict=True), color=colour, lw=width, zorder=1)


def _node(axes: Axes, place: Point, text: str, colour: object = PAPER, size: float = 23) -> None:
    axes.plot(*place, "o", ms=size, mfc=colour, mec=INK, mew=0.7, clip_on=False)
    axes.text(*place, text, ha="center", va="center_baseline", size=7)
