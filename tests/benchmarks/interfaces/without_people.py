"""The commands and functions whose work does not depend on who has taken part."""

from analysis.pessimism import Learners, grid, solve
from tests.benchmarks.interfaces.studies import TASK_PAGE, make_ready
from tests.researcher import filled_in


def time_all(meter):
    for line in ("--help", "fit --help", "init study", "init german --protocol short --language de"):
        meter.wary(line)
    meter.wary("wording study --format csv")
    [blank] = (meter.folder / "study").glob("wording*.csv")
    (meter.folder / "wording.csv").write_bytes(filled_in(blank.read_bytes()))
    meter.wary("wording study wording.csv")
    make_ready(meter.folder / "study")
    meter.wary("translate german")
    next((meter.folder / "german").glob("translation-sheet*")).rename(meter.folder / "translation.xlsx")
    (meter.folder / "task.html").write_text(TASK_PAGE)
    meter.wary("links study", timed=False)  # makes the database
    for line in (
        "translate german translation.xlsx",
        "pack study --out study.zip",
        "unpack copy study.zip",
        "add-task copy task.html --name mine",
        "links study",
        "preview study",
        "password study",
        "rehome study",
        "questions --best 32",
        "power study --effect 0.2 --budget 4000",
        "power --effect 0.2 --reliability 0.6",
        "figures --out figures",
    ):
        meter.wary(line)

    room = meter.call("`grid`, 7 by 9", grid, 7, 9, start=(6, 4), terminals={(0, 1): 10, (2, 2): -10})
    meter.call("`solve`, that grid", solve, room, w=[1, 0.5])
    learners = Learners(room, agents=500, eta=0.3)
    meter.call("`Learners.run`, 500 agents for 50 episodes there", learners.run, episodes=50, w=0.7, beta=1)
