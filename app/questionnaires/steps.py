"""The kinds of step that are forms."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, StrictInt, model_validator

from app.errors import WaryError, advice
from app.languages import _
from app.questionnaires import custom, quality, wording
from app.questionnaires.form import Form, Item, Section, fingerprint
from app.questionnaires.form_step import WORDING, FormStep, PageRecord
from app.questionnaires.instruments import INSTRUMENTS, TRANSDIAGNOSTIC, Instrument, Items
from app.settings.unwritten import unwritten
from app.steps import Column, Json, SafetyRule, Schema, Step

ADULT = 18

Age = Annotated[int, Field(ge=5, le=120)]


class QuestionnaireSettings(Schema):
    instrument: str = Field(
        title="Questionnaire",
        json_schema_extra={
            "options": "instruments",
            "help": "A published one gets its text on the Wording page.",
        },
    )
    """sticsa_trait, sticsa_state, ius12, ius27, phq9, phq8, gad7, sds, stai, ocir, lsas, bis, audit, eat,
    aes, or the name of a file of your own in the study's questionnaires folder."""
    items: Annotated[tuple[StrictInt, ...], Field(min_length=1, max_length=100)] | None = Field(
        None,
        title="Only these items",
        json_schema_extra={"help": f"By number, for {', '.join(TRANSDIAGNOSTIC)}. By default, all."},
    )
    """Only these of its items, by number; for sds, stai, ocir, lsas, bis, audit, eat and aes.
    The manual says how to find the best ones. Leave out for all."""
    attention_checks: tuple[wording.Check, ...] = ()
    """Items to mix in: "instructed" (choose a named option), "infrequency" (a statement true of nobody)."""
    per_page: Annotated[int, Field(ge=1, le=50, title="Questions on a page")] = 8
    """The most questions on one page. Each page is saved as it is finished."""
    safety_rule: bool = True
    """For phq9: any thoughts of self-harm bring the support page at once, and an alert to you."""


def _check_items(instrument: Instrument, items: Sequence[int]) -> None:
    if not instrument.short_set:
        raise WaryError(
            f"{instrument.name} is asked whole, since its total needs every item. "
            f"`items` is for {', '.join(TRANSDIAGNOSTIC)}."
        )
    for number in items:
        if number not in instrument.items:
            known = ", ".join(map(str, instrument.items))
            raise WaryError(f"items names {number}, but Wary's items of {instrument.name} are {known}.")
        if items.count(number) > 1:
            raise WaryError(f"items names {number} twice.")


class Questionnaire(FormStep[QuestionnaireSettings]):
    """A built-in instrument, or one of your own."""

    kind = "questionnaire"
    label = "Questionnaire"
    Settings = QuestionnaireSettings

    @classmethod
    def load_materials(cls, settings: QuestionnaireSettings, folder: Path) -> Json:
        name, checks = settings.instrument, settings.attention_checks
        if custom.is_own(folder, name):
            definition = custom.find(folder, name)
            if settings.items:
                where = advice(f"{name}.toml", "your questionnaire")
                raise WaryError(f"items is for built-in instruments. Remove the other items from {where}.")
            if checks:
                how = advice(
                    f'In {name}.toml, add an item with `expect = ["the right option"]` instead.',
                    "In your questionnaire, fill in a question's “Options that pass” instead.",
                )
                raise WaryError(f"attention_checks is for built-in instruments. {how}")
            return {"definition": definition.model_dump(mode="json", exclude_unset=True)}
        instrument = INSTRUMENTS[name]
        if settings.items:
            _check_items(instrument, settings.items)
        text = wording.current(folder, instrument, settings.items)
        if len(set(checks)) < len(checks):
            raise WaryError(f"attention_checks for {name} names the same check twice.")
        if "infrequency" in checks and not text.infrequency:
            raise WaryError(
                f'An infrequency statement would not suit the options of {name}. Use "instructed".'
            )
        gaps = wording.unworded(folder, instrument, settings.items)
        return {"wording": text.model_dump(mode="json")} | ({"unworded": gaps} if gaps else {})

    @property
    def instrument(self) -> Instrument | None:
        return None if "definition" in self.materials else INSTRUMENTS[self.settings.instrument]

    @cached_property
    def text(self) -> wording.Wording:
        return wording.Wording.model_validate(self.materials["wording"])

    @cached_property
    def _own_form(self) -> Form:
        return custom.Definition.model_validate(self.materials["definition"]).form(self.default_name())

    @property
    def _watched_item(self) -> int | None:
        return self.instrument.self_harm_item if self.instrument and self.settings.safety_rule else None

    def build(self) -> Form:
        if not self.instrument:
            return self._own_form
        instrument, text = self.instrument, self.text
        if text.stand_in and not self.simulated:
            instrument = wording.disguised(instrument, text)
        return wording.build_form(instrument, text, self.settings.attention_checks)

    def default_name(self) -> str:
        return self.settings.instrument

    def per_page(self) -> int:
        return self.settings.per_page

    def problems(self) -> list[str]:
        if not self.instrument:
            return unwritten(f"{self.settings.instrument}.toml", str(self.materials["definition"]))
        name, text = self.instrument.name, self.text
        if gaps := self.materials.get("unworded"):
            return [wording.lacking(self.instrument, gaps)]
        if text.stand_in:
            return [wording.how_to_install(), wording.lacking(self.instrument)]
        english = wording.stand_in(self.instrument)
        return [
            f"The {check} item of {name} is still in English. Translate its row in the wording sheet."
            for check in self.settings.attention_checks
            if not text.language.startswith("en") and getattr(text, check) == getattr(english, check)
        ]

    def activity(self) -> str:
        if not self._watched_item:
            return _(
                "You will answer questions about yourself, some of which are personal. "
                "You may leave any of them blank."
            )
        return _(
            "One question asks about thoughts of self-harm, and you may leave it blank. If you report any, "
            "we show you sources of support and tell the researchers."
        )

    def explanation(self) -> str:
        return _("We compare questionnaire answers across many people.")

    def safety_rules(self, name: str) -> Sequence[SafetyRule]:
        item = self._watched_item
        return [SafetyRule(f"{name}_self_harm", f"{name}.item_{item} >= 1")] if item else []

    def exported_name(self, name: str) -> str:
        return self.form.name if name == self.default_name() else name  # stand-ins have a name of their own

    def person_columns(self) -> Sequence[Column]:
        name = self.form.name
        return [
            *super().person_columns(),
            replace(WORDING, name=f"{name}_wording"),
            Column(
                f"{name}_flags", "Quality flags raised in this questionnaire", coding="separated by spaces"
            ),
        ]

    def person_row(self, entries: Sequence[Json]) -> Json:
        if not entries:
            return {}
        tally = quality.empty_tally()
        for entry in entries:
            tally = quality.add_page(tally, self.answered(entry), entry)
        flags = quality.flags(self.form, tally, finished=self.pages_passed(entries) == len(self.pages))
        return {
            **super().person_row(entries),
            f"{self.form.name}_wording": entries[0]["wording"],
            f"{self.form.name}_flags": " ".join(sorted(flags)) or None,
        }


def fixed_form(name: str, title: str, *items: Item) -> Form:
    identity = fingerprint(["", *(item.shown() for item in items)])
    return Form(name, title, (Section("", items),), wording=identity)


class DemographicsSettings(Schema):
    min_age: Age = Field(18, title="Youngest age")
    """Anyone younger is screened out. Participants are not told the limits."""
    max_age: Age = Field(65, title="Oldest age")
    """Anyone older is screened out."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_age > self.max_age:
            raise ValueError("min_age is above max_age")
        return self


class Demographics(FormStep[DemographicsSettings]):
    """Asks age and sex, and screens out anyone outside your age limits."""

    kind = "demographics"
    label = "Age and sex"
    Settings = DemographicsSettings

    def build(self) -> Form:
        question = _("How old are you?")
        age = Item("age", "Age", question, "number", low=5, high=120, units=_("years"), required=True)
        options = (_("Female"), _("Male"), _("Another answer"), _("Prefer not to say"))
        sex = Item("sex", "Sex", _("What is your sex?"), "choice", options, ("female", "male", "other", None))
        return fixed_form(self.kind, _("About you"), age, sex)

    def activity(self) -> str:
        return _("You will be asked your age and sex.")

    def apply(self, state: Json, record: PageRecord) -> tuple[Json, Json]:
        state, entry = super().apply(state, record)
        eligible = self.settings.min_age <= entry["answers"]["age"]["value"] <= self.settings.max_age
        return {**state, "eligible": eligible}, entry

    def screens_out(self, state: Json) -> bool:
        return not state.get("eligible", True)

    def too_young(self, entries: Sequence[Json]) -> bool:
        return any(entry["answers"]["age"]["value"] < min(self.settings.min_age, ADULT) for entry in entries)


class RatingsSettings(Schema):
    """There are none."""


class Ratings(FormStep[RatingsSettings]):
    """How anxious and how motivated the person was, from 0 to 100, in whatever came before."""

    kind = "ratings"
    label = "Ratings of anxiety and motivation"
    Settings = RatingsSettings

    def materials_after(self, earlier: Sequence[Step[Any, Any]]) -> Json:
        if any(step.kind.startswith("asteroids") for step in earlier):
            return {}
        return {"about": "game" if any(step.briefing() for step in earlier) else "study"}

    def build(self) -> Form:
        about = self.materials.get("about", "asteroids")
        if about == "study":
            title, anxious = _("How has it been?"), _("How anxious has the study made you feel so far?")
        else:
            title, anxious = _("How was the game?"), _("How anxious did the game make you feel?")
        motivated = {
            "asteroids": _("How motivated were you to avoid the asteroids?"),
            "game": _("How motivated were you to do well in the game?"),
            "study": _("How motivated have you been in the study so far?"),
        }[about]
        during = "during the study" if about == "study" else "during the game"
        anxiety = (_("Not at all anxious"), _("Extremely anxious"))
        motivation = (_("Not at all motivated"), _("Extremely motivated"))
        return fixed_form(
            self.kind,
            title,
            Item("task_anxiety", f"Anxiety {during}", anxious, "slider", low=0, high=100, ends=anxiety),
            Item(
                "task_motivation",
                f"Motivation {during}",
                motivated,
                "slider",
                low=0,
                high=100,
                ends=motivation,
            ),
        )


STEPS = (Questionnaire, Demographics, Ratings)


def instruments_of(steps: Iterable[Step[Any, Any]]) -> list[str]:
    """The built-in instruments that these steps ask, each once."""
    asked = (step.instrument for step in steps if isinstance(step, Questionnaire))
    return list(dict.fromkeys(instrument.name for instrument in asked if instrument))


def chosen_items(steps: Iterable[Step[Any, Any]]) -> Items:
    """All that these steps ask of each instrument for which any of them lists its `items`."""
    built_in = [(step.instrument, step.settings.items) for step in steps if isinstance(step, Questionnaire)]
    listed = {instrument.name for instrument, items in built_in if instrument and items}
    chosen: dict[str, list[int]] = {}
    for instrument, items in built_in:
        if instrument and instrument.name in listed:
            chosen[instrument.name] = sorted({*chosen.get(instrument.name, ()), *(items or instrument.items)})
    return chosen
