"""Which rules each visit has, and whether every condition in a study can be decided where it stands."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from app.errors import WaryError, advice
from app.rules import Condition
from app.steps import FLAGS, Fact
from app.study.facts import CONDITION, GROUP, Stratifier, steps_named, visit_prefix
from app.study.plans import require_known, require_unique
from app.study.protocol import NO_CONDITION, Protocol, StepPlan
from app.study.schema import Rule


def give_rules(visits: Sequence[Protocol], general: Sequence[Rule], own: Iterable[Sequence[Rule]]) -> None:
    """A rule of the whole study belongs to each visit with a step that it names, or else to the first."""
    for protocol, rules in zip(visits, own, strict=True):
        protocol.rules = list(_safety_rules(protocol))
        for rule in general:
            homes = [visit for visit in visits if steps_named(rule.when.names) & visit.step_names]
            if any(home is protocol for home in homes or visits[:1]):
                protocol.rules.append(rule)
        protocol.rules += rules


def _safety_rules(protocol: Protocol) -> Iterator[Rule]:
    found = {rule.name: rule for plan in protocol.all_plans for rule in plan.build().safety_rules(plan.name)}
    for name, rule in found.items():
        yield Rule.model_construct(name=name, when=Condition(rule.when), then=("support", "alert"))


def check_conditions(protocol: Protocol, earlier: Sequence[Protocol], where: str) -> None:
    if protocol.visit.when:
        protocol.visit.when.check(_known_before(protocol, earlier, hidden=set()), f"{where}: when")
    before = _known_before(protocol, earlier, hidden=protocol.step_names)
    if names := tuple(name for name in protocol.conditions if name != NO_CONDITION):
        before[CONDITION] = Fact(names)
    group = {GROUP: Fact(protocol.details.groups)} if protocol.details.groups else {}
    _check_rules(protocol, before | group | _declared(protocol.all_plans), where)
    undecided = _check_strata(protocol, before | group, where)
    grouping = [steps_named(rule.when.names) & protocol.step_names for rule in protocol.rules if rule.group]
    for condition, plans in protocol.conditions.items():
        place = f"{where}, condition {condition}" if condition else where
        if all(plan.when for plan in plans):
            raise WaryError(f"{place}: every step has a `when`, so someone might get none. Add one for all.")
        orders = [cell.step_order.split() for cell in protocol.cells() if cell.condition == condition]
        declared = {plan.name: _declared([plan]) for plan in plans}
        for plan in plans:
            known = {
                name: fact for name, fact in before.items() if name != CONDITION or plan not in undecided
            }
            surely_before = set.intersection(*(set(order[: order.index(plan.name)]) for order in orders))
            for name in filter(surely_before.__contains__, declared):
                known |= declared[name]
            if surely_before and any(steps <= surely_before for steps in grouping):
                known |= group
            _check_step(plan, known, f"{place}, step {plan.name}")


def _declared(plans: Iterable[StepPlan], prefix: str = "") -> dict[str, Fact]:
    return {
        f"{prefix}{plan.name}.{name}": fact
        for plan in plans
        for name, fact in plan.build().declared_facts().items()
    }


def _known_before(protocol: Protocol, earlier: Sequence[Protocol], hidden: set[str]) -> dict[str, Fact]:
    """The `hidden` steps of earlier visits are known only by their full names."""
    by_rule = any(rule.group for visit in earlier for rule in visit.rules)
    known = {GROUP: Fact(protocol.details.groups)} if by_rule or [*earlier, protocol][0].linked_groups else {}
    for visit in earlier:
        known |= _declared(plan for plan in visit.all_plans if plan.name not in hidden)
        known |= _declared(visit.all_plans, f"{visit_prefix(visit.visit.name)}.")
        if NO_CONDITION not in visit.conditions:
            known[CONDITION] = Fact(tuple(visit.conditions))
    return known


def _check_step(plan: StepPlan, known: dict[str, Fact], where: str) -> None:
    if plan.when:
        plan.when.check(known, where)
    try:
        plan.build().check_conditions(known)
    except WaryError as error:
        raise WaryError(f"{where}: {error}") from None


def _check_rules(protocol: Protocol, known: dict[str, Fact], where: str) -> None:
    require_unique((rule.name for rule in protocol.rules), f"{where}: two rules are named {{}}.")
    for rule in protocol.rules:
        place = f"{where}, rule {rule.name}"
        rule.when.check(known, place)
        if not (rule.then or rule.group):
            then = advice('Add then = "screen_out", "flag", "support" or "alert"', "Choose what follows")
            raise WaryError(f"{place}{advice('', ': it')} does nothing. {then}, or a group.")
        if "flag" in rule.then and rule.name in FLAGS:
            raise WaryError(f"{place}: one of Wary's own flags has that name. Choose another.")
        if rule.group and not protocol.details.groups:
            where_listed = f'at the top of the file: groups = ["{rule.group}", …]'
            raise WaryError(f"{place}: list the groups {advice(where_listed, 'under Groups and order.')}")
        require_known(filter(None, [rule.group]), protocol.details.groups, f"{place}: group")


def _check_strata(protocol: Protocol, before: dict[str, Fact], where: str) -> list[StepPlan]:
    """Returns the steps that people begin before their condition and order are drawn."""
    where, cells = f"{where}: stratify_by", protocol.cells()
    if len(cells) == 1:
        return []
    try:
        stratifiers = list(map(Stratifier, protocol.details.stratify_by))
    except ValueError as error:
        raise WaryError(f"{where}: {error}") from None
    known = {name: fact for name, fact in before.items() if name != CONDITION}
    names: set[str] = set()
    for stratifier in stratifiers:
        stratifier.check(known | _declared(protocol.all_plans), where)
        names |= stratifier.names
    if GROUP in names:
        names.update(*(rule.when.names for rule in protocol.rules if rule.group))
    awaited = steps_named(names) & protocol.step_names
    places = zip(*map(protocol.plans, cells), strict=False)
    shared = [same[0] for same in takewhile(lambda plans: all(plan == plans[0] for plan in plans), places)]
    if late := sorted(awaited - {plan.name for plan in shared}):
        raise WaryError(
            f"{where} needs the answers of {late[0]}, so that step must come before any step that "
            "differs between conditions or trades places."
        )
    return shared[: max((n for n, plan in enumerate(shared, 1) if plan.name in awaited), default=0)]
