"""Trials of growing stakes: at each rung, stop and keep the pot, or go on and risk it."""

from abc import abstractmethod
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import mul

from app.steps import Column, Json, RecordT
from app.tasks.choices.draws import remembered, uniform
from app.tasks.choices.points import PointsSettingsT, PointsStep, Response

RISK = Column("risk", "The true probability that going on loses the pot")


@dataclass(frozen=True)
class Ladder:
    """At rung s, stopping pays `pots[s]` and going on fails with probability `risks[s]`.

    There is one more pot than there are risks: the top rung offers no choice, and pays by itself.
    """

    pots: tuple[int, ...]
    risks: tuple[float, ...]

    @property
    def top(self) -> int:
        return len(self.risks)

    def gain(self, rung: int) -> int:
        return self.pots[rung + 1] - self.pots[rung]

    def failing_step(self, draw: float) -> int | None:
        """The step (from 1) that fails, given a uniform draw. None if the top can be reached."""
        safe_steps = bisect(self._failed_by, draw)
        return safe_steps + 1 if safe_steps < self.top else None

    @cached_property
    def best_average(self) -> float:
        """What stopping at the best rung pays."""
        reached = (1, *(1 - failed for failed in self._failed_by))
        return max(map(mul, self.pots, reached))

    @cached_property
    def _failed_by(self) -> list[float]:
        return [1 - survival for survival in accumulate((1 - risk for risk in self.risks), mul)]


class LadderStep(PointsStep[PointsSettingsT, RecordT]):
    """A task whose every trial is a ladder. A failure loses the pot and nothing else."""

    @abstractmethod
    def ladder(self, trial: int) -> Ladder: ...

    @remembered
    def failing_step(self, trial: int) -> int | None:
        return self.ladder(trial).failing_step(uniform(self.seed, f"{self.kind}/failure", trial))

    def best_points(self) -> float:
        return sum(self.ladder(trial).best_average for trial in range(1, self.trial_count + 1))

    def final_total(self, entry: Json) -> int | None:
        """Given a decision."""
        if entry["trial"] < self.trial_count:
            return None
        at_top = entry["rung"] + 1 == self.ladder(entry["trial"]).top
        return entry["total"] if entry["failed"] or not entry["go"] or at_top else None

    def start(self) -> Json:
        return super().start() | {"rung": 0}

    def decide(self, state: Json, go: bool, response: Response) -> tuple[Json, Json]:
        """The next state, and the decision with its stakes and outcome. `last` is set if the trial ended."""
        state = self.after_response(state, response)
        trial, rung = state["trial"], state["rung"]
        ladder = self.ladder(trial)
        steps = rung + go
        failed = go and steps == self.failing_step(trial)
        points = 0
        if failed or not go or steps == ladder.top:
            pot = ladder.pots[rung if failed else steps]
            points = 0 if failed else pot
            last = {"trial": trial, "steps": steps, "failed": failed, "pot": pot}
            state |= {"trial": trial + 1, "rung": 0, "total": state["total"] + points, "last": last}
        else:
            state["rung"] = steps
        stakes = {
            "rung": rung,
            "pot": ladder.pots[rung],
            "gain": ladder.gain(rung),
            "risk": ladder.risks[rung],
        }
        outcome = {"go": int(go), "failed": int(failed), "points": points, "total": state["total"]}
        return state, {"trial": trial, **stakes, **outcome, "rt": response.rt, "hidden": int(response.hidden)}

    def view(self, state: Json) -> Json:
        return super().view(state) | {"rung": state["rung"]}
