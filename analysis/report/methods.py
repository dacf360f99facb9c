"""A methods text from what was actually run."""

from collections.abc import Iterator
from importlib.metadata import version

from analysis.fitting.run import POOR_RELIABILITY
from analysis.fitting.visit_names import in_words, origin
from analysis.pipeline.effects import GROUPS
from analysis.pipeline.fits import Fits
from analysis.pipeline.measures import BARELY_IDENTIFIED
from analysis.pipeline.run import Results
from analysis.report.document import Block, Text
from analysis.report.own_task import own_task_text
from analysis.report.retest import retest_text
from analysis.report.words import METHOD_NAMES, label, number
from analysis.sentences import joined, lower_first
from analysis.symptoms import pls, regression
from analysis.symptoms.published import FOLLOW_UP, MAIN
from app.questionnaires.instruments import FACTORS, INSTRUMENTS
from app.tabular.formats import counted


def participants_text(results: Results) -> str:
    dataset, people = results.dataset, results.people
    simulated = dataset.kinds.get("simulated", 0)
    text = f"The data held {counted(len(dataset.people))}"
    if simulated:
        text += f", {'all' if simulated == len(dataset.people) else f'{simulated:,}'} of them simulated"
    if dataset.skipped:
        text += f". After leaving out {len(dataset.skipped):,} (Table 1), {len(people):,} remained"
    if "age" in people.select_dtypes("number") and people.age.count() > 1:
        text += f" (mean age {number(people.age.mean(), 1)}, SD {number(people.age.std(), 1)})"
    if dataset.missed:
        came = {visit: len(people.index.difference(list(gone))) for visit, gone in dataset.missed.items()}
        text += f". Data were used from {joined(f'{n:,} at {in_words(visit)}' for visit, n in came.items())}"
    for name, groups in dataset.group_table().items():
        sizes = (f"{n:,} {level}" for level, n in groups.value_counts(sort=False).items() if n)
        text += f". By {lower_first(label(results, str(name)))}, they were {joined(sizes)}"
    asked = {origin(name, dataset.visits)[0] for name in dataset.score_columns(people)}
    if scales := [f"{one.label}, from {one.source}" for one in INSTRUMENTS.values() if one.name in asked]:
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
    if not task.choice:
        return f"{text}the trials of {counted(people)} were analysed without a model."
    if fits.result is None:
        return (
            f"{text}the fit of {task.model.name} did not converge, so only model-free measures were analysed."
        )
    found = fits.result.diagnostics
    text += f"the {task.model.name} model was fitted hierarchically to {counted(people)} by "
    if found["method"] != "variational":
        text += (
            f"Markov chain Monte Carlo ({found['draws']:,} draws; smallest effective sample size "
            f"{found['min_ess']:,.0f}; largest R-hat {found['max_rhat']:.3f})."
        )
    else:
        text += "variational inference."
    if held := [parameter for parameter in task.model.parameters if parameter.is_held]:
        values = joined(
            f"{one.name} (median {one.constrain(one.centre):g}, SD {one.spread:g} on the unbounded scale)"
            for one in held
        )
        text += f" The population's distribution was held, not estimated, for {values}."
    if task.family.files and not found["checked"]:
        text += " It was not checked by simulation."
    if found["checked"]:
        checks = fits.result.predictive.drop_duplicates("check").set_index("check").panel.map(lower_first)
        text += (
            f" Whole games simulated from the posterior were compared with the data on: {'; '.join(checks)}. "
        )
        failed = "; ".join(checks[found["misfit"]])
        text += f"These checks failed: {failed}." if failed else "All of these checks passed."
    if fits.published:
        text += (
            f" The published analysis was repeated with the {fits.published.model} model, fitted "
            "variationally."
        )
    stages = [
        f"{len(table)} {'variationally' if by == 'variational' else 'by ' + METHOD_NAMES[by]}"
        for by, table in fits.comparisons.items()
    ]
    return (
        f"{text} Models were compared by WAIC, after fitting {', and then '.join(stages)}."
        if stages
        else text
    )


def regression_text(results: Results) -> Iterator[str]:
    main = results.effects(MAIN)
    if results.regressions:
        yield (
            f"We ran {counted(len(results.regressions), 'Bayesian linear regression')} on standardised "
            f"variables, with {regression.PRIORS}, and report the means and 95% highest posterior density "
            "intervals (HPDIs) of the exact posteriors. Each used its complete cases, but for missing "
            "categories of a covariate, which took the sample mean."
        )
    if len(main):
        models = dict.fromkeys(lower_first(results.dataset.label(name)) for name in main.model)
        yield f"The main analyses had one model for {'each of ' * (len(models) > 1)}{joined(models)}."
        if results.dataset.missed:
            yield (
                "Each task was related to the scores of its own visit; where a scale was not asked then, to "
                "those of the latest earlier visit that asked it, or failing that the next."
            )
        table = results.coefficients
        adjusted: dict[str, list[str]] = {}
        for fits in results.fitted:
            own = list(results.measures_of(fits.task))
            terms = table[(table.family == MAIN) & ~table.is_effect & table.outcome.isin(own)].term
            if len(terms):
                names = joined(
                    lower_first(label(results, name)).replace("_", " ")
                    for name in terms.str.split("[").str[0].unique()
                )
                adjusted.setdefault(names, []).append(f"the {lower_first(fits.task.title)}")
        for names, tasks in adjusted.items():
            yield f"Regressions for {joined(tasks)} were adjusted for {names}."
        yield (
            "Intervals are uncorrected. An effect is called clear if it also survives Holm's correction at "
            f"0.05 among the {len(main)} main tests, or separately among the "
            f"{len(results.effects(FOLLOW_UP))} follow-ups."
        )
        if results.has_models:
            yield (
                "A model-based effect is called clear only if its model passed the predictive checks, and it "
                "survived the same correction in any refit with the predictors inside the model; below a "
                f"reliability of {POOR_RELIABILITY}, such a refit was required."
            )
        yield f"Measures with a reliability below {BARELY_IDENTIFIED} gave no findings."
    if len(differences := results.effects(GROUPS)):
        table = results.coefficients
        terms = table[(table.family == GROUPS) & ~table.is_effect].term.str.split("[").str[0].unique()
        held = f", adjusted for {joined(lower_first(label(results, name)) for name in terms)}" * bool(
            len(terms)
        )
        yield (
            f"Each questionnaire score was regressed on group{held}, with Holm's correction among "
            f"{counted(len(differences), 'difference')}."
        )
    if results.coefficients.hierarchical_mean.notna().any():
        yield (
            "For effects inside the hierarchical model, the task's model was fitted again with every "
            "parameter's population mean depending linearly on the predictors and covariates."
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
    described = set()
    for fits in results.fitted:
        own = () if fits.task.family in described else own_task_text(fits.task)
        described.add(fits.task.family)
        yield Text(" ".join([fit_text(fits), *own]))
    for sentences in (retest_text(results), regression_text(results)):
        if text := " ".join(sentences):
            yield Text(text)
    following = (
        ", following Wise & Dolan (2020, doi:10.1038/s41467-020-17977-w) and Zorowitz, Momennejad & Daw "
        "(2020, doi:10.1162/cpsy_a_00026)"
    )
    published = any(not family.files for family in described)
    yield Text(f"Analyses used Wary {version('wary')} with seed {results.seed}{following * published}.")
