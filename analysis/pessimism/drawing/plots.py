"""Figure 2, and the predictions that the paper makes in words."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from analysis.pessimism.drawing.page import LEVELS, label, page
from analysis.plotting import GREY, house_style
from app.steps import Json
from app.tasks.bart.designs import paper_ladder


@house_style()
def approach_avoidance(bart: Json, predator: Json) -> Figure:
    figure = page(4.5)
    top, bottom = figure.subfigures(2, squeeze=False).flat
    hazard, *bars = top.subplots(1, 3, width_ratios=[1.35, 1, 1])
    for number, (risk, mean) in enumerate(zip(("Low", "High"), bart["spec"]["mu"], strict=True)):
        style = {"color": GREY, "marker": ".", "ls": ("-", "--")[number], "lw": 1.2}
        hazard.plot(paper_ladder(mean).risks, **style)
        hazard.text(mean - 0.6, 0.75, f"{risk}\nrisk", ha="right", size=8)
        results = [result for result in bart["results"] if result["mu"] == mean]
        drawn = bars[number].bar(
            [f"{result['w']:g}" for result in results],
            [result["plotted_pumps"] for result in results],
            color=[level["color"] for level in LEVELS],
            width=0.7,
        )
        bars[number].bar_label(drawn, padding=2)
        bars[number].set(xlabel="w", ylabel="Pumps, counted from 1", ylim=(0, 20), yticks=range(0, 21, 5))
        label(bars[number], number + 1, f"{risk}-risk balloon")
    hazard.set(xlabel="Pumps so far", ylabel="Chance of bursting", xticks=range(0, 20, 4))
    label(hazard, 0, "The balloons")

    panels = bottom.subplots(1, 2, sharey=True)
    for number, (axes, risk) in enumerate(zip(panels, predator["spec"]["p"], strict=True)):
        _zero(axes)
        for result, level in zip((r for r in predator["results"] if r["p"] == risk), LEVELS, strict=True):
            axes.plot(result["go_minus_stop"], label=f"w = {result['w']:g}", ms=4, **level)
        axes.set_xlabel("Tokens held")
        label(axes, number + 3, f"Sleeping predator, {risk:.0%} risk")
    panels[0].set_ylabel("Value of approach − avoid")
    panels[1].legend()
    return figure


@house_style()
def predictions(numbers: Json) -> Figure:
    figure = page(5.5)
    (speed, slowing), (relief, lasting) = figure.subplots(2, 2)

    for result, level in zip(numbers["predator_speed"], LEVELS[::2], strict=True):
        name = f"{result['predator'].capitalize()} predator"
        speed.plot(result["w"], result["go_minus_stop"], label=name, markevery=5, ms=4, **level)
    _zero(speed)
    speed.set(xlabel="w", ylabel="Value of waiting − fleeing")
    label(speed, 0, "w matters if a choice remains")

    risk = max(result["p"] for result in numbers["response_times"])
    for result, level in zip((r for r in numbers["response_times"] if r["p"] == risk), LEVELS, strict=True):
        slowing.plot(result["seconds"], label=f"w = {result['w']:g}", ms=4, **level)
    slowing.set(xlabel=f"Tokens held ({risk:.0%} risk)", ylabel="Response time (s)")
    label(slowing, 1, "Approach slows as its value falls")

    for result, level in zip(numbers["relief"], (LEVELS[0], LEVELS[2], LEVELS[1]), strict=True):
        relief.plot(
            result["relief"], result["left_minus_right"], label=result["agent"].capitalize(), ms=4, **level
        )
    _zero(relief)
    relief.set(xlabel="Points added to poor endings", ylabel="Value of left − right branch")
    label(relief, 2, "Pessimism is not pruning")

    for result, level in zip(numbers["lasting_avoidance"], LEVELS[::-1], strict=True):
        name = f"{result['replays']} replays" if result["replays"] else "TD alone"
        lasting.plot(result["episode"], result["reached"], label=name, markevery=10, ms=4, **level)
    lasting.axvline(0, color=GREY, lw=0.7, ls=":")
    lasting.set(xlabel="Episodes since w was corrected to 1", ylabel="Agents who reach the reward")
    lasting.yaxis.set_major_formatter(PercentFormatter(1))
    label(lasting, 3, "Avoidance outlasts the belief")

    for axes in (speed, slowing):
        axes.legend(fontsize=8)
    for axes in (relief, lasting):
        axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.45, -0.22), ncols=3, columnspacing=1)
    return figure


def _zero(axes: Axes) -> None:
    axes.axhline(0, color=GREY, lw=0.7, ls=":", zorder=0)
