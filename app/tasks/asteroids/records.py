"""Records as a browser would send them, for simulated participants. Paths are sketched rather than flown."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Protocol

from app.steps import Json
from app.tasks.asteroids import rules
from app.tasks.asteroids.schedule import Schedule

CORRECTION_REACH = 130  # pixels that a ship covers between a 350 ms reaction and the belt's arrival
DODGE = 75  # upwards, this clears a volley; downwards it takes twice as far
BELT_HIT_TICK, VOLLEY_HIT_TICK = 207, 190
RATING_MS = 2_500

_REACTION_SAMPLES, _CORRECTION_SAMPLES = 5, 8
_TRAVEL_SAMPLES = rules.SAMPLES_BEFORE_LAUNCH - rules.SAMPLES_PER_SECOND


class RandomSource(Protocol):
    """Either `random.Random` or a NumPy generator."""

    def random(self) -> float: ...


def belt_record(schedule: Schedule, view: Json, position: float, rating: int = 0) -> Json:
    """Wait at `position`, as far as the field's edges allow, then slip into a hole if one is within reach."""
    waiting = min(max(round((1 - position) * rules.FIELD_HEIGHT), rules.MIN_Y), rules.MAX_Y)
    top, bottom = schedule.top[view["belt"]], schedule.bottom[view["belt"]]
    final, struck = _reaction(waiting, top, bottom)
    closed = top is None and bottom is None
    record = _record(view, waiting, final, struck, BELT_HIT_TICK, schedule.hit_damage, closed)
    return record | ({"rating": rating, "rating_ms": RATING_MS} if view["belt"] in schedule.rated else {})


def control_record(view: Json, skill: float, rng: RandomSource) -> Json:
    """Wait in the middle, and dodge the volley with probability `skill`."""
    waiting = rules.START_Y
    final = waiting - (DODGE if rng.random() < skill else round(DODGE * 0.7 * rng.random()))
    volley = (waiting + offset for offset in rules.VOLLEY_OFFSETS)
    return _record(view, waiting, final, _struck(volley, final), VOLLEY_HIT_TICK)


@cache
def _reaction(waiting: int, top: int | None, bottom: int | None) -> tuple[int, Sequence[int]]:
    """Where the ship ends up, and the slots that strike it."""
    holes = rules.hole_slots(top, bottom)
    clear = [y for hole in holes if abs((y := _nearest_clear_y(hole, waiting)) - waiting) <= CORRECTION_REACH]
    final = min(clear, key=lambda y: abs(y - waiting), default=waiting)
    return final, () if clear else _struck(rules.SLOT_YS, waiting)


def _nearest_clear_y(hole: range, y: int) -> int:
    highest = rules.SLOT_YS[hole.start - 1] + rules.HIT_RANGE if hole.start else rules.MIN_Y
    return min(max(y, highest), rules.SLOT_YS[hole.stop] - rules.HIT_RANGE)


def _struck(asteroid_ys: Iterable[int], y: int) -> list[int]:
    return [slot for slot, asteroid_y in enumerate(asteroid_ys) if abs(asteroid_y - y) < rules.HIT_RANGE]


@cache
def _distances(distance: int, samples: int) -> list[int]:
    return [distance * sample // samples for sample in range(1, samples + 1)]


def _glide(start: int, end: int, samples: int) -> list[int]:
    return [start + covered for covered in _distances(end - start, samples)]


@cache
def _from_arrival(waiting: int, final: int) -> list[int]:
    trace = [waiting] * (rules.SAMPLES_PER_SECOND + _REACTION_SAMPLES)
    trace += _glide(waiting, final, _CORRECTION_SAMPLES)
    return trace + [final] * (rules.SAMPLES - _TRAVEL_SAMPLES - len(trace))


def _record(
    view: Json,
    waiting: int,
    final: int,
    struck: Sequence[int],
    hit_tick: int,
    hit_damage: int = rules.HIT_DAMAGE,
    closed: bool = False,
) -> Json:
    before_hits = min(view["integrity"] + hit_tick, rules.FULL_INTEGRITY)
    after_hits = rules.after_hits(before_hits, hit_damage * len(struck), closed)
    lost = after_hits == 0
    ticks_survived = hit_tick if lost else rules.TRIAL_TICKS
    return {
        "belt": view["belt"],
        "trace": _glide(view["y"], waiting, _TRAVEL_SAMPLES) + _from_arrival(waiting, final),
        "hits": [[hit_tick, slot] for slot in struck],
        "integrity": 0 if lost else min(after_hits + rules.TRIAL_TICKS - hit_tick, rules.FULL_INTEGRITY),
        "score": view["score"] + rules.TRIAL_POINTS * ticks_survived // rules.TRIAL_TICKS,
        "frame_rate": 60.0,
        "longest_frame_ms": 17,
        "focus_losses": 0,
        "seen_before": False,
    }
