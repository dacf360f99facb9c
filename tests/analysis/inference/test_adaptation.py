"""Which moves warm-up chooses."""

from unittest.mock import patch

import numpy as np

from analysis.inference.likelihood import Likelihood, stack
from analysis.inference.mcmc import restricted_hmc, starts
from analysis.inference.mcmc.adaptation import AdaptiveSampler
from analysis.inference.mcmc.trace import Trace
from analysis.inference.population import Population
from tests.analysis.inference.toys import RIDGE, people_of


def test_a_small_study_follows_ridges_only_once_someone_has_lagged():
    rng, likelihood = np.random.default_rng(0), Likelihood(RIDGE, stack(people_of([[0.5]] * 8)))
    start = starts.search(rng, likelihood, Population(RIDGE, np.empty((0, 8))), lambda _: None)
    chains = AdaptiveSampler(rng, likelihood, start)
    with patch.object(restricted_hmc, "step", wraps=restricted_hmc.step) as step:
        chains.warm_up(lambda _: None)
        trace = Trace(*chains.position)
        for _ in range(100):
            chains.sweep()
            trace.record(*chains.position)
        assert chains.focus
        assert not step.called
        chains.retune(trace, laggard=True, stuck=False)
        assert step.called
