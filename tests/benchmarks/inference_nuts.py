"""Each task's default fit against NumPyro's NUTS, both run until they converge.

python -m tests.benchmarks.inference_nuts PEOPLE [CASE …]     (cases as for `default_case`)
"""

import sys

from tests.benchmarks.inference_data import agreement, all_draws, default_case, describe, timed_fit

for name in sys.argv[2:] or ("two-spot", "bart", "predator", "free-choice"):
    case, draws = default_case(name, int(sys.argv[1])), []
    for method in ("mcmc", "nuts"):
        found, seconds = timed_fit(*case, method=method)
        draws.append(all_draws(found))
        print(f"{name}, {method}: {describe(found, seconds)}", flush=True)
    print(f"  {found.diagnostics.divergences} divergences. {agreement(*draws)}", flush=True)
