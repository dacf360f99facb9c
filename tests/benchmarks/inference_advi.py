"""The published method, PyMC's ADVI, timed for a few hundred of its 40,000 steps.

`inference_variational` runs this file with the Python of an environment that has PyMC.
"""

import json
import os
import sys

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt

TIMED_STEPS = 200


def cpu_seconds():
    """This process and the C compilers that it has run."""
    return sum(os.times()[:4])


def sticky(position, outcomes):
    count = position.shape[1]
    mean, spread = pm.Normal("mean", 0, 1.5, shape=(6, 1)), pm.HalfNormal("spread", 1, shape=(6, 1))
    values = pt.sigmoid(mean + spread * pm.Normal("offset", shape=(6, count)))
    precision = 1000 * pt.sigmoid(pm.Normal("free_precision", np.log(8 / 992), 1.5))
    decay, tau_safe, tau_danger, omega, temperature, stickiness = (values[row] for row in range(6))
    chosen = np.stack([position > 0.5, position <= 0.5], axis=1)
    weight = pt.switch(chosen, 1, omega)
    evidence = [outcomes[..., None] * tau_safe * weight, (1 - outcomes[..., None]) * tau_danger * weight]
    a, b = pytensor.scan(
        lambda safe, danger, a, b, kept: (kept * a + safe, kept * b + danger),
        sequences=evidence,
        outputs_info=[pt.ones((2, count)), pt.ones((2, count))],
        non_sequences=[1 - decay],
        return_updates=False,
    )
    safety = (a / (a + b))[:-1]
    worth = pt.switch(chosen[:-1], safety**stickiness, safety)
    expected = pt.clip(pt.sigmoid((worth[:, 0] - worth[:, 1]) / temperature), 1e-4, 1 - 1e-4)
    pm.Beta("position", expected * precision, (1 - expected) * precision, observed=position[1:])


if __name__ == "__main__":
    study = np.load(sys.argv[1])
    clock = []
    with pm.Model():
        sticky(study["positions"].T.clip(1e-4, 1 - 1e-4), study["outcomes"].T)
        pm.fit(TIMED_STEPS + 1, progressbar=False, callbacks=[lambda *_: clock.append(cpu_seconds())])
    print(json.dumps({"version": pm.__version__, "step": (clock[-1] - clock[0]) / TIMED_STEPS}))
