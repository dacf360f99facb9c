"""Simulated participants for the served game and its control task."""

from collections.abc import Mapping

import numpy as np

from analysis.models.asteroids.learning import DEFAULT, RULES, simulate
from app.steps import Player
from app.tasks.asteroids.game import Game
from app.tasks.asteroids.records import belt_record, control_record

DODGING_SKILL = (0.6, 0.95)


def game_player(step: Game, parameters: Mapping[str, float], rng: np.random.Generator) -> Player:
    schedule = step.schedule
    waited = simulate(RULES[DEFAULT], parameters, schedule.top_safe, schedule.bottom_safe, rng)[0]
    positions = [0.5, *waited.tolist()]  # by belt; nothing is known before the first
    return lambda view: belt_record(schedule, view, positions[view["belt"]])


def control_player(rng: np.random.Generator) -> Player:
    skill = rng.uniform(*DODGING_SKILL)
    return lambda view: control_record(view, skill, rng)
