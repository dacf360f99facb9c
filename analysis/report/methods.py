"""A methods text from what was actually run, the fits' diagnostics, and the record needed to repeat them."""

import json
import platform
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from typing import Any

import pandas as pd

from analysis.pipeline.fits import Fits
from analysis.pipeline.run import Results
from analysis.report import drawings
from analysis.report.document import Block, Picture, Table, Text
from analysis.report.words import count, joined, label, lower_first, number, persons
from analysis.symptoms import hierarchical, pls, regression
from analysis.symptoms.published import FOLLOW_UP, MAIN, MAIN_SYMPTOMS
from app.questionnaires.instruments import FACTORS, INSTRUMENTS

LIBRARIES = ("wary", "jax", "numpy", "scipy", "pandas", "arviz-stats", "formulaic", "matplotlib")


def participants_text(results: Results) -> str:
    dataset, people = results.dataset, results.people
    simulated = dataset.kinds.get("simulated", 0)
    text = f"The data held {persons(len(dataset.people))}"
    if simulated:
        text += f", {'all' if simulated == len(dataset.people) else f'{simulated:,}'} of them simulated"
    if dataset.skipped:
        text += f". After leaving out {len(dataset.skipped):,} (Table 1), {len(people):,} remained"
    if "age" in people.select_dtypes("number") and people.age.count() > 1:
        text += f" (mean age {number(people.age.mean(), 1)}, SD {number(people.age.std(), 1)})"
    asked = people.filter(MAIN_SYMPTOMS).dropna(axis=1, how="all")
    if scales := [f"{one.label} [{one.source}]" for one in INSTRUMENTS.values() if one.name in asked]:
        text += f". Symptom scales: {'; '.join(scales)}"
    quality = people.filter([f"{name}_r2" for name in FACTORS]).median().dropna()
    if len(quality):
        expected = joined(f"{number(r2)} for {name[:-3].replace('_', ' ')}" for name, r2 in quality.items())
        text += (
            ". The symptom dimensions of Gillan et al. (2016) were predicted from a reduced item set, with "
            f"an expected R² of {expected}"
        )
    return f"{text}."


def fit_text(fits: Fits) -> str:
    task, people = fits.task, fits.task.trials.frame.participant.nunique()
    chosen = [
        f"{key.replace('_', ' ')}: {value}"
        for key, value in task.design.items()
        if value is not None and "bonus" not in key
    ]
    text = f"In the {lower_first(task.title)}" + (f" ({'; '.join(chosen)}), " if chosen else ", ")
    if fits.result is None:
        return f"{text}the fit of {task.model} did not converge, so only model-free measures were analysed."
    found = fits.result.diagnostics
    text += f"the {task.model} model was fitted hierarchically to {persons(people)} by "
    if found["method"] == "mcmc":
        text += (
            f"Markov chain Monte Carlo ({found['draws']:,} draws; smallest effective sample size "
            f"{found['min_ess']:,.0f}; largest group R-hat {found['max_rhat']:.3f})."
        )
    else:
        text += "variational inference."
    stages = [
        f"{len(table)} models {'by MCMC' if by == 'mcmc' else 'variationally'}"
        for by, table in fits.comparisons.items()
    ]
    return f"{text} WAIC was compared after fitting {', and then '.join(stages)}." if stages else text


def regression_text(results: Results) -> Iterator[str]:
    main = results.effects(MAIN)
    if results.regressions:
        yield (
            f"We ran {count(len(results.regressions), 'Bayesian linear regression')} on standardised "
            f"variables, with {regression.PRIORS}, and report the means and 95% highest posterior density "
            "intervals (HPDIs) of the exact posteriors. Each used its complete cases, but for missing "
            "categories of a covariate, which took the sample mean."
        )
    if len(main):
        models = dict.fromkeys(map(lower_first, main.model))
        yield f"The main analyses had one model for each of {joined(models)}."
        table = results.coefficients
        adjusted: dict[str, list[str]] = {}
        for fits in results.fitted:
            own = [column for column, measure in results.measures.items() if measure.task is fits.task]
            terms = table[(table.family == MAIN) & ~table.is_effect & table.outcome.isin(own)].term
            if len(terms):
                names = joined(
                    lower_first(label(results, name)).replace("_", " ")
                    for name in terms.str.split("[").str[0].unique()
                )
                adjusted.setdefault(names, []).append(f"the {lower_first(fits.task.title)}")
        for names, tasks in adjusted.items():
            yield f"Covariates for {joined(tasks)} were {names}."
        yield (
            "Intervals are uncorrected. An effect is called clear if it also survives Holm's correction at "
            f"0.05 among the {len(main)} main tests, or separately among the "
            f"{len(results.effects(FOLLOW_UP))} follow-ups."
        )
    if results.coefficients.hierarchical_mean.notna().any():
        yield (
            "Effects were also estimated inside the hierarchical model, with each parameter's group mean "
            f"depending on the predictors (Normal(0, {hierarchical.EFFECT_PRIOR_SD}) priors on standardised "
            "effects), by reweighting each person's posterior draws, with the overall means and SDs as "
            "first fitted."
        )
    for task, found in results.pls.items():
        if isinstance(found, pls.Pls):
            yield (
                f"Partial least squares related {len(found.item_loadings)} trait items to "
                f"{len(found.outcome_loadings)} measures of the {lower_first(task.title)}, with "
                f"{pls.HELD_OUT:.0%} of people held out, up to {len(found.cross_validated_mse)} components "
                f"chosen by {pls.FOLDS}-fold cross-validation, scaling inside the folds, and "
                f"{len(found.shuffled_mse):,} permutations that each repeated the choice."
            )


def method_blocks(results: Results) -> Iterator[Block]:
    yield Text(participants_text(results))
    for paragraph in (map(fit_text, results.fitted), regression_text(results)):
        if text := " ".join(paragraph):
            yield Text(text)
    yield Text(
        f"Analyses used Wary {version('wary')} with seed {results.seed}, following Wise & Dolan (2020, "
        "doi:10.1038/s41467-020-17977-w) and Zorowitz, Momennejad & Daw (2020, doi:10.1162/cpsy_a_00026)."
    )


def diagnostic_blocks(results: Results) -> Iterator[Block]:
    keys = [
        "model",
        "method",
        "people",
        "converged",
        "min_ess",
        "max_rhat",
        "max_person_rhat",
        "draws",
        "seed",
    ]
    runs: list[dict[str, Any]] = [
        {"task": fits.task.title} | {key: run[key] for key in keys}
        for fits in results.fitted
        for run in fits.runs
    ]
    if not runs:
        return
    shown = pd.DataFrame(
        [
            (
                run["task"],
                run["model"],
                run["method"],
                "yes" if run["converged"] else "NO",
                number(run["min_ess"], 0),
                number(run["max_rhat"], 3),
            )
            for run in runs
        ],
        columns=["Task", "Model", "Method", "Converged", "Smallest ESS", "Largest group R-hat"],
    )
    caption = "A variational fit has no effective sample size (ESS) or R-hat."
    yield Table("diagnostics", "Every fit", shown, pd.DataFrame(runs), caption)
    for fits in results.fitted:
        if fits.result and fits.result.diagnostics["method"] == "mcmc":
            posterior = fits.result.draws["posterior"].to_dataset()
            medians = posterior[[name for name in posterior if str(name).endswith("_median")]].to_dataframe()
            medians = medians.rename(columns=lambda name: name.removesuffix("_median"))
            caption = "Group medians, draw by draw. Chains that have converged overlap and do not drift."
            title = f"{fits.task.title}: the chains"
            yield Picture(
                f"{fits.task.key}_chains",
                title,
                caption,
                partial(drawings.traces, medians),
                medians.reset_index(),
            )
    priors = pd.DataFrame(
        [
            (
                fits.task.title,
                p.name,
                f"{p.lower:g} to {p.upper:g}",
                f"Normal({number(p.centre)}, {p.uncertainty:g})",
                "shared" if p.shared else f"HalfNormal({p.spread:g})",
            )
            for fits in results.fitted
            for p in fits.task.trials.model(fits.task.model).parameters
        ],
        columns=["Task", "Parameter", "Range", "Group mean", "Group SD"],
    )
    caption = "People are normal on an unbounded scale: logit between two bounds, log beside one."
    yield Table("priors", "Priors of the task models", priors, caption=caption, folded=True)
    for fits in results.fitted:
        if notes := " ".join(fits.task.trials.notes):
            yield Text(f"{fits.task.title}: {notes}", "caption")


def provenance(results: Results) -> dict[str, Any]:
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        "settings": {"method": results.method, "seed": results.seed}
        | results.settings.model_dump(mode="json"),
        "sha256": results.hashes,
    }


def record_blocks(results: Results) -> Iterator[Block]:
    found = provenance(results)
    versions = ", ".join(f"{name} {release}" for name, release in found["versions"].items())
    yield Text(f"Made with {versions}. The same inputs, settings and versions give the same report.")
    settings = [(key, json.dumps(value, ensure_ascii=False)) for key, value in found["settings"].items()]
    yield Table("settings", "Settings", pd.DataFrame(settings, columns=["Setting", "Value"]))
    hashes = pd.DataFrame(found["sha256"].items(), columns=["File", "SHA-256"])
    yield Table("inputs", "Inputs", hashes, folded=len(hashes) > 12)
