import pytest
from click.testing import CliRunner

from app.cli import main
from app.errors import WaryError
from app.management.readiness import facts
from app.study.loading import load_protocol
from app.study.scaffold import write_study
from tests.studies import GAME, write_folder


@pytest.mark.parametrize(
    ("steps", "details", "message"),
    [
        ([GAME | {"trails": 3}], {}, r"step 1 \(asteroids\): trails is not a setting. Did you mean trials\?"),
        (
            [GAME, {"kind": "bart", "balloons": "many"}],
            {},
            r"step 2 \(bart\): balloons = 'many'.*whole number",
        ),
        ([{"kind": "Asteroid"}], {}, "Did you mean asteroids"),
        ([GAME], {"recruiter": "prolifik"}, "recruiter.1 = 'prolifik'.*'prolific'"),
        ([GAME], {"codes": {"complete": "X"}}, "codes.complete is not a setting. Did you mean completed"),
        ([GAME], {"pay": {"reward": "1,50"}}, "pay.reward = '1,50'.*number"),
        ([GAME], {"Quota": 4}, "Did you mean quota"),
        ([GAME, GAME], {}, "two steps are named asteroids"),
        ([GAME], {"counterbalance": ["bart"]}, "counterbalance names bart"),
        ([GAME], {"conditions": {"a": {"asteroids": {"trials": -1}}}}, "conditions.a.asteroids.*trials = -1"),
        ([GAME | {"schedule": "none.json"}], {}, "step 1.*none.json"),
        ([], {}, "steps"),
        ([GAME | {"quota": 4}], {}, "quota is not a setting.*above the first"),
        ([GAME], {"pay": {"quota": 4}}, "pay.quota is not a setting.*above the first"),
        ([GAME], {"conditions": {"a": {"quota": 4}}}, "conditions.a.quota.*above the first"),
        ([GAME], {"reward": 4}, r"reward is not a setting.*under \[pay\]"),
        ([GAME | {"balloons": 4}], {}, r'balloons is not a setting.*step with kind = "bart"'),
        ([{"kind": "own"}], {}, r'\(own\): task is missing. Add a line task = "…".$'),
        ([GAME], {"keyboard": True}, r"keyboard is not a setting here. It belongs under \[device\].$"),
        ([GAME | {"title": "A"}], {}, 'kind = "own", or at the top of the file.*This step takes design'),
        ([GAME], {"codes": {"completed": 123}}, "codes.completed = 123.*quotes"),
        ([GAME], {"codes": {"completed": "https://x.example/?cc=A"}}, "only the code"),
        ([GAME | {"name": "My Game"}], {}, "lower-case letters"),
        ([GAME | {"only": "a"}], {"conditions": {"a": {}}}, "square brackets"),
        ([GAME], {"counterbalance": ["asteroids"]}, "two or more"),
    ],
)
def test_a_mistake_is_reported_with_its_key(tmp_path, steps, details, message):
    with pytest.raises(WaryError, match=message):
        load_protocol(write_folder(tmp_path, steps, **details))


def test_a_file_saved_on_windows_is_the_same_study(tmp_path):
    write_study(tmp_path)
    clean = load_protocol(tmp_path).id
    for name in ("study.toml", "consent.md"):
        path = tmp_path / name
        path.write_text(path.read_text("utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert load_protocol(tmp_path).id == clean


def test_a_decimal_comma_is_reported_with_its_line(tmp_path):
    (write_folder(tmp_path, [GAME]) / "study.toml").write_text('title = "x"\nabandon_after_minutes = 1,5')
    with pytest.raises(WaryError, match=r"line 2.*decimals take a point"):
        load_protocol(tmp_path)


def test_a_pasted_no_break_space_is_named(tmp_path):
    (write_folder(tmp_path, [GAME]) / "study.toml").write_text('title =\xa0"x"', encoding="utf-8")
    with pytest.raises(WaryError, match=r"line 1.*no-break spaces"):
        load_protocol(tmp_path)


def test_blocks_trade_places_whole_and_other_steps_stay(tmp_path):
    steps = [
        GAME | {"block": "game"},
        {"kind": "ratings", "block": "game"},
        {"kind": "demographics"},
        {"kind": "bart"},
    ]
    protocol = load_protocol(write_folder(tmp_path, steps, counterbalance=["game", "bart"]))
    assert [cell.step_order for cell in protocol.cells()] == [
        "asteroids ratings demographics bart",
        "bart demographics asteroids ratings",
    ]


def test_a_repeated_step_has_the_same_columns_in_every_condition(tmp_path):
    steps = [GAME | {"only": ["both"]}, GAME | {"name": "again"}]
    protocol = load_protocol(write_folder(tmp_path, steps, conditions={"both": {}, "one": {}}))
    assert [plan.column_prefix for plan in protocol.all_plans] == ["", "again_", "again_"]


def test_the_demo_takes_about_five_minutes(tmp_path):
    write_study(tmp_path, demo=True)
    protocol = load_protocol(tmp_path)
    assert 4.5 < protocol.minutes < 5.75
    assert {plan.kind for plan in protocol.all_plans} >= {"asteroids", "bart", "free-choice", "questionnaire"}


def test_people_are_told_and_paid_for_the_time_to_read_the_consent_page(tmp_path):
    write_study(tmp_path, demo=True)
    short = int(load_protocol(tmp_path).fill("{minutes}"))
    with (tmp_path / "consent.md").open("a") as page:
        page.write(" word" * 2400)
    protocol = load_protocol(tmp_path)
    assert protocol.fill("{minutes}") == str(short + 10)
    assert facts(protocol)[0] == f"It takes about {short + 10} minutes."


def test_init_never_overwrites_and_check_lists_what_is_missing(tmp_path):
    wary = CliRunner().invoke
    assert wary(main, ["init", str(tmp_path)]).exit_code == 0
    assert "already has study.toml" in wary(main, ["init", str(tmp_path)]).output
    check = wary(main, ["check", str(tmp_path)])
    assert check.exit_code == 1
    for expected in (
        "contact still says FILL IN",
        "consent.md still says",
        "codes.completed",
        "wary wording",
        "R²",
    ):
        assert expected in check.output


def test_check_finds_a_bonus_that_would_be_promised_and_not_paid(tmp_path):
    folder = write_folder(tmp_path, [GAME, {"kind": "bart"}], pay={"bonus_cap": 0})
    check = CliRunner().invoke(main, ["check", str(folder)])
    assert check.exit_code == 1
    assert "instructions of bart promise a bonus" in check.output and "plain link have no ID" in check.output


def test_check_passes_a_finished_study(tmp_path):
    assert CliRunner().invoke(main, ["check", str(write_folder(tmp_path, [GAME]))]).exit_code == 0
