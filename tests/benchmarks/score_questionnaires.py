"""How long scoring takes with scattered blanks, and how well the factors are predicted.

python -m tests.benchmarks.score_questionnaires [PEOPLE]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from app.questionnaires import factors
from app.questionnaires.instruments import FACTORS, INSTRUMENTS
from app.questionnaires.outside import score_file
from app.tabular.safe_csv import write_frame
from tests.reference import REFERENCE

BLANK_SHARE = 0.05
LOOPED = 2000


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def one_at_a_time(items, keyed):
    known = factors.moments()
    places = np.array([known.index[name] for name in items])
    for row in keyed:
        seen = places[~np.isnan(row)]
        np.linalg.solve(known.covariance[np.ix_(seen, seen)], known.covariance[seen, -3:])


def speed(people, folder):
    rng = np.random.default_rng(0)
    raw = {
        column: np.where(rng.random(people) < BLANK_SHARE, np.nan, rng.choice(instrument.codes, people))
        for instrument in INSTRUMENTS.values()
        for key in instrument.keys(instrument.items)
        for column in key.columns
    }
    frame = pd.DataFrame(raw).astype("Int8")
    frame.to_csv(folder / "answers.csv", index_label="participant")
    whole = timed(lambda: write_frame(folder / "scores.csv", score_file(folder / "answers.csv").scores))
    print(f"{people:,} people × {len(raw)} answers, {BLANK_SHARE:.0%} blank, CSV to CSV: {whole:.2f} CPU-s")

    keyed = factors.keyed_items(pd.DataFrame(raw))
    items = factors.source_items(keyed)
    answers = keyed[items].to_numpy()
    batched = timed(lambda: factors.predict(items, answers))
    looped = timed(lambda: one_at_a_time(items, answers[:LOOPED])) * people / min(people, LOOPED)
    print(f"Factors alone: {batched:.2f} CPU-s, {looped / batched:.0f} times as fast as a solve a person")


def accuracy(path):
    people = pd.read_csv(path)
    for label, answers in (("63 items", people), ("no STAI", people.filter(regex="^(?!stai)"))):
        scores, truth = score_file(answers, keyed=True).scores[list(FACTORS)], people[list(FACTORS)]
        r2 = 1 - ((scores - truth) ** 2).mean() / truth.var(ddof=0)
        print(f"R² on {len(people)} other people, {label}: {r2.round(3).to_dict()}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        speed(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000, Path(scratch))
    if (held_out := REFERENCE / "questionnaires" / "transdiagnostic_people.csv").exists():
        accuracy(held_out)
