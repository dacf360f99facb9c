"""The sticky model in NumPyro as it is usually written: non-centred, float32, NUTS, 2 × (500 + 500).

    python -m tests.benchmarks.inference_plain BASELINE.npz [PEOPLE]

It is slow, so it saves its draws and CPU time for `inference_exact` to compare against.
"""

import os
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS

from tests.benchmarks.inference_data import schedule, study


def sticky(position, outcomes):
    count = position.shape[1]
    mean = numpyro.sample("mean", dist.Normal(0, 1.5).expand([6, 1]))
    spread = numpyro.sample("spread", dist.HalfNormal(1).expand([6, 1]))
    offset = numpyro.sample("offset", dist.Normal().expand([6, count]))
    values = numpyro.deterministic("values", jax.nn.sigmoid(mean + spread * offset))
    free = numpyro.sample("free_precision", dist.Normal(np.log(8 / 992), 1.5))
    precision = numpyro.deterministic("precision", 1000 * jax.nn.sigmoid(free))
    decay, tau_safe, tau_danger, omega, temperature, stickiness = values

    def step(state, trial):
        a, b, last = state
        where, outcome = trial
        safety = a / (a + b)
        worth = jnp.where(last, safety**stickiness, safety)
        chosen = jnp.stack([where > 0.5, where <= 0.5])
        weight = jnp.where(chosen, 1, omega)
        a = (1 - decay) * a + outcome[:, None] * tau_safe * weight
        b = (1 - decay) * b + (1 - outcome[:, None]) * tau_danger * weight
        return (a, b, chosen), jax.nn.sigmoid((worth[0] - worth[1]) / temperature)

    start = jnp.ones((2, count)), jnp.ones((2, count)), jnp.zeros((2, count), bool)
    expected = jnp.clip(jax.lax.scan(step, start, (position, outcomes))[1], 1e-4, 1 - 1e-4)
    numpyro.sample("position", dist.Beta(expected * precision, (1 - expected) * precision), obs=position)


if __name__ == "__main__":
    # Importing Wary's simulator changed these settings, and the baseline is to be JAX as it comes.
    del os.environ["XLA_FLAGS"]
    jax.config.update("jax_cpu_enable_async_dispatch", True)
    jax.config.update("jax_enable_compilation_cache", False)
    positions = study(*map(int, sys.argv[2:]))[1]
    started = time.process_time()
    mcmc = MCMC(NUTS(sticky), num_warmup=500, num_samples=500, num_chains=2, chain_method="sequential")
    mcmc.run(jax.random.key(0), jnp.asarray(positions.T.clip(1e-4, 1 - 1e-4)), jnp.asarray(schedule().T))
    draws = jax.device_get(mcmc.get_samples(group_by_chain=True))
    np.savez(sys.argv[1], seconds=time.process_time() - started, positions=positions, **draws)
