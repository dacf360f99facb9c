"""All that fits a model, on the exports and studies that the other rows have left."""

import shutil

from analysis import fitting, recovery

TASKS = ("asteroids", "bart", "free-choice")
QUICK = "--method variational"
COMMANDS = (
    *(f"fit export --task {task} {QUICK} --out fits/quick/{task}" for task in TASKS),
    f"analyze export {QUICK} --out fits/quick/results",
    f"fit visits-export --task bart {QUICK} --out fits/quick/retest",
    f"analyze visits-export --models visits/models {QUICK} --out fits/quick/visits",
    *(f"fit export --task {task} --out fits/mcmc/{task}" for task in TASKS),
    "analyze export --out fits/mcmc/results",
)
ANY_SIZE = (
    f"recover --task asteroids {QUICK} --out fits/recovery",
    f"power --effect 0.2 --task bart --design probe {QUICK} --out fits/power",
)
RIVALS = ["leaky-beta-sticky", "leaky-beta-habits"]
COVERED = {"GET console.data.report", *(line.split()[0] for line in COMMANDS + ANY_SIZE)}


def time_size(meter):
    shutil.rmtree(meter.folder / "fits", ignore_errors=True)
    for line in COMMANDS:
        meter.wary(line)
    if meter.wanted("console"):
        console = meter.console("study", ", a quick look")
        meter.names["job"] = console.job("analyses", method="quick")
        console.get("analyses/{job}/report")
        console.researcher.post(f"analyses/{meter.names['job']}/discard")
    if meter.wanted("Python"):
        trials, _ = recovery.simulate("asteroids", participants=int(meter.size))
        result = meter.call("`fit`, variational", fitting.fit, trials, "asteroids", method="variational")
        meter.call("`save`", result.save, meter.folder / "fits/saved")
        meter.call("`load_result`", fitting.load_result, meter.folder / "fits/saved")
        label = "`compare`, two models, variational"
        meter.call(label, fitting.compare, trials, "asteroids", RIVALS, method="variational")


def time_any_size(meter):
    shutil.rmtree(meter.folder / "fits", ignore_errors=True)
    for line in ANY_SIZE:
        meter.wary(line)
    if meter.wanted("Python"):
        small = {"design": "120", "participants": 16, "method": "variational"}
        meter.call("`recover_parameters`, 16 people", recovery.recover_parameters, "asteroids", **small)
        label = "`recover_models`, two models, one study of 16 each"
        meter.call(label, recovery.recover_models, "asteroids", RIVALS, studies=1, **small)
