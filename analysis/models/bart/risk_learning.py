"""Learning the risk of balloons that can burst on any pump: count the bursts, and count the pumps."""

from dataclasses import replace
from typing import Any

from analysis.inference import Data, Parameter, Values
from analysis.models._choices.forward_mode import Terms
from analysis.models._choices.ladders import Ladders
from analysis.models._choices.planner import PLANNING, Planner, prospect_of
from analysis.models.bart.steady_risk import edge_at
from analysis.population import log_normal

FIRST_AIM = Parameter(
    "first_aim",
    "The pumps after which another seems not to pay, before any balloon has been seen",
    0,
    uncertainty=0.7,
    spread=0.5,
    firmness=5,
)
CONVICTION = Parameter(
    "conviction",
    "How many pumps of experience it takes to weigh as much as that first guess",
    0,
    uncertainty=1,
    spread=1,
    firmness=10,
)


class RiskLearner(Planner):
    """Takes every pump of a balloon to be as risky as the next.

    The first guess is given as an aim. As a risk it would trade off against λ in anyone who learns slowly.
    """

    def beliefs(self, values: Values, trials: Data) -> tuple[Terms, Any]:
        guess, weight = 1 / (1 + values["first_aim"] * (1 + values["loss_aversion"])), values["conviction"]
        risk = (weight * guess + trials["earlier_failures"]) / (weight + trials["earlier_steps"])
        return {"risk": risk}, self.ladders.rung

    def believed_risk(self, terms: Terms, above: Any, rung: Any, hint: Any) -> tuple[Any, Any]:
        return above, terms["risk"]

    def leap(self, terms: Terms, trial: Terms, rung: Any) -> tuple[Any, None]:
        edge = edge_at(rung, trial["top"], terms["risk"], terms["loss_aversion"], terms["w"])
        return prospect_of(terms, edge), None


def risk_learner(ladders: Ladders) -> Planner:
    aim, weight = ladders.lifetime / 2, 4 * ladders.lifetime
    spreads = PLANNING | {
        replace(FIRST_AIM, typical=aim): log_normal(aim, 0.4),
        replace(CONVICTION, typical=weight): log_normal(weight, 0.8),
    }
    return RiskLearner(
        "pessimism", "Learns the risk, and trusts later choices with weight w", ladders, spreads
    )
