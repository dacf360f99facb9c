"""Whether the default fit converges for every model, size and kind of person, and what it costs.

    python -m tests.benchmarks.inference_range [CASE …]

With no case named it runs them all.
"""

import resource
import sys
import time

from analysis.inference import NotConvergedError, fit
from analysis.models.asteroids.learning import PUBLISHED, RULES
from tests.benchmarks.inference_data import as_people, study, with_odd_people

# Model, people, and the share of them who never move, sit at an edge or jump between two spots.
CASES = {
    **{name: (name, 64, 0) for name in RULES},
    "some-odd": (PUBLISHED, 64, 0.2),
    "all-odd": (PUBLISHED, 12, 1),
    **{str(count): (PUBLISHED, count, 0) for count in (1, 10, 400, 4000)},
}

for case in sys.argv[1:] or CASES:
    name, count, odd = CASES[case]
    people = as_people(with_odd_people(study(count, name)[1], odd))
    started = time.process_time()
    try:
        found = fit(RULES[name].model, people).diagnostics
    except NotConvergedError as error:
        found = error.fit.diagnostics
    print(
        f"{case:20} {count:4} people  {'converged' if found.converged else 'NOT CONVERGED'}  "
        f"{found.sweeps:5} sweeps  {time.process_time() - started:4.0f} CPU-s  ESS {found.min_ess:4.0f}  "
        f"R-hat {found.max_rhat:.3f}  peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB",
        flush=True,
    )
