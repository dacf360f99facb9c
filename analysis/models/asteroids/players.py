"""Simulated participants for the served game and its control task."""

from collections.abc import Mapping

import numpy as np

from analysis.models.asteroids.learning import DEFAULT, RULES, Learner
from app.steps import Json, Player
from app.tasks.asteroids.game import Game
from app.tasks.asteroids.records import belt_record, control_record

DODGING_SKILL = (0.6, 0.95)


def game_player(step: Game, parameters: Mapping[str, float], rng: np.random.Generator) -> Player:
    schedule = step.schedule
    outcomes = list(zip(schedule.top_safe, schedule.bottom_safe, strict=True))
    learner = Learner(RULES[DEFAULT], parameters, rng)
    positions = [0.5]  # by belt; nothing is known before the first

    def play(view: Json) -> Json:
        while len(positions) <= view["belt"]:
            positions.append(float(learner.choose()))
            learner.learn(positions[-1], *outcomes[len(positions) - 2])
        return belt_record(schedule, view, positions[view["belt"]])

    return play


def control_player(rng: np.random.Generator) -> Player:
    skill = rng.uniform(*DODGING_SKILL)
    return lambda view: control_record(view, skill, rng)
