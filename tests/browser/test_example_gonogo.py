"""The example of a lab's own task, from `wary init` to the dataset, with a short and quick game."""

from collections import Counter

from app.db.tables import Run, db
from tests.browser import walk
from tests.browser.test_example_retest import fill_form
from tests.cdn import need_packages
from tests.examples import launched
from tests.studies import exported, prolific

QUICK = {"SETS_PER_BLOCK = 4": "SETS_PER_BLOCK = 1", "BLOCKS = 2": "BLOCKS = 1", "500": "5", "900": "5"}
# It acts as each screen appears, so no slowness of the machine can make it miss one.
PLAYER = """if (window !== top) {
  let last;
  new MutationObserver(() => {
    const screen = document.querySelector("#jspsych-html-keyboard-response-stimulus");
    if (!screen || screen === last) return;
    const text = (last = screen).textContent, shell = screen.querySelector(".pool img")?.src ?? "";
    const key = text.includes("Is this true") ? (text.includes("every time") ? "n" : "y")
      : text.includes("Enter") ? "Enter"
      : (shell && text.includes("Tap this")) || /scallop|cone/.test(shell) ? " " : "";
    for (const type of key ? ["keydown", "keyup"] : [])
      document.body.dispatchEvent(new KeyboardEvent(type, {key}));
  }).observe(document, {childList: true, subtree: true});
}"""


def test_a_person_plays_the_jspsych_task_and_every_choice_is_exported(tmp_path, page, serve):
    need_packages()
    app = launched(tmp_path / "study", "gonogo", {})
    design = tmp_path / "study/tasks/gonogo/design.js"
    for old, new in QUICK.items():
        design.write_text(design.read_text().replace(old, new))
    url, asked = serve(app), []
    page.route(
        lambda address: not address.startswith(url), lambda route: (asked.append(route), route.abort())
    )
    page.add_init_script(PLAYER)
    walk.enter(page, url, prolific())
    fill_form(page, 1)
    fill_form(page, 3, option=1)
    assert walk.completion_code(page).startswith("CODE") and not asked

    rows = exported(app, tmp_path / "export")["task-gonogo"]
    choices = [row for row in rows if row["phase"] == "choice"]
    assert Counter(row["cue"] for row in choices) == dict.fromkeys(
        ["go_win", "go_avoid", "nogo_win", "nogo_avoid"], 5
    )
    assert len({(row["cue"], row["shell"]) for row in choices}) == 4
    misleading = Counter()
    for row in choices:
        went, should_go = row["shell"] in ("scallop", "cone"), row["cue"].startswith("go")
        assert (row["went"], bool(row["rt"]), row["counted"]) == (str(int(went)), went, "1")
        is_good = {"win": {"1": True, "0": False}, "avoid": {"0": True, "-1": False}}[
            row["cue"].split("_")[1]
        ]
        misleading[row["cue"]] += is_good[row["outcome"]] != (went == should_go)
    assert set(misleading.values()) == {1}
    with app.app_context():
        pearls = sum(int(row["outcome"]) for row in choices)
        assert db.session.scalar(db.select(Run.bonus)) == 0.025 * max(pearls, 0)
