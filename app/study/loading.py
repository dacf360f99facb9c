"""Read a study folder into a protocol for each of its visits."""

from pathlib import Path

from app.errors import WaryError
from app.languages.language import Language
from app.languages.loading import load_language
from app.settings.files import read_text, read_toml
from app.settings.mistakes import validated
from app.steps import Json
from app.study.facts import CONDITION
from app.study.pages.media import find_media
from app.study.pages.step import WORDS_A_MINUTE
from app.study.pages.written import SUPPORT_FILE, page_texts, read_support
from app.study.plans import (
    built_in_order,
    common_plans,
    homes,
    keep_columns_apart,
    plans_of_condition,
    require_known,
    require_unique,
)
from app.study.protocol import NO_CONDITION, Protocol, StepPlan
from app.study.rules import check_conditions, give_rules
from app.study.schema import ONLY_VISIT, Details, StudyFile, Visit, VisitEntry
from app.study.task_files import find_task_files

STUDY_FILE = "study.toml"
SAME_IN_EVERY_VISIT = ("id", "demo", "groups", "language")


def require_study(folder: Path) -> None:
    if not (folder / STUDY_FILE).is_file():
        raise WaryError(f"{folder} has no {STUDY_FILE}. `wary init {folder}` makes a new study there.")


def study_identity(folder: Path) -> tuple[str, str]:
    """Its id and title, even if the rest of the file has a mistake."""
    keys = read_toml(folder / STUDY_FILE)
    return keys.get("id", ""), keys.get("title", "")


def load_protocol(folder: Path) -> Protocol:
    """That of the first visit, which holds the later ones."""
    require_study(folder)
    keys = read_toml(folder / STUDY_FILE)
    file = validated(StudyFile, keys, STUDY_FILE, homes())
    entries = _visit_entries(file)
    common = [common_plans(entry.steps, folder, _where(entry)) for entry in entries]
    names = list(dict.fromkeys([*file.conditions, *(name for entry in entries for name in entry.conditions)]))
    _check_references(file, entries, common, names)
    by_visit = _conditions_by_visit(file, entries, common, names, folder)
    keep_columns_apart([plans for conditions in by_visit for plans in conditions.values()])

    catalogue = load_language(folder, file.language, file.pay.currency)
    visits = [
        _protocol(folder, entry, _details(keys, file, entry, conditions), conditions, catalogue)
        for entry, conditions in zip(entries, by_visit, strict=True)
    ]
    visits[0].later = visits[1:]
    give_rules(visits, file.rules, (entry.rules for entry in entries))
    for number, entry in enumerate(entries):
        check_conditions(visits[number], visits[:number], _where(entry))
    if file.stratify_by and all(len(protocol.cells()) == 1 for protocol in visits):
        raise WaryError(
            f"{STUDY_FILE}: stratify_by has nothing to balance. Add conditions or counterbalance."
        )
    return visits[0]


def _where(entry: VisitEntry) -> str:
    return STUDY_FILE if entry.name == ONLY_VISIT else f"{STUDY_FILE}, visit {entry.name}"


def _visit_entries(file: StudyFile) -> list[VisitEntry]:
    """The study's own steps come first, so that a follow-up can be added to a study that has begun."""
    entries = [VisitEntry(name=ONLY_VISIT, steps=file.steps)] if file.steps else []
    for number, keys in enumerate(file.visits, 1):
        where = f"{STUDY_FILE}, visit {keys.get('name', number)}"
        entry = validated(VisitEntry, keys, where, {"steps": "under [[visits.steps]]"})
        if entries:
            entry = entry.model_copy(update={"after": entry.after or entries[-1].name})
            require_known([str(entry.after)], [earlier.name for earlier in entries], f"{where}: after")
        elif timing := sorted(keys.keys() & Visit.model_fields.keys() - {"name"}):
            raise WaryError(f"{where}: {timing[0]} is for later visits, since nothing comes before this one.")
        entries.append(entry)
    if not entries:
        raise WaryError(f"{STUDY_FILE}: steps is missing. Add a [[steps]] table for each step.")
    require_unique((entry.name for entry in entries), f"{STUDY_FILE}: two visits are named {{}}.")
    return entries


def _check_references(
    file: StudyFile, entries: list[VisitEntry], common: list[list[StepPlan]], conditions: list[str]
) -> None:
    everywhere = [plan for plans in common for plan in plans]
    require_known(file.counterbalance, [plan.block for plan in everywhere], f"{STUDY_FILE}: counterbalance")
    scopes = [(STUDY_FILE, file.conditions, everywhere)]
    for entry, plans in zip(entries, common, strict=True):
        scopes.append((_where(entry), entry.conditions, plans))
        for number, step in enumerate(entry.steps, 1):
            require_known(step.only or (), conditions, f"{_where(entry)}, step {number}: only")
    for where, overrides, plans in scopes:
        for name, steps in overrides.items():
            require_known(steps, [plan.name for plan in plans], f"{where}: the condition {name}")


def _conditions_by_visit(
    file: StudyFile, entries: list[VisitEntry], common: list[list[StepPlan]], names: list[str], folder: Path
) -> list[dict[str, list[StepPlan]]]:
    """Nobody gets a condition before the first visit that it changes, since many may never come to that."""
    by_visit = []
    for entry, plans in zip(entries, common, strict=True):
        steps, conditions = list(zip(entry.steps, plans, strict=True)), {}
        for name in names:
            overrides = _merged(file.conditions.get(name, {}), entry.conditions.get(name, {}))
            conditions[name] = plans_of_condition(name, overrides, steps, folder, _where(entry))
        by_visit.append(conditions or {NO_CONDITION: plans})
    changed = (n for n, plans in enumerate(common) if _depends_on_condition(plans, by_visit[n]))
    first = next(changed, 0)
    return [{NO_CONDITION: plans} for plans in common[:first]] + by_visit[first:]


def _depends_on_condition(common: list[StepPlan], conditions: dict[str, list[StepPlan]]) -> bool:
    asked = (plan.build().needs() | (plan.when.names if plan.when else set()) for plan in common)
    return any(plans != common for plans in conditions.values()) or any(CONDITION in names for names in asked)


def _merged(general: Json, particular: Json) -> Json:
    """Tables are merged key by key, one level down."""
    tables = {
        key: general[key] | value
        for key, value in particular.items()
        if isinstance(value, dict) and isinstance(general.get(key), dict)
    }
    return general | particular | tables


def _details(
    keys: Json, file: StudyFile, entry: VisitEntry, conditions: dict[str, list[StepPlan]]
) -> Details:
    own, where = entry.model_extra or {}, _where(entry)
    require_known(own, [*Details.model_fields, *VisitEntry.model_fields, *homes()], f"{where}: a line")
    general = {key: value for key, value in keys.items() if key in Details.model_fields}
    details = validated(Details, _merged(general, own), where, homes())
    changed = [key for key in SAME_IN_EVERY_VISIT if key in own]
    if changed := changed + ["pay.currency"] * (details.pay.currency != file.pay.currency):
        raise WaryError(f"{where}: {changed[0]} is the same in every visit. Set it above the first of them.")
    require_known(details.group_quotas, details.groups, f"{where}: group_quotas")
    if "counterbalance" in own:
        blocks = [plan.block for plans in conditions.values() for plan in plans]
        require_known(details.counterbalance, blocks, f"{where}: counterbalance")
    if len(set(details.counterbalance)) == 1:
        raise WaryError(f"{where}: counterbalance needs two or more steps or blocks to trade places.")
    return details


def _protocol(
    folder: Path,
    entry: VisitEntry,
    details: Details,
    conditions: dict[str, list[StepPlan]],
    catalogue: Language,
) -> Protocol:
    steps = [step for plans in conditions.values() for step in built_in_order(plans)]
    files = [_page_file(folder, page, entry) for page in ("consent", "debrief")]
    pages = {name: read_text(folder / name) for name in files}
    (consent, debrief), support = pages.values(), read_support(folder)
    media = find_media(folder, pages | {SUPPORT_FILE: support} | page_texts(steps))
    media.tasks = find_task_files(folder, steps)
    protocol = Protocol(
        details=details,
        visit=Visit(**{key: getattr(entry, key) for key in Visit.model_fields}),
        consent=consent,
        debrief=debrief,
        support=support,
        media=media,
        conditions=conditions,
        catalogue=catalogue,
    )
    protocol.reading_minutes = len(protocol.fill(f"{consent} {debrief}").split()) / WORDS_A_MINUTE
    return protocol


def _page_file(folder: Path, page: str, entry: VisitEntry) -> str:
    own = f"{page}-{entry.name}.md"
    return own if (folder / own).exists() else f"{page}.md"
