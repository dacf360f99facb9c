"""The blocks that a report is made of, and writing them as report.html with their SVG and CSV files."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from analysis.fitting.trials import SIMULATED
from analysis.plotting import AMBER, house_style, render
from app.tabular.safe_csv import write_frame

FIGURES, TABLES, REPORT = "figures", "tables", "report.html"


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: str = ""  # "caution", "aside" or "caption"


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Picture:
    kind: ClassVar[str] = "picture"
    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]
    data: pd.DataFrame


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    name: str
    title: str
    shown: pd.DataFrame  # worded and rounded
    data: pd.DataFrame | None = None  # for the CSV, where it has more than is shown
    caption: str = ""
    folded: bool = False

    @property
    def visible(self) -> pd.DataFrame:
        """Without columns that hold nothing, such as the R-hats of variational fits."""
        return self.shown.loc[:, ~self.shown.isin(["", "–"]).all()]

    def is_numeric(self, column: str) -> bool:
        return bool(self.shown[column].astype(str).str.fullmatch(r"([-−+–<>\d.,%±∞\[\]\s]|to)*").all())


Block = Text | Heading | Picture | Table


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]


@dataclass
class Written:
    """What the template needs of the files: a number for each figure and table, and each figure's image."""

    numbers: dict[tuple[str, str], int] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)

    def count(self, block: Picture | Table) -> None:
        self.numbers[block.kind, block.name] = 1 + sum(kind == block.kind for kind, _ in self.numbers)


def write_data(path: Path, data: pd.DataFrame, simulated: bool) -> None:
    write_frame(path, data.assign(simulated=1) if simulated else data)


@house_style()
def write_picture(picture: Picture, folder: Path, simulated: bool) -> bytes:
    figure = picture.draw()
    if simulated:  # a figure pasted into slides must carry its own label
        figure.suptitle(SIMULATED, x=0.995, ha="right", color=AMBER, fontsize=7)
    svg = render(figure)
    (folder / f"{picture.name}.svg").write_bytes(svg)
    write_data(folder / f"{picture.name}.csv", picture.data, simulated)
    return svg


def write_document(out: Path, sections: Sequence[Section], simulated: bool, **page: Any) -> Path:
    written = Written()
    for name in (FIGURES, TABLES):
        (out / name).mkdir(parents=True, exist_ok=True)
    for block in (block for section in sections for block in section.blocks):
        if isinstance(block, Picture):
            written.images[block.name] = base64.b64encode(
                write_picture(block, out / FIGURES, simulated)
            ).decode()
            written.count(block)
        elif isinstance(block, Table):
            write_data(
                out / TABLES / f"{block.name}.csv",
                block.shown if block.data is None else block.data,
                simulated,
            )
            written.count(block)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "page"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    html = templates.get_template(REPORT).render(
        sections=sections, written=written, simulated=simulated, **page
    )
    # The report's presence is what tells others that the analysis has finished.
    partial = out / f"{REPORT}.partial"
    partial.write_text(html, encoding="utf-8")
    return partial.replace(out / REPORT)
