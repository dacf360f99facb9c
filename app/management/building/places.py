"""Where in a study's files each of Wary's messages belongs, so that it can stand beside its field."""

import re
from dataclasses import dataclass, field, replace

from app.management.building import draft, structure
from app.management.building.catalogue import Settings, settings_at
from app.management.building.structure import at, entries, step_name
from app.questionnaires import wording
from app.questionnaires.custom import FOLDER
from app.questionnaires.instruments import INSTRUMENTS
from app.settings.statements import KeyPath
from app.steps import Json
from app.study.loading import STUDY_FILE

_IN_STUDY = re.compile(
    r"study\.toml(?:, visit (?P<visit>[\w-]+))?(?:, condition [\w-]+)?"
    r"(?:, (?:step (?P<step>[\w-]+)|rule (?P<rule>[\w-]+)|conditions\.(?P<override>[\w-]+\.[\w-]+)))?"
    r"(?: \([\w-]+\))?:? (?P<text>.*)"
)
_IN_QUESTIONNAIRE = re.compile(r"(?P<name>\w+\.toml)(?:, item (?P<item>\d+))?:? (?P<text>.*)")
_IN_PAGE = re.compile(r"(?P<name>[^:]+?\.md)(?:: (?P<text>.*)| .*)")
_MISSING = re.compile(r"([\w.]+) is missing\.(?: .*)?")
_IN_LIST = re.compile(r"(?P<list>step|rule|item)(?:s\.| )(?P<number>\d+)[. ]")
# A form has no quotes, brackets, folder or top of a file.
IN_FORM_TERMS = {
    "or at the top of the file": "or shared ones",
    "a number, with a point for decimals (1.5)": "a number, such as 1500 or 1.5",
    "a group of settings, under a line in [brackets]": "lines of name = value, each with its own name",
    ' = "…"': "",
    "Put back currency = ": "Put back ",
    "`when`": "condition",
    " on the step in study.toml": " on its step",
    "Copy it into the study folder": "Upload it under Pages and media",
    "Put it in the study folder": "Upload it under Pages and media",
    "Copy it in, and name it from there": "Upload it under Pages and media",
    "Name it from the study folder, as in media/logo.png": "Upload it under Pages and media, and insert it",
    ", such as information.md": "",
    "Set it above the first of them": "Empty it here, and set it for the whole study",
}
_KEY_IN_QUOTES = re.compile(r"`([\w.]+)`")
_QUOTED = re.compile(r"(`[^`]*`|\"[^\"]*\"|“[^”]*”|Known by then: .*|Expected one of: .*)")


@dataclass(frozen=True)
class Note:
    """A message and its place. With no file, it is about the study as a whole."""

    text: str
    file: str = ""
    table: KeyPath = ()
    key: KeyPath = ()
    subject: str = field(default="", compare=False)  # the field's label, where the text leaves it unsaid

    @property
    def alone(self) -> str:
        """The text, for where it does not stand beside its field."""
        if not self.subject or "“" in self.text:
            return self.text
        rest = self.text.removeprefix("It")
        return f"“{self.subject}”{rest if rest.startswith(' ') else f': {self.text}'}"


def notes_on(lines: list[str], values: Json) -> list[Note]:
    """`values` are those of study.toml. One note stands for all the questionnaires that lack wording."""
    stand_ins = {wording.lacking(instrument): name for name, instrument in INSTRUMENTS.items()}
    others = [line for line in lines if line not in (*stand_ins, wording.how_to_install())]
    notes = list(dict.fromkeys(note for line in others for note in _located(line, values)))
    if names := [stand_ins[line] for line in lines if line in stand_ins]:
        notes.append(Note(f"Install the wording of {', '.join(names)}.", wording.FILE))
    return notes


def _located(line: str, values: Json) -> list[Note]:
    """A line about a setting that visits replace belongs to each of them."""
    named = re.fullmatch(r"Visit ([\w-]+): (.*)", line := line.removeprefix("- "))
    visit, line = named.groups() if named else ("", line)
    note = Note(line)
    if found := _IN_STUDY.fullmatch(line):
        note = Note(found["text"], STUDY_FILE, _table(found, found["visit"] or visit, values))
    if (found := _IN_QUESTIONNAIRE.fullmatch(note.text)) and found["name"] != STUDY_FILE:
        file, item = f"{FOLDER}/{found['name']}", found["item"] and int(found["item"]) - 1
        return [in_words(Note(found["text"], file, () if item is None else ("items", int(item))), {})]
    if (found := _IN_PAGE.fullmatch(note.text)) and not note.file:
        return _in_pages(found["name"], found["text"] or note.text, visit, values)
    if not note.file:
        return [note]
    note = in_words(note, values)
    if note.table or visit or not note.key:
        return [note]
    visits = structure.visits(values)
    if note.text.lower().startswith("two visits"):
        return [replace(note, table=visits[-1].path)]
    homes = dict.fromkeys(one.path if at(one.table, note.key) is not None else () for one in visits)
    return [replace(note, table=home) for home in homes]


def _table(found: re.Match[str], visit_name: str, values: Json) -> KeyPath:
    visits = structure.visits(values)
    visit = next((one for one in visits if one.name == visit_name), visits[0])
    scope = visit.path if visit_name else ()
    if step := found["step"]:
        matches = (path for n, (path, one) in enumerate(visit.steps, 1) if step in (str(n), step_name(one)))
        return next(matches, scope)
    if found["rule"]:
        rules = entries(visit.table, visit.path, "rules") + entries(values, (), "rules")
        return next((path for path, rule in rules if rule.get("name") == found["rule"]), scope)
    if found["override"]:
        path = ("conditions", *found["override"].split("."))
        return (*scope, *path) if at(visit.table, path) is not None else path
    return scope


def _in_pages(name: str, text: str, visit: str, values: Json) -> list[Note]:
    """A visit may have a consent or debrief page of its own, which messages name by the common one."""
    own = (
        name.replace(".md", f"-{one.name}.md") for one in structure.visits(values) if visit in ("", one.name)
    )
    files = dict.fromkeys(file if draft.path_of(file) else name for file in own)
    return [Note(in_form_terms(text.replace(name, "This page", 1)), file) for file in files or [name]]


def in_words(note: Note, values: Json) -> Note:
    """With the setting that the text is about, and with labels in place of keys."""
    if found := _IN_LIST.match(note.text):
        table = (*note.table, f"{found['list']}s", int(found["number"]) - 1)
        note = Note("It " * found[0].endswith(" ") + note.text[found.end() :], note.file, table)
    if note.key[1:] and note.key[0] in structure.LISTS:
        note = Note(note.text, note.file, note.table + note.key[:2], note.key[2:])
    settings = settings_at(note.file, values, note.table)
    keys = {structure.dotted(path): path for path in settings}
    text, key = note.text, note.key
    if (found := _MISSING.fullmatch(text)) and found[1] in keys:
        text = f"{found[1]} is needed."
    if "in the condition `" in text:
        key = ("stratify_by",) if text.startswith("stratify_by") else ("when",)
        text = re.sub(r"^(\w+: )?in the condition `[^`]*`, ", "", text)
        return replace(note, text=text, key=key)
    if (found := re.fullmatch(r"([\w.]+?)(?:\.\d+)?(?: = .*?)?: (.*)", text)) and found[1] in keys:
        key, text = keys[found[1]], found[2]
        note = replace(note, subject=settings[key].label)
    words = re.findall(r"[a-z]\w*(?:\.\w+)?", _QUOTED.sub("", text))
    mentioned = [keys[word] for n, word in enumerate(words) if word in keys and (not n or not word.isalpha())]
    mentioned += [keys[word] for word in _KEY_IN_QUOTES.findall(text) if word in keys]
    return replace(note, text=_labelled(text, settings), key=key or next(iter(mentioned), ()))


def _labelled(text: str, settings: Settings) -> str:
    labels = {structure.dotted(path): f"“{setting.label}”" for path, setting in settings.items()}

    def label(word: re.Match[str]) -> str:
        return word[0] if word[0].isalpha() else labels.get(word[0], word[0])

    pieces = _QUOTED.split(text)
    pieces[::2] = [re.sub(r"[a-z]\w*(?:\.\w+)?", label, piece) for piece in pieces[::2]]
    first, space, rest = "".join(pieces).partition(" ")
    text = (
        labels.get(first, first.capitalize() if first.isalpha() and first.islower() else first) + space + rest
    )
    return _KEY_IN_QUOTES.sub(lambda key: labels.get(key[1], key[0]), in_form_terms(text))


def in_form_terms(text: str) -> str:
    for in_file, in_form in IN_FORM_TERMS.items():
        text = text.replace(in_file, in_form)
    return text
