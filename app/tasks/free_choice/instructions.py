"""What participants read before the free-choice task. It must not suggest that either box is better."""

from app.steps import Briefing, Question

RULES = """\
## Open a box, then take a token

On each turn you see two boxes. One holds **two tokens** and the other holds **one**.

1. Open either box.
2. Take one token from it. If it holds two, you pick which.

The token then wins or loses you points. Boxes and tokens change sides from turn to turn: what matters is \
the picture on the token.

Use the **←** and **→** keys, or click.
"""

STEADY_TOKENS = """\
## Learn what the tokens pay

Each token pays about the same every time, give or take a few points. Some win, some lose and some come \
out even. When you open the box with two tokens you will also see what the other one would have paid, but \
**only the token you take counts**.
"""
LOSING_ROUNDS = "\nIn some rounds no token wins, and the best you can do is to lose as little as possible.\n"
ABOUT_TOKENS = {
    "blocks": STEADY_TOKENS,
    "losses": STEADY_TOKENS + LOSING_ROUNDS,
    "paper": """\
## Wins and losses

Each time you take a token it either **wins 10 points** or **loses 10 points**, by chance. Only the token \
you take counts.
""",
}

QUESTIONS = (
    Question(
        "You open the box with two tokens. What happens next?",
        ("I get the points of both", "I pick one, and only that one counts", "The computer picks one for me"),
        answer=1,
        hint="You always take exactly one token, and you pick it yourself.",
    ),
    Question(
        "What should you go by to recognise a token?",
        ("Its picture", "The side it is on", "Nothing: they can't be told apart"),
        answer=0,
        hint="Tokens change sides, but each keeps its picture.",
    ),
)
NEW_ROUND_QUESTION = Question(
    "What happens when a new round begins?",
    ("My points are wiped", "The same tokens come back", "There are new tokens to learn about"),
    answer=2,
    hint="Each round has three new tokens. Your points carry over.",
)


def briefing(
    design: str, blocks: int, trials_per_block: int, starting_points: int, bonus_terms: str
) -> Briefing:
    length = f"There are {trials_per_block} turns."
    if blocks > 1:
        length = f"There are {blocks} rounds of {trials_per_block} turns, and **each round has new tokens**."
    stake = f"You start with {starting_points} points. {bonus_terms} Losses can't reduce your basic pay."
    return Briefing(
        pages=(RULES, f"{ABOUT_TOKENS[design]}\n{length}\n\n{stake}\n"),
        questions=(*QUESTIONS, NEW_ROUND_QUESTION) if blocks > 1 else QUESTIONS,
    )
