"""The steps of one visit, from their entries in study.toml to a plan for each condition."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from pathlib import Path

from app.errors import WaryError
from app.settings.mistakes import AT_THE_TOP, suggestion, validated
from app.steps import Json
from app.study.columns import RUN_COLUMNS
from app.study.protocol import AnyStep, StepPlan, step_kinds
from app.study.schema import Details, StepEntry, VisitEntry


def homes(within: type[AnyStep] | None = None) -> dict[str, str]:
    """Where each key belongs. `within` is the kind of step that it was typed in."""
    found = dict.fromkeys(VisitEntry.model_fields.keys() - {"name", "when"}, "under [[visits]]")
    found |= dict.fromkeys([*Details.model_fields, "steps", "conditions", "rules"], AT_THE_TOP)
    for table, field in Details.model_fields.items():
        found |= dict.fromkeys(getattr(field.annotation, "model_fields", ()), f"under [{table}]")
    kinds_by_key = defaultdict(list)
    for name, kind in step_kinds().items():
        for key in kind.Settings.model_fields:
            kinds_by_key[key].append(f'"{name}"')
    in_steps = {key: f"in a step with kind = {' or '.join(kinds)}" for key, kinds in kinds_by_key.items()}
    if not within:
        return in_steps | found
    own = within.Settings.model_fields
    for key, home in in_steps.items():
        home += f", or {found[key]}" if key in found else ""
        found[key] = f"{home}. This step takes {', '.join(own) or 'no settings'}"
    return {key: home for key, home in found.items() if key not in own}


def require_known(names: Iterable[str], known: Sequence[str], where: str) -> None:
    for name in names:
        if name not in known:
            raise WaryError(f"{where} names {name}, which is unknown. {suggestion(name, known)}")


def require_unique(names: Iterable[str], problem: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise WaryError(problem.format(name))


def common_plans(entries: Sequence[StepEntry], folder: Path, where: str) -> list[StepPlan]:
    """Before any condition changes them."""
    plans = [_plan(entry, {}, folder, f"{where}, step {n}") for n, entry in enumerate(entries, 1)]
    require_unique(
        (plan.name for plan in plans),
        f'{where}: two steps are named {{}}. Give one of them its own name = "…".',
    )
    require_unique(
        (block for block, _ in groupby(plan.block for plan in plans)),
        f"{where}: the steps of block {{}} must follow one another.",
    )
    return plans


def _plan(entry: StepEntry, overrides: Json, folder: Path, where: str) -> StepPlan:
    kinds = step_kinds()
    if entry.kind not in kinds:
        raise WaryError(f"{where}: kind = {entry.kind!r} is unknown. {suggestion(entry.kind, kinds)}")
    kind = kinds[entry.kind]
    where = f"{where} ({entry.kind})"
    settings = validated(kind.Settings, (entry.model_extra or {}) | overrides, where, homes(kind))
    try:
        materials = kind.load_materials(settings, folder)
    except WaryError as error:
        raise WaryError(f"{where}: {error}") from None
    except OSError as error:
        raise WaryError(f"{where}: a file that it names can't be read: {error.strerror}.") from None
    name = entry.name or kind(settings, materials, seed=0).default_name()
    return StepPlan(
        name=name,
        kind=entry.kind,
        block=entry.block or name,
        when=entry.when,
        settings=settings.model_dump(mode="json"),
        materials=materials,
    )


def plans_of_condition(
    name: str,
    overrides: dict[str, Json],
    steps: Iterable[tuple[StepEntry, StepPlan]],
    folder: Path,
    where: str,
) -> list[StepPlan]:
    chosen = []
    for entry, plan in steps:
        if plan.name in overrides:
            named = entry.model_copy(update={"name": plan.name})
            plan = _plan(named, overrides[plan.name], folder, f"{where}, conditions.{name}.{plan.name}")
        if entry.only is None or name in entry.only:
            chosen.append(plan.model_copy())
    if not chosen:
        raise WaryError(f"{where}: the condition {name} has no steps.")
    return chosen


def built_in_order(plans: Sequence[StepPlan]) -> list[AnyStep]:
    """On the way, each plan's wording is fitted to the steps before it."""
    steps: list[AnyStep] = []
    for plan in plans:
        plan.materials = plan.build().materials_after(steps)
        steps.append(plan.build())
    return steps


def keep_columns_apart(sequences: Sequence[list[StepPlan]]) -> None:
    """A step that needs a prefix in one condition or visit has it in all, or it would fill two columns."""
    prefixes: dict[str, str] = {}
    for plans in sequences:
        taken = {column.name for column in RUN_COLUMNS}
        for plan in plans:
            names = {column.name for column in plan.build().person_columns()}
            if names & taken:
                prefixes[plan.name] = f"{plan.name.replace('-', '_')}_"
            taken |= {prefixes.get(plan.name, "") + name for name in names}
    for plan in chain.from_iterable(sequences):
        plan.column_prefix = prefixes.get(plan.name, "")
