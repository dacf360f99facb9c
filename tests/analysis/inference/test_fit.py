from dataclasses import asdict, replace

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from arviz_stats import summary

from analysis.inference import Model, NotConvergedError, Parameter, fit
from analysis.inference.mcmc.sampler import Sampler
from app.errors import WaryError
from tests.analysis.inference.toys import NORMAL, noisy, people_of

PEOPLE = noisy(np.linspace(-2, 2, 12))


@pytest.fixture(scope="module")
def result():
    return fit(NORMAL, PEOPLE)


def test_the_default_fit_converges_and_says_so(result):
    found = result.diagnostics
    assert found.converged and found.min_ess >= 400 and found.max_group_rhat <= 1.01
    assert pd.Series(asdict(found)).to_json()


def test_measures_and_latents_are_summarised(result):
    people = result.people
    assert list(people.index) == list(PEOPLE)
    assert ((people.level_low < people.level) & (people.level < people.level_high)).all()
    assert people.doubled.to_numpy() == pytest.approx(2 * people.level, abs=0.1)
    assert result.latents["error"][3] == pytest.approx(PEOPLE["p3"]["y"] - people.doubled["p3"] / 2, abs=1e-4)


def test_arviz_reads_the_saved_draws(result, tmp_path):
    result.draws.to_netcdf(tmp_path / "draws.nc", engine="h5netcdf")
    with xr.open_datatree(tmp_path / "draws.nc") as draws:
        table = summary(draws, round_to="none")
    assert table["mean"]["level[p3]"] == pytest.approx(result.people.level["p3"], abs=1e-4)
    checks = result.person_checks.set_index(["measure", "participant"]).loc["level", "p3"]
    for ours, name in ((checks, "level[p3]"), (result.group.iloc[1], "level_spread")):
        theirs = table.loc[name]
        assert list(ours[["ess", "rhat", "mcse"]]) == pytest.approx(
            list(theirs[["ess_bulk", "r_hat", "mcse_mean"]]), rel=0.05
        )


def test_the_seed_decides_the_result_and_progress_only_rises(result):
    calls = []
    assert fit(NORMAL, PEOPLE, progress=lambda *call: calls.append(call)).people.equals(result.people)
    assert not fit(NORMAL, PEOPLE, seed=1).people.equals(result.people)
    stages = pd.DataFrame(calls, columns=["stage", "fraction"]).groupby("stage", sort=False).fraction
    assert list(stages.groups) == ["Approximating", "Warming up", "Sampling"]
    assert stages.is_monotonic_increasing.all() and calls[-1] == ("Sampling", 1)


def test_a_fit_that_reaches_its_cap_is_refused():
    with pytest.raises(NotConvergedError, match=r"did not converge\. After \d+ sweeps") as refusal:
        fit(NORMAL, PEOPLE, target_ess=1500, max_sweeps=250)
    assert not refusal.value.fit.diagnostics.converged


def test_unobserved_values_and_padding_change_nothing():
    ragged = PEOPLE | {"p0": {"y": np.array([1.0, 2]), "observed": np.ones(2, bool)}}
    masked = PEOPLE | {"p0": {"y": np.array([1.0, 2] + [99] * 6), "observed": np.arange(8) < 2}}
    first, second = (fit(NORMAL, people, method="variational") for people in (ragged, masked))
    assert first.people.equals(second.people)


def test_one_person_has_no_reliability():
    assert fit(NORMAL, noisy([1.0]), method="variational").diagnostics.reliability["level"] is None


@pytest.mark.parametrize("method", ["mcmc", "variational"])
def test_an_effect_is_not_diluted_by_noisy_estimates(method):
    rng = np.random.default_rng(2)
    anxiety, age = rng.normal(size=(2, 600))
    people = noisy(0.5 * (0.6 * anxiety + 0.8 * rng.normal(size=600)), trials=4)
    covariates = pd.DataFrame({"anxiety": 40 + 10 * anxiety, "age": age}, index=list(people))[::-1]
    found = fit(NORMAL, people, method=method, covariates=covariates)
    effects = found.effects.query("parameter == 'level'").set_index("covariate")
    diluted = np.corrcoef(anxiety, [data["y"].mean() for data in people.values()])[0, 1]
    assert diluted < effects.low["anxiety"] < 0.6 < effects.high["anxiety"]
    assert effects.low["age"] < 0 < effects.high["age"]
    assert found.draws["posterior"]["level_effect"].dims == ("chain", "draw", "covariate")


def test_a_region_where_the_model_is_undefined_is_never_entered():
    model = Model(
        "root", [Parameter("x", "", typical=1)], lambda values, data: jnp.sqrt(values["x"]) * data["y"]
    )
    assert fit(model, people_of([[0.1], [-1]]), target_ess=100).sample.personal.min() >= 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"people": {}}, "nobody to fit"),
        ({"people": people_of([[]])}, "no participant has an observation"),
        ({"people": people_of([[1, np.nan]])}, "p0: y must hold only numbers"),
        ({"people": {"p0": {"y": np.ones(2)}}}, "p0 has no observed"),
        ({"people": people_of([[1], [np.inf]])}, "no finite log-likelihood and gradient for participant p1"),
        ({"model": replace(NORMAL, log_likelihood=lambda values, _: values["level"])}, "without summing"),
        ({"method": "gibbs"}, "Choose from: mcmc, variational, nuts"),
        ({"max_sweeps": 3}, "at least 250"),
        ({"covariates": pd.DataFrame({"age": [30]}, ["p0"])}, "age has no number for participant p1"),
        ({"covariates": pd.DataFrame({"age": 30}, list(PEOPLE))}, "age is the same for everyone"),
        ({"covariates": pd.DataFrame({"age": 30}, ["p0", "p0"])}, "list p0 twice"),
    ],
)
def test_refusals_name_the_cause(changes, message):
    with pytest.raises(WaryError, match=message):
        fit(**{"model": NORMAL, "people": PEOPLE} | changes)


@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (2, np.inf), (-np.inf, 2), (-1, 3)])
def test_every_kind_of_bound_maps_there_and_back(bounds):
    parameter, free = Parameter("x", "", *bounds), np.linspace(-4, 4, 9)
    values = parameter.constrain(free)
    assert bounds[0] < values[0] and (np.diff(values) > 0).all() and values[-1] < bounds[1]
    assert parameter.unconstrain(values) == pytest.approx(free)
    assert np.asarray(parameter.constrain(jnp.asarray(free))) == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize("fields", [{"lower": 1, "upper": 1}, {"lower": 0, "typical": 0}, {"spread": 0}])
def test_an_impossible_parameter_is_refused(fields):
    with pytest.raises(WaryError, match="Parameter x"):
        Parameter("x", "", **fields)


def test_variational_draws_do_not_fall_over_a_cliff():
    def cliff(values, data):
        return -1e4 * jnp.maximum(values["x"] - data["y"], 0)

    result = fit(Model("cliff", [Parameter("x", "")], cliff), people_of([[0.0]] * 8), method="variational")
    assert result.sample.personal.max() < 0.01
    assert result.accuracy.penalty.sum() < 1


def test_held_rows_are_marked():
    level, noise = NORMAL.parameters
    group = fit(replace(NORMAL, parameters=(level.held(), noise)), PEOPLE, method="variational").group
    assert dict(zip(group.quantity, group.held, strict=True)) == {"median": True, "sd": True, "value": False}


def test_the_pointwise_log_likelihood_belongs_to_its_draw_and_observation():
    ragged = PEOPLE | {"p0": {"y": np.array([1.0, 2]), "observed": np.array([False, True])}}
    result = fit(NORMAL, ragged)
    found = result.log_likelihood
    assert found.sizes["observation"] == result.data["observed"].sum()
    assert list(found.draw) == list(result.draws["derived"].draw)
    drawn = result.draws["posterior"].to_dataset().sel(draw=found.draw, participant=found.participant)
    y = xr.DataArray(result.data["y"][result.data["observed"]], dims="observation")
    expected = -(((drawn.level - y) / drawn.noise) ** 2) / 2 - np.log(drawn.noise)
    assert found.response.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-4)


def test_the_diagnostics_cover_the_group_and_every_measure(result):
    every, found = pd.concat([result.group, result.person_checks]), result.diagnostics
    assert set(result.person_checks.measure) == {"level", "doubled"}
    assert (found.min_ess, found.min_tail_ess) == (every.ess.min(), every.ess_tail.min())
    assert found.max_rhat == every.rhat.max()


def test_a_derived_measure_that_never_varies_holds_nothing_back():
    def derived(values, data):
        return {"trials": 1.0 * data["observed"].sum(), "positive": 1.0 * (values["level"] > 0)}

    checks = fit(replace(NORMAL, derived=derived), PEOPLE).person_checks.groupby("measure").ess.min()
    assert np.isnan(checks["trials"]) and checks["positive"] >= 400


def test_every_sweep_is_counted_and_none_that_is_kept_was_tuned(monkeypatch):
    sweep, tunings = Sampler.sweep, []

    def spy(self):
        tunings.append((self.person_steps, self.group_tuning, self.focus, self.state.frame.sites))
        return sweep(self)

    monkeypatch.setattr(Sampler, "sweep", spy)
    found = fit(NORMAL, PEOPLE).diagnostics
    assert found.sweeps == len(tunings) > found.draws / 4
    assert len({tuple(map(id, tuning)) for tuning in tunings[-found.draws // 4 :]}) == 1
