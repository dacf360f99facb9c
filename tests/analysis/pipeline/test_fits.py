import pickle
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis.models
from analysis import inference
from analysis.inference.covariates import CONTRAST, encode
from analysis.pipeline import scheduling
from analysis.pipeline.background import Background
from analysis.pipeline.dataset import Dataset
from analysis.pipeline.fits import Fitter, leaders
from analysis.pipeline.reading import from_export
from analysis.pipeline.run import run_pipeline
from analysis.pipeline.settings import Settings
from analysis.progress import silent
from analysis.report.build import write_report
from analysis.report.summary import summarise


@pytest.fixture
def export(tmp_path, write_export):
    return write_export(tmp_path / "export", n=20)


def run(export, method="variational", seed=0, stop_at=None, **settings):
    """The results, and the models that had to be fitted."""
    fitted = []

    def announce(label):
        if label.startswith("Fitting"):
            fitted.append(label.split(": ")[1])
            if len(fitted) == stop_at:
                raise KeyboardInterrupt
        return lambda stage, fraction: None

    chosen = Settings(**{"refit": "none"} | settings)
    return run_pipeline(
        from_export(export, chosen), chosen, export.parent / "fits", method, seed, announce
    ), fitted


def test_an_interrupted_run_resumes_and_a_finished_one_fits_nothing(export):
    with pytest.raises(KeyboardInterrupt):
        run(export, stop_at=3)
    first, fitted = run(export)
    assert fitted == ["lurching, variational"]
    again, fitted = run(export, regressions={"New": "aim ~ age"})
    assert fitted == []
    pd.testing.assert_frame_equal(again.effects("main"), first.effects("main"))


def test_a_new_seed_or_a_damaged_folder_is_fitted_again(export):
    run(export, compare="none")
    assert run(export, seed=1, compare="none")[1] == ["steady, variational"]
    (export.parent / "fits/darts/steady.variational/accuracy.npz").write_bytes(b"PK")
    assert run(export, seed=1, compare="none")[1] == ["steady, variational"]


def test_changed_data_leave_no_earlier_fit_behind(export):
    run(export)
    for path in (export / "data").iterdir():
        pd.read_csv(path).query("participant != 'p17'").to_csv(path, index=False)
    run(export, compare="none")
    assert [path.name for path in (export.parent / "fits/darts").iterdir()] == ["steady.variational"]
    assert not any(b"p17," in path.read_bytes() for path in (export.parent / "fits").rglob("*.csv"))


def test_by_default_the_leader_and_the_chosen_model_are_refitted_by_mcmc(export, monkeypatch):
    results, fitted = run(export, "mcmc", models={"darts": "swaying"})
    assert fitted[3:] == ["swaying, mcmc", "steady, mcmc"]
    assert [len(table) for table in results.fitted[0].comparisons.values()] == [3, 2]
    assert (results.fitted[0].result.model, results.fitted[0].result.diagnostics["method"]) == (
        "swaying",
        "mcmc",
    )
    write_report(results, export.parent)
    assert "refitted by MCMC: swaying and steady" in (export.parent / "report.html").read_text(
        encoding="utf-8"
    )
    assert (export.parent / "figures/darts_chains.svg").exists()

    monkeypatch.delattr("analysis.inference.mcmc.starts.search")  # A refit carries on from the saved chains.
    fitter = Fitter(results.fitted[0].task, export.parent / "fits/darts", "mcmc", 0, silent)
    ages = results.people.loc[results.fitted[0].result.parameters.index, ["age"]]
    assert fitter.refit("age", ages)[0].ess.min() >= 200


def test_a_noisy_score_keeps_a_model_among_the_leaders():
    table = pd.DataFrame(
        {"model": list("abc"), "waic_difference": [0, 50, 900], "waic_difference_se": [0, 5, 800]}
    )
    assert leaders(table) == ["a", "c"]


def test_a_fit_that_did_not_converge_gives_no_estimates(export, monkeypatch):
    fit = inference.fit
    monkeypatch.setattr(
        inference, "fit", lambda *given, **options: fit(*given, **options, target_ess=1500, max_sweeps=250)
    )
    results, _ = run(export, "mcmc", compare="none")
    assert set(results.coefficients.outcome) == {"darts_best"}
    assert any("did not converge" in line for line in summarise(results).left_out)


def test_flags_exclude_only_when_asked(export):
    assert "p3" in run(export, compare="none")[0].fitted[0].result.parameters.index
    results, _ = run(export, compare="none", exclude_flags=["attention"])
    assert "p3" not in results.people.index
    assert "p3" not in results.fitted[0].result.parameters.index


def with_darts(work, announce):
    """In the other process, which has not heard of the task."""
    analysis.models.__path__.append(str(Path(__file__).parent / "extra_tasks"))
    pickle.loads(work)(announce)


def test_tasks_fitted_side_by_side_give_the_same_results_and_log(tmp_path, write_export, monkeypatch):
    started = []

    def background(work):
        started.append(work)
        return Background(partial(with_darts, pickle.dumps(work)))

    def results(name, cores):
        monkeypatch.setattr(scheduling, "CORES", cores)
        export = write_export(tmp_path / name / "export", n=20, steps=("first", "second"))
        return run(export, "mcmc", compare="none")

    monkeypatch.setattr(scheduling, "Background", background)
    alone, log = results("alone", 1)
    assert not started
    fitted_here, fit = [], inference.fit
    monkeypatch.setattr(
        inference, "fit", lambda *given, **options: fitted_here.append(1) or fit(*given, **options)
    )
    together, same_log = results("together", 2)
    assert len(started) == len(fitted_here) == 1
    assert same_log == log == ["steady, mcmc"] * 2
    pd.testing.assert_frame_equal(together.people, alone.people)
    assert results("together", 2)[1] == []
    assert len(started) == 1


def test_a_process_that_dies_is_not_waited_for():
    with Background(sys.exit) as background:
        assert not background.follow(silent)


def test_files_of_one_name_each_get_a_hash(tmp_path):
    files = [tmp_path / "a/trials.csv", tmp_path / "b/trials.csv", tmp_path / "people.csv"]
    for path in files:
        path.parent.mkdir(exist_ok=True)
        path.write_text(str(path))
    hashes = Dataset("", pd.DataFrame(), [], files).hashes()
    assert list(hashes) == ["a/trials.csv", "b/trials.csv", "people.csv"]
    assert len(set(hashes.values())) == 3


def test_a_rare_category_enters_a_refit_as_a_contrast(tmp_path, write_export, monkeypatch):
    def with_rare(people):
        return people.assign(sex=[*people.sex[:-6], None, *["other"] * 5])

    export = write_export(tmp_path / "export", n=40, change=with_rare)
    seen, refit = [], Fitter.refit
    monkeypatch.setattr(Fitter, "refit", lambda *given: seen.append(given[2]) or refit(*given))
    results, _ = run(export, compare="none", refit="all")
    rare = seen[0].filter(like="sex[other")
    assert rare.nunique().item() == 3  # The person who gave none is at the average.
    assert np.ptp(encode(rare, list(rare.index)).terms) == pytest.approx(CONTRAST)
    assert results.effects("main").hierarchical_mean.notna().any()
