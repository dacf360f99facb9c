"""What participants are told. As in the published study, it says nothing of the schedule."""

from app.steps import Briefing, Question

FLYING = """\
## Fly through the asteroid belts

You are the pilot of a small spaceship. Steer with the **↑** and **↓** arrow keys. The ship speeds up
while you hold a key and drifts on when you let go, so tap the opposite key to brake.

Every few seconds a belt of asteroids sweeps across the screen. Each belt has a gap **near the top**,
**near the bottom**, or both. Fly through a gap to stay unharmed.

The belts are fast. Once you see one there is only time for a small correction, so
**wait where you expect a gap**.
"""

SCORING = """\
## Keep your ship in one piece

- Each asteroid that hits you takes **10%** of your ship's integrity. The ship slowly repairs itself.
- Your score rises for as long as the ship survives.
- At 0% the ship is lost and **your score goes back to zero**. You carry on with a new ship.
{bonus}
The flight takes {duration}, however well you do. It pauses if you leave this tab.
First comes a short practice.
"""

BONUS = "- The higher your best score, the larger your **bonus payment**.\n"

DODGING = """\
## Now dodge

In this round there are no belts and no gaps to find. Small groups of very fast asteroids come **straight
at your ship**, wherever it is.

As soon as you see them, get out of the way with the **↑** and **↓** arrow keys. Leave yourself room to move.

You start with a new ship. The round takes {duration}, after a short practice.
"""

QUESTIONS = (
    Question(
        "Where can the gaps in a belt be?",
        ("Always in the middle", "Near the top, near the bottom, or both", "Wherever my ship is"),
        answer=1,
        hint="Each belt has a gap near the top, near the bottom, or both.",
    ),
    Question(
        "What is the best way to get through a belt?",
        (
            "Wait where I expect a gap, before the belt appears",
            "Wait in the middle until I can see the gap",
            "Shoot the asteroids",
        ),
        answer=0,
        hint="Belts are too fast to cross the screen for. Be near a gap before the belt appears.",
    ),
    Question(
        "What happens if your ship's integrity falls to 0%?",
        ("The study ends early", "Nothing", "My score goes back to zero and I carry on with a new ship"),
        answer=2,
        hint="You lose your score and carry on with a new ship. The flight gets no shorter or longer.",
    ),
)


def _duration(minutes: float) -> str:
    return "about a minute" if minutes < 1.5 else f"about {round(minutes)} minutes"


def game(minutes: float, pays_bonus: bool) -> Briefing:
    scoring = SCORING.format(bonus=BONUS if pays_bonus else "", duration=_duration(minutes))
    return Briefing((FLYING, scoring), QUESTIONS)


def control(minutes: float) -> Briefing:
    return Briefing((DODGING.format(duration=_duration(minutes)),))
