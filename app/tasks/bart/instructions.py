"""What participants read before the BART."""

from app.steps import Briefing, Question
from app.tasks.bart.designs import PAPER_TOP_POT

RULES = """\
## Pump or bank

You will get {balloons} balloons, one at a time. The number on a balloon is how many points it holds.

- **Pump** to add points. A pump can burst the balloon, and then its points are lost.
- **Bank** to add the balloon's points to your total and move on to the next one.

Points that you have banked are never lost.

Press **Space** to pump and **Enter** to bank, or use the buttons. Each pump takes its own press.
"""

ABOUT_BALLOONS = {
    "paper": f"""\
## Two kinds of balloon

Balloons are **orange with stripes** or **blue with dots**. Balloons of one kind burst at about the same \
size, and the two kinds differ. You will find out their sizes as you play.

A balloon starts with 1 point and each pump adds 1. If it reaches {PAPER_TOP_POT} it is banked for you.
""",
    "probe": """\
## The odds are on the screen

Each balloon starts with some points and allows **one or two pumps**. For each pump you will see how many \
points it adds and its chance of bursting the balloon. These chances are true: a 30% pump bursts 30 \
balloons in 100.

You can bank before either pump, so **the first pump never commits you to the second**. After the last \
pump, a balloon that is still whole is banked for you.
""",
    "classic": """\
## Every balloon is different

A balloon starts empty and each pump adds 1 point. Some burst on the very first pump, and some grow until \
they fill the picture. You can't tell them apart by looking, and one balloon says nothing about the next.
""",
}

BURST_QUESTION = Question(
    "A balloon bursts. What do you lose?",
    ("All my points so far", "Only the points on that balloon", "Nothing"),
    answer=1,
    hint="A burst loses the points on that balloon. Banked points are safe.",
)
BANK_QUESTION = Question(
    "What does banking do?",
    ("It adds the balloon's points to my total", "It makes the balloon stronger", "It ends the game"),
    answer=0,
    hint="Banking keeps the balloon's points and brings the next balloon.",
)
DESIGN_QUESTIONS = {
    "paper": Question(
        "What does a balloon's colour and pattern tell you?",
        ("Nothing", "How many points a pump adds", "Roughly how big it can get"),
        answer=2,
        hint="Balloons of one kind burst at about the same size.",
    ),
    "probe": Question(
        "A balloon allows two pumps, and it survives your first. What now?",
        ("I must pump again", "I must bank", "I choose whether to pump again or bank"),
        answer=2,
        hint="You can bank before either pump.",
    ),
    "classic": Question(
        "When can a balloon burst?",
        ("Only when it fills the picture", "At the same size as the last one", "On any pump"),
        answer=2,
        hint="Every balloon is different, and any pump can burst it.",
    ),
}


def briefing(design: str, balloons: int, bonus_terms: str) -> Briefing:
    return Briefing(
        pages=(RULES.format(balloons=balloons), f"{ABOUT_BALLOONS[design]}\n{bonus_terms}\n"),
        questions=(BURST_QUESTION, BANK_QUESTION, DESIGN_QUESTIONS[design]),
    )
