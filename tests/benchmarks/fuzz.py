"""Mutates valid input to one of Wary's own parsers, and reports what is neither read nor refused in words.

python tests/benchmarks/fuzz.py tables|formulas|rules|settings [CPU-SECONDS] [SEED]
"""

import random
import re
import resource
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

from app.errors import WaryError

MEMORY = 4 * 2**30  # of address space, which JAX alone takes much of
SLOW = 2  # CPU-seconds for one small case
ODD = ["\0", "\r", "\n", "\t", "\xa0", "\ufeff", "é", "İ", "ß", "²", "٣", "１", "−", "“", "\\", "\U0001f600"]
NUMBERS = ["0", "1", "-1", "2.5", "1,250", "1.250", "1e400", "1e19", "nan", "inf", "-0", "9" * 30, "9" * 5000]


def mutated(rng, seeds, words):
    """A seed after a few edits to its words, signs and lines."""
    pattern = rng.choice([r"\w+|\W", r"\w+|\W", r"[^\n]*\n|[^\n]+"])
    parts = re.findall(pattern, rng.choice(seeds))
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 8])):
        start = rng.randrange(len(parts) + 1)
        end = start + rng.choice([0, 1, 1, 1, 2, 5])
        other = re.findall(pattern, rng.choice(seeds))
        parts[start:end] = rng.choice(
            [
                [],
                [rng.choice(words)],
                [rng.choice(words)],
                [rng.choice(ODD + NUMBERS)],
                parts[start:end] * rng.choice([2, 2, 3, 40, 300]),
                other[(first := rng.randrange(len(other))) : first + rng.randint(1, 4)],
            ]
        )
    return "".join(parts)[:100_000]


def rules():
    from app.rules import Condition
    from app.steps import Fact

    declared = {"age": Fact(low=18, high=65), "phq9.total": Fact(low=0, high=27, whole=True)}
    declared["group"] = Fact(options=("patient", "control"))
    seeds = [
        'phq9.total >= 10 and group == "patient"',
        "not (18 <= age <= 30 or age is not blank)",
        "group not in ['patient', \"control\"] or phq9.total in [1, 2, age]",
        "(age ≥ 20.5 AND NOT phq9.total <> age) or group is blank",
    ]
    words = [*"()[],.\"'=<>!&|-+ ", " and ", " or ", " not ", " in ", " is ", "blank", *declared]
    people = [{}, dict.fromkeys(declared), {"age": 20, "phq9.total": 10, "group": "patient"}]

    def run(text, rng):
        try:
            condition = Condition(text)
        except ValueError as error:
            raise WaryError(str(error)) from None
        truths = [condition.tree.truth(facts) for facts in people]
        try:
            opposite = Condition(f"not ({text})")
        except ValueError as error:
            assert "at most" in str(error)
        else:
            assert [opposite.tree.truth(one) for one in people] == [t if t is None else not t for t in truths]
        condition.check(declared, "study.toml")
        assert condition.names <= set(declared)

    return seeds, words, run


def formulas():
    import pandas as pd

    from analysis.symptoms.formulas import columns_of, own_regressions

    people = pd.DataFrame({name: [1.0, 2, 3, 5] for name in ("w", "age", "ius12", "sleep_hours")})
    people["sex"] = pd.Categorical(list("mfmf"))
    seeds = [
        "w ~ ius12 * C(sex) + age",
        "w + log(age) ~ sqrt(ius12):sex + `sleep hours` - age",
        "square(w) ~ 1 + (age + ius12) * log(`Sleep Hours`)",
        "w ~ (age + sex):(ius12 + sleep_hours)",
    ]
    words = [*"~+-*:()`.,'\"^/|%{}[]=@#$! ", "C(", "log(", "I(", "**", " in ", "lambda", "None", *people]

    def run(text, rng):
        if columns_of(text) <= set(people):
            _, regressions = own_regressions({"title": text}, people, ["age"])
            assert regressions and all(one.outcome for one in regressions)

    return seeds, words, run


def settings():
    from app.questionnaires import custom
    from app.study.loading import load_protocol
    from app.study.scaffold import write_study

    folder = Path(tempfile.mkdtemp()) / "study"
    write_study(folder, example="clinical")
    own = next((folder / custom.FOLDER).iterdir())
    files = {path: re.sub(r"(?m)^#.*\n", "", path.read_text()) for path in (folder / "study.toml", own)}
    words = [*"[]{}.,=\"'#", "[]", "{}", "true", '""', "1979-05-27", "07:32:00", "0xff", '"Night"', "a.b"]

    def run(text, rng):
        changed = own if "[[items]]" in text else folder / "study.toml"
        for path, original in files.items():
            path.write_text(text if path == changed else original)
        try:
            load_protocol(folder)
        except WaryError as error:
            assert not re.search(r"function-|\(\), str\]|constrained-|instance of|validation", str(error))
            raise

    return list(files.values()), words, run


def tables():
    from analysis.fitting import load_visits
    from analysis.fitting.people import read_people, to_frame
    from analysis.fitting.trials import groups_of
    from app.questionnaires.outside import score_file
    from app.tabular import read_table

    def people(path):
        table = read_people(path, {})
        return to_frame(table, table.columns, ["1", "2"])

    def fit(task, **options):
        def read(path, **choices):
            groups_of(visits := load_visits(path, task, **options, **choices))
            for trials in visits.values():
                assert len(trials.frame) and not set(trials.frame.participant) & set(trials.excluded)
                trials.family.describe(trials.frame)

        return read

    samples = "".join(f"a,{n // 8},{n * 97 % 600},20,-999,game,1\n" for n in range(32))
    items = ",".join(f"OCIR{n}" for n in range(1, 19))
    bart = fit("bart", max_pumps=32)
    readers = {
        "participant,trial,pumps,burst,session\na,1,3,0,1\na,2,5,1,1\nb,1,0,0,1\nb,1,4,0,1\n"
        "Total,,8,1,\n": bart,
        "participant,visit,group,practice,pumps,burst\na,pre,None,1,3,0\na,pre,None,0,5,1\nb,pre,SSRI,0,2,0\n"
        "a,week 4,none,0,4,0\nb,week 4,ssri,,1,1\n": bart,
        'Title\n\nsubjID;block;trial;pumps;cash\n"a";x;1;3;0,5\n"a";y;1;2;0\n': fit("bart", burst_risk=0.1),
        "nPumps,popped,prac.thisN,trials.thisN,participant\n,,,,a\n2,True,0,,a\n"
        "3,False,,0,a\n4,True,,1,a\n": bart,
        "onset\ttrial_type\n0\tpumps_demean\n1\texplode_demean\n2\tcontrol_pumps\n3\tpumps\n4\tcash\n": bart,
        "onset\ttrial_number\taction\n0\t1\tACCEPT\n1\t1\tCASHOUT\n2\t2\tACCEPT\n3\t2\tEXPLODE\n": bart,
        "participant,visit,trial,position,top_safe,bottom_safe\n"
        "a,1,1,0.1,1,0\na,1,2,0.9,0,1\na,2,1,.2,1,1\na,2,2,.7,0,1\n": fit("asteroids"),
        f"subjectID,trial,player_y,hole1_y,hole2_y,trial_type,health\n{samples}": fit("asteroids"),
        "participant,block,trial,arm,reward,reward_a\na,1,1,a,1,1\na,1,2,fixed,0,\n": fit("free-choice"),
        "participant,trial,risk,tokens,go,caught\na,1,0.1,0,1,0\na,1,0.1,1,0,0\na,2,0.2,0,1,1\n": fit(
            "predator"
        ),
        f"participant,{items}\na{',1' * 18}\nb{',4,0' * 9}\n": score_file,
        "subject,lsas_fear_2,lsas_avoidance_2,eat_1,ius12_1\na,1,2,6,5\nb,,0,1,NA\n": score_file,
        "participant;visit;income;drug;share\na;1;£1 250;None;12%\na;2;950;SSRI;7,5%\nb;1;;SSRI;3%\n": people,
    }
    words = [
        *",;\t|\"' .",
        "\r\n",
        ",,,",
        "NA",
        "None",
        "Total",
        "visit",
        "trial",
        "block",
        "group",
        "-99",
        "{",
    ]
    folder = Path(tempfile.mkdtemp())

    def cells(text):
        try:
            table = read_table(text.encode(), optional=["trial", "trial_type"])
        except WaryError:
            return None
        for name in table.columns[:8]:
            with suppress(WaryError):
                table.numbers(name, missing=True)
        return table.rows.tolist(), [[cell.strip() for cell in row] for row in table.frame.to_numpy()]

    def run(text, rng):
        if rng.random() < 0.8:  # Many blank lines send a file another way through the reader.
            found = cells(text)
            assert found == cells(text + "\n" * (2 * len(text) + 99))
            if found is None:
                raise WaryError("refused")
            return
        words = set(re.findall(r"\w+", text))
        seed = max(readers, key=lambda one: len(words & (own := set(re.findall(r"\w+", one)))) / len(own))
        (folder / "a.csv").write_bytes(text.encode(rng.choice(["utf-8"] * 9 + ["utf-16"])))
        (folder / "b.csv").write_text(rng.choice([seed, seed.replace("a,", "c,"), "", *readers]))
        read, choices = readers[seed], {}
        if read not in (people, score_file) and rng.random() < 0.5:
            choices = {"repeats": rng.choice(["first", "last", "longest"]), "skip_faulty": rng.random() < 0.5}
        read(folder if rng.random() < 0.25 else folder / "a.csv", **choices)

    return list(readers), words, run


def main(target, seconds=600, seed=0):
    seeds, words, run = {one.__name__: one for one in (tables, formulas, rules, settings)}[target]()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    warnings.simplefilter("error", RuntimeWarning)
    rng, outcomes, faults = random.Random(int(seed)), Counter(), set()
    end = time.process_time() + float(seconds)
    while time.process_time() < end:
        text, started, fault = mutated(rng, seeds, words), time.process_time(), None
        try:
            run(text, rng)
            outcomes["read"] += 1
        except WaryError as error:
            outcomes["refused"] += 1
            fault = "An endless message" if max(map(len, str(error).splitlines())) > 5000 else None
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            fault = f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
        fault = fault or ("Slow" if time.process_time() - started > SLOW else None)
        outcomes["faults"] += bool(fault)
        if fault and fault not in faults:
            faults.add(fault)
            short = re.sub(r"(.{1,200}?)\1{9,}", lambda run: f"{run[1]}…", repr(text)[:20_000])
            print(f"{fault}: {short:.900}", flush=True)
    print(f"{target}: {dict(outcomes)} in {time.process_time():.0f} CPU-seconds")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
