"""The default fit of the sticky model to 400 people × 269 trials, compilation included.

    python -m tests.benchmarks.inference_exact [BASELINE.npz]

Reports speed and memory. Given the file that `inference_plain` saved on the same machine,
it fits the same people and compares efficiency and posteriors with plain NumPyro.
"""

import resource
import sys
import time

import jax
import numpy as np

from analysis.inference import fit
from analysis.inference.convergence import ess_and_rhat
from analysis.models.asteroids.learning import PUBLISHED, RULES
from tests.benchmarks.inference_data import as_people, study

RULE = RULES[PUBLISHED]


def moments(draws):
    """Means and SDs, each with its Monte Carlo error."""
    mean, sd = draws.mean(axis=(0, 1), dtype=float), draws.std(axis=(0, 1), dtype=float)
    squares = (draws - mean) ** 2
    sd_error = squares.std(axis=(0, 1)) / np.sqrt(ess_and_rhat(squares)[0]) / (2 * sd)
    return {"means": (mean, sd / np.sqrt(ess_and_rhat(draws)[0])), "SDs": (sd, sd_error)}


def report_baseline(result, seconds, plain):
    posterior = result.draws["posterior"]
    coefficients, log_sd, _ = result.population.split(result.sample.group)
    ours = {
        "group": np.dstack([coefficients[..., 0], np.exp(log_sd), posterior["precision"]]),
        "people": np.stack([posterior[name] for name in RULE.parameters], axis=2),
    }
    theirs = {
        "group": np.dstack([plain["mean"][..., 0], plain["spread"][..., 0], plain["precision"]]),
        "people": plain["values"],
    }
    ess = min(ess_and_rhat(draws)[0].min() for draws in theirs.values())
    ratio = (result.diagnostics.min_ess / seconds) / (ess / plain["seconds"])
    print(f"NumPyro: smallest ESS {ess:.0f} in {plain['seconds']:.0f} CPU-s. Wary: {ratio:.0f}× the rate")
    print("Differences in Monte Carlo errors (a root mean square near 1 is agreement):")
    for part in ours:
        wary, numpyro = moments(ours[part]), moments(theirs[part])
        for moment in wary:
            z = (wary[moment][0] - numpyro[moment][0]) / np.hypot(wary[moment][1], numpyro[moment][1])
            print(f"  {z.size} {part} {moment}: RMS {np.sqrt(np.mean(z**2)):.2f}, largest {abs(z).max():.1f}")


if __name__ == "__main__":
    jax.config.update("jax_enable_compilation_cache", False)
    plain = dict(np.load(sys.argv[1])) if sys.argv[1:] else None
    positions = plain["positions"] if plain else study()[1]
    started = time.process_time()
    result = fit(RULE.model, as_people(positions))
    found = result.diagnostics
    seconds = time.process_time() - started
    print(f"{seconds:.0f} CPU-seconds, {found.seconds:.0f} on the clock, {found.sweeps} sweeps")
    print(f"Smallest ESS {found.min_ess:.0f} ({found.slowest}); largest group R-hat {found.max_rhat:.3f}")
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    if plain:
        report_baseline(result, seconds, plain)
