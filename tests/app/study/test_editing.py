"""Changing a study's files for the researcher: notes stay, and nothing of theirs is overwritten."""

import copy
import random
import tomllib

import pytest

from app.errors import WaryError
from app.settings.editing import ChangedMeanwhile, edited, replace_files
from app.settings.merging import Merge
from app.settings.rewriting import rewrite
from app.settings.values import notes_in
from app.study.scaffold import EXAMPLES, write_study

STEPS = """title = "A study"  # working title

# Who they are.
[[steps]]
kind = "demographics"
# min_age = 18

# The game, as published.
[[steps]]
kind = "asteroids"  # 20 minutes

# A flag excludes nobody.
[[rules]]
name = "old"
"""
ODD = """a.b.c = 1 # dotted\r
"odd key" = '''\r
[[not.a.header]]\r
# not a note'''\r
list = [ # opening\r
  1, 2, # two\r
  # above three\r
  3 # last\r
]\r
[[v]]\r
x = { y = [{ z = 1 }] }\r
[between]\r
[[v.s]]\r
k = "]"\r
[deep.er.still]\r
[[v]]\r
x = true"""


def changed(text, change):
    change(values := tomllib.loads(text))
    return rewrite(text, values)


def test_a_table_takes_its_notes_along():
    assert changed(STEPS, lambda values: values["steps"].reverse()).split("\n\n")[1:] == [
        '# The game, as published.\n[[steps]]\nkind = "asteroids"  # 20 minutes',
        '# Who they are.\n[[steps]]\nkind = "demographics"\n# min_age = 18',
        '# A flag excludes nobody.\n[[rules]]\nname = "old"\n',
    ]
    added = changed(STEPS, lambda values: values["steps"].append({"kind": "bart"}))
    assert added == STEPS.replace("\n# A flag", '\n[[steps]]\nkind = "bart"\n\n# A flag')
    removed = changed(STEPS, lambda values: values["steps"].pop())
    assert notes_in(removed) == [
        n for n in notes_in(STEPS) if n not in ("# The game, as published.", "# 20 minutes")
    ]


def test_a_value_changes_in_its_line():
    assert changed(STEPS, lambda values: values.update(title="B")) == STEPS.replace("A study", "B")
    turned = changed(ODD, lambda values: values["list"].insert(0, values["list"].pop()))
    assert "[ # opening\r\n  # above three\r\n  3, # last\r\n  1,\r\n  2, # two\r\n]" in turned


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


@pytest.mark.parametrize("source", ["starter", "retest", "clinical", "odd"])
def test_any_edit_is_written_exactly(source, tmp_path):
    write_study(tmp_path, example=source if (EXAMPLES / source).is_dir() else None)
    start = ODD if source == "odd" else (tmp_path / "study.toml").read_text("utf-8")
    fresh = [
        1,
        True,
        0.5,
        'a "b"\n\x1b#\x7f',
        "it's",
        [],
        {},
        ["x"],
        {"p": {"q": 1}},
        [{"k": 1, "t": {"u": []}}],
    ]
    chance = random.Random(1)
    for _ in range(3):
        text = start
        for _ in range(6):
            target = chance.choice(list(containers(values := tomllib.loads(text))))
            value, removes = copy.deepcopy(chance.choice(fresh)), target and chance.random() < 0.3
            if removes:
                target.pop(
                    chance.choice(list(target)) if isinstance(target, dict) else chance.randrange(len(target))
                )
            elif isinstance(target, dict):
                key = chance.choice([*target, "new", "new key"])
                removes, target[key] = isinstance(target.get(key), dict | list), value
            else:
                target.append({"n": value})
                chance.shuffle(target)
            before, text = text, rewrite(text, values)
            assert tomllib.loads(text) == values
            assert removes or sorted(notes_in(text)) == sorted(notes_in(before))


def test_a_change_made_meanwhile_is_not_overwritten(tmp_path):
    (path := tmp_path / "study.toml").write_text(STEPS)
    with pytest.raises(ChangedMeanwhile, match=r"study\.toml changed"), edited(path) as values:
        values["title"] = "Ours"
        path.write_text('title = "Theirs"')
    assert path.read_text() == 'title = "Theirs"'


def test_files_are_replaced_together_or_not_at_all(tmp_path):
    (tmp_path / "a.md").write_bytes(b"a")
    (tmp_path / "b.md").write_bytes(b"theirs")
    with pytest.raises(ChangedMeanwhile):
        replace_files(tmp_path, {"a.md": b"a", "b.md": b"b"}, {"a.md": b"A", "b.md": b"B"})
    with pytest.raises(WaryError, match="can't be written to"):
        replace_files(tmp_path, {"a.md": b"a"}, {"a.md": b"A", "b.md/c.md": b"C"})
    assert (tmp_path / "a.md").read_bytes() == b"a"
    for _ in range(2):
        replace_files(tmp_path, {"a.md": b"a"}, {"a.md": None, "new/c.md": b"C"})
    assert sorted(path.name for path in tmp_path.rglob("*.md")) == ["b.md", "c.md"]


def test_a_merged_page_keeps_its_line_ends_and_pasted_breaks():
    base = "One\r\n\r\nA\u2028B\r\n\r\nTwo\r\n".encode()
    merged = Merge().files("a.md", base, base.replace(b"One", b"1"), base.replace(b"Two", b"2"))
    assert merged == base.replace(b"One", b"1").replace(b"Two", b"2")
