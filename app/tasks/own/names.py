"""The names of a lab's measures, which head columns beside Wary's own."""

import re

PATTERN = r"(?!predicted_|(participant|visit|trials|chain|draw)$)[a-z][a-z0-9_]{0,39}"
ENDINGS = ("_sd", "_low", "_high", "_median", "_spread", "_effect")  # of what a fit says of a parameter
ADVICE = (
    "Use up to 40 lower-case letters, digits and _, as in learning_rate. Wary needs participant, visit, "
    "trials, chain, draw and predicted_… for itself"
)


def is_name(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(PATTERN, name))


def in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
