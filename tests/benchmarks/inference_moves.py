"""What each of the rarer moves is worth: effective draws a CPU-second with all of them, and without each.

python -m tests.benchmarks.inference_moves CASE PEOPLE [SWEEPS]     (cases as for `default_case`)
"""

import sys
import time
from unittest.mock import patch

import numpy as np

from analysis.inference.convergence import bulk_ess
from analysis.inference.likelihood import Likelihood, stack
from analysis.inference.mcmc import sampler, starts
from analysis.inference.mcmc.adaptation import AdaptiveSampler
from analysis.inference.mcmc.trace import Trace
from analysis.inference.population import Population
from tests.benchmarks.inference_data import default_case

np.seterr(all="ignore")
model, people = default_case(sys.argv[1], int(sys.argv[2]))
rng, likelihood = np.random.default_rng(0), Likelihood(model, stack(people))
start = starts.search(rng, likelihood, Population(model, np.empty((0, len(people)))), lambda _: None)
chains = AdaptiveSampler(rng, likelihood, start)
chains.warm_up(lambda _: None)
for left_out in (None, *sampler.PERIODS):
    trace, started = Trace(*chains.position), time.process_time()
    with patch.dict(sampler.PERIODS):
        sampler.PERIODS.pop(left_out, None)
        for _ in range(int(sys.argv[3]) if sys.argv[3:] else 2000):
            chains.sweep()
            trace.record(*chains.position)
    seconds = time.process_time() - started
    # The very smallest is too noisy to compare.
    group, persons = (
        np.exp(np.log(np.sort(ess)[:3]).mean()) / seconds
        for ess in (bulk_ess(trace.group), bulk_ess(trace.personal).min(axis=0))
    )
    print(
        f"Without {left_out}: the three slowest of the group {group:.1f}, of people {persons:.1f}", flush=True
    )
