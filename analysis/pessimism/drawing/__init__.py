"""Figures, drawn from the same numbers that are written beside them."""

import json
from collections.abc import Iterator
from pathlib import Path

from analysis.pessimism import predictions, published
from analysis.pessimism.drawing import maps, plots, trees
from analysis.plotting import save


def write_figures(out: Path, seed: int = 0) -> Iterator[str]:
    """Write every figure and its numbers under `out`, yielding each name when it is done."""
    out.mkdir(parents=True, exist_ok=True)
    paper, extra = published.numbers(seed), predictions.numbers(seed)
    for name, numbers in (("figures.json", paper), ("predictions.json", extra)):
        (out / name).write_text(json.dumps(numbers, allow_nan=False) + "\n", encoding="utf-8")
        yield name

    figures = {
        "fig1_open_field": lambda: maps.open_field(paper["fig1_open_field"]),
        "fig2_approach_avoidance": lambda: plots.approach_avoidance(
            paper["fig2_bart"], paper["fig2_predator"]
        ),
        "fig3_tree": lambda: trees.pruning(paper["fig3_tree"]),
        "fig4_anxiety_depression": lambda: maps.anxiety_to_depression(paper["fig4_anxiety_depression"]),
        "fig5_free_choice": lambda: trees.free_choice(paper["fig5_free_choice"]),
        "cliff": lambda: maps.cliff(paper["cliff"]),
        "beliefs": lambda: maps.beliefs(paper["fig1_open_field"]["spec"], extra["beliefs"]),
        "predictions": lambda: plots.predictions(extra),
    }
    for name, draw in figures.items():
        save(draw(), out / name, ("pdf", "svg", "png"))
        yield name
