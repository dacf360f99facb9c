"""Whether the default fit converges for every model, size and kind of person, and what it costs.

    python -m tests.benchmarks.inference_range [CASE …]

With no case named it runs them all.
"""

import resource
import sys

from analysis.models.asteroids.learning import DEFAULT, PUBLISHED, RULES
from tests.benchmarks.inference_data import (
    as_people,
    default_case,
    describe,
    study,
    timed_fit,
    with_odd_people,
)

# Model, people, and the share of them who never move, sit at an edge or jump between two spots.
CASES = {
    **{name: (name, 64, 0) for name in RULES if name != DEFAULT},
    "some-odd": (PUBLISHED, 64, 0.2),
    "all-odd": (PUBLISHED, 12, 1),
    **{str(count): (PUBLISHED, count, 0) for count in (1, 10, 400, 4000)},
}

for case in sys.argv[1:] or [*CASES, "habits"]:
    if case == "habits":
        model, people = default_case("two-spot", 400)
    else:
        name, count, odd = CASES[case]
        model, people = RULES[name].model, as_people(with_odd_people(study(count, name)[1], odd))
    fitted = describe(*timed_fit(model, people))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{case}, {len(people)} people: {fitted}, peak {memory:.2f} GB", flush=True)
