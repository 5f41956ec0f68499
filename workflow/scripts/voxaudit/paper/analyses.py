"""The Methods of the statistics. Each analysis is described only if this run made it."""

from collections.abc import Iterable, Iterator

from voxaudit.audit.design import perturbations
from voxaudit.paper.text import cite, headline_of, was_done
from voxaudit.report.answers.limits import optional
from voxaudit.report.catalogue import TABLE
from voxaudit.report.names import listed, people, perturbation_title, title
from voxaudit.report.results import Results
from voxaudit.stats.adaptation import DRAWS, SIZES
from voxaudit.stats.adjusted import CV_VARIANCE, RECORDING
from voxaudit.stats.agreement import CV_ERROR_VARIANCE, ERROR_VARIANCE, MOST_PARTS
from voxaudit.stats.performance import CV_DESIGN_EFFECT
from voxaudit.stats.verdicts import MIN_TO_TELL

Sentences = Iterator[str]
CHANGES = {
    "telephone": "300 to 3400 Hz, in G.711",
    "codec": "Opus at 16 kbit/s",
    "reverberation": "a simulated room with a reverberation time of 0.5 s",
}
MITIGATIONS = {
    "reweighting": "giving each combination of group and class the same weight",
    "thresholds": "setting a threshold for each group, for equalised odds",
    "erasure": "erasing the group from the features' means (LEACE)",
}


def outline(results: Results) -> list[tuple[str, str, list[Iterable[str]]]]:
    scored = results.is_scored
    measures = [_agreement(results)] if scored else [_rates(results), _pooling(results)]
    measures += [] if scored else [_clinical(results)]
    elsewhere = [_external(results), _recovery(results), _changed(results)]
    return [
        ("measures", "Measures and intervals", [*measures]),
        ("confounds", "Confounds", [_verdict(results), _beside(results)]),
        ("hears", "Clinical measures", [_hears(results), _baseline(results)]),
        ("gaps", "Subgroups", [_gaps(results), _mitigation(results)]),
        ("elsewhere", "Other sites and changed audio", [*elsewhere]),
        ("privacy", "Speaker privacy", [_attacks(results)]),
    ]


def is_cross_validated(results: Results) -> bool:
    return results.settings["cross_validated"] if results.study == TABLE else results.has("choices")


def confounds(results: Results) -> list[str]:
    """Those that the verdict adjusts for. The table's last row is of all together."""
    return list(optional(results, "adjusted").get("confound", []))[:-1]


def _rates(results: Results) -> Sentences:
    yield (
        "We report sensitivity, specificity, their mean (the unweighted average recall, UAR) and "
        "the area under the ROC curve (AUC), with 95% confidence intervals (CI). The speaker was "
        "the unit of every interval and test: within a class, each weighed the same, however many "
        f"recordings they had. A rate had Wilson's interval{cite('wilson1927')}, and the UAR and "
        f"differences combined such intervals{cite('newcombe1998')}. The AUC had Wilson's interval "
        f"at the larger of two estimates of its variance{cite('delong1988', 'hanley1982')}."
    )


def _pooling(results: Results) -> Sentences:
    if not is_cross_validated(results):
        return
    yield (
        "Since each fit has its own scale, scores were pooled by rank: each became its quantile "
        "among its fold's test scores, with both classes weighing the same. Raw scores were pooled "
        "instead if a fold lacked a class, or the folds averaged under four speakers. Scores were "
        "never averaged over repeats. In cross-validation, speakers train the models that test "
        "each other, so intervals were widened: the variance between speakers was multiplied by "
        f"{CV_DESIGN_EFFECT:g} for overall measures, and by a share of that increase for a "
        "subgroup's. Gaps between subgroups were not widened."
    )


def _clinical(results: Results) -> Sentences:
    if was_done(results, "clinical"):
        given = results.settings.get("prevalence")
        at = (
            f"a prevalence of {100 * given:g}%"
            if given
            else "the prevalence that is given with them"
        )
        yield f"Predictive values followed from Bayes's rule, at {at}."
    if results.settings.get("own_risks"):
        yield (
            "The scores were taken as risks at this table's share of positives, and nothing was "
            "fitted to them."
        )
    if was_done(results, "reliability"):
        yield (
            "Calibration was judged in fifths of the predicted risk and by the Brier score, and "
            f"clinical use by a decision curve{cite('vickers2006')}."
        )
    if was_done(results, "retest"):
        yield (
            "Where speakers repeated a task, the test–retest reliability of the score was its "
            f"intraclass correlation, ICC(1,1){cite('shrout1979')}."
        )
    yield from _signal(results)


def _signal(results: Results) -> Sentences:
    if was_done(results, "signal"):
        yield "A permutation test asked whether the features carry the outcome at all."


def _agreement(results: Results) -> Sentences:
    yield (
        f"We report Lin's concordance{cite('lin1989')}, the root mean squared error (RMSE), the "
        "mean absolute error (MAE), Pearson's and Spearman's correlations, and a Bland–Altman "
        f"plot{cite('bland1986')}. Each speaker weighed the same, however many recordings they "
        "had. The 95% confidence intervals (CI) came from a jackknife over speakers, in at most "
        f"{MOST_PARTS} groups."
    )
    if is_cross_validated(results):
        yield (
            "Held-out estimates were pooled over folds and repeats, and never averaged. In "
            "cross-validation, speakers train the models that test each other, so intervals were "
            f"widened: the variance was multiplied by {CV_DESIGN_EFFECT:g} for a correlation, and "
            f"by {CV_ERROR_VARIANCE:g} for an error."
        )
    if not is_cross_validated(results) or results.tested_elsewhere():
        yield f"In a plain test set, an error's variance was multiplied by {ERROR_VARIANCE:g}."
    if was_done(results, "baselines"):
        yield (
            "The model was compared with guessing the mean and, where they were known, with a "
            "regression on age and gender. Both were tested on other speakers than they were "
            "fitted to."
        )
    if was_done(results, "change"):
        yield (
            "The correlation within a person was that of each visit's departure from the person's "
            f"own means{cite('bland1995')}. The smallest detectable change was the true change "
            "that moves the estimate by 2.77 times the SD of one person's estimates."
        )
    yield from _signal(results)


def _verdict(results: Results) -> Sentences:
    if not (names := confounds(results)):
        yield "No confound was adjusted for." * ("adjusted" not in results.withheld)
        return
    yield (
        f"We asked whether the model works beyond {listed(map(title, names))}. Speakers who lacked "
        "a confound were left out of this analysis."
    )
    if RECORDING in names:
        yield (
            "Recording conditions were the sample rate, channels and codec, any band edge, and a "
            "held-out score of the outcome from the background sound alone."
        )
    if results.is_scored:
        yield (
            "The adjusted correlation was a partial correlation, given natural splines of numeric "
            "confounds, the levels of the others, and any interactions and steps that a score test "
            "found."
        )
        large, enough = "the correlation", "speakers"
    else:
        yield (
            "The label's propensity was a penalised logistic regression on the confounds, with "
            "natural splines for numbers and with pairwise interactions: the three strongest, and "
            "any other that a score test found. The adjusted AUC weighted each recording by its "
            f"chance of being in the other class (overlap weights){cite('li2018')}."
        )
        large, enough = "the AUC's lead over chance", "speakers in each class"
    widened = f", with {CV_VARIANCE:g} times the variance for cross-validation"
    yield (
        f"The test was the generalised covariance measure{cite('shah2020')}, one-sided at 2.5% and "
        f"clustered by speaker{widened * is_cross_validated(results)}."
    )
    yield (
        f"With an effective number of under {MIN_TO_TELL} {enough}, the verdict was “cannot be "
        "separated”. Otherwise a model that failed the test was “not shown” to work. One that "
        "passed “holds” if the part that it owes to the confounds was shown to be under a quarter "
        f"of {large}, and else “holds in part”. Any other column that was not taken as a symptom "
        "was tried as a further confound, if the model's output or the outcome followed it. If one "
        "overturned the verdict, that became “undecided”."
    )
    if "bands" in set(results.table("adjusted")["kind"]):
        yield "For a confound in bands, the interval allowed for what a band can hide."
    if symptoms := results.settings.get("symptoms"):
        yield f"These were named as symptoms, and so not adjusted for: {listed(symptoms)}."


def _beside(results: Results) -> Sentences:
    if was_done(results, "delivery"):
        yield (
            "A recording's length, level and pausing can be symptoms, so they were adjusted for "
            "only in a second analysis."
        )
    if was_done(results, "patients"):
        yield "The adjustment was repeated among patients alone, and among controls."
    if was_done(results, "added"):
        yield (
            "What the model adds to demographics was the gain in AUC when its score joined a "
            "cross-validated logistic regression on them."
        )
    if was_done(results, "sites"):
        what = "correlations" if results.is_scored else "AUCs"
        yield f"The sites' {what} were compared by Cochran's Q."
    if was_done(results, "matched"):
        yield (
            f"The procedure was repeated on matched pairs of {listed(people(results.label))}, who "
            "agreed in each categorical confound and were within a quarter of an SD in each "
            "numeric one."
        )
    if was_done(results, "shortcuts"):
        yield (
            "To look for shortcuts, logistic regressions were given only age and gender, a "
            "recording's length, its pauses or the interviewer's speech, as far as the corpus had "
            "them, on the model's own splits."
        )


def _hears(results: Results) -> Sentences:
    if not any(was_done(results, name) for name in ("hears", "clinical_baseline")):
        return
    yield (
        "Pitch and its variation, jitter, shimmer, harmonics-to-noise ratio, smoothed cepstral "
        "peak prominence, formants and, in running speech, speech rate and pauses came from "
        f"Praat{cite('boersma2001')}, by way of Parselmouth{cite('jadoul2018')}, on audio that "
        "was neither denoised nor normalised."
    )
    if len(table := optional(results, "hears")):
        alike = listed(map(title, table["alike_in"].iloc[0].split(" and ")))
        accuracy = "Spearman's correlation" if results.is_scored else "the AUC's lead over chance"
        yield (
            f"Each was related to the model's output by a partial rank correlation, given {alike}, "
            f"with robust errors over speakers and Holm's correction{cite('holm1979')}. A "
            f"regression on ranks gave the share of {accuracy} that the measures account for."
        )


def _baseline(results: Results) -> Sentences:
    if was_done(results, "clinical_baseline"):
        yield (
            f"The clinical baseline was a {'ridge' if results.is_scored else 'logistic'} "
            "regression with a fixed penalty, on cepstral peak prominence, harmonics-to-noise "
            "ratio, the logarithms of jitter, shimmer and pitch variation and, in running speech, "
            "speech rate and pauses. It was cross-validated as described above, and compared with "
            "the model on the same speakers, with Holm's correction over the places of testing."
        )


def _gaps(results: Results) -> Sentences:
    if not was_done(results, "gaps"):
        return
    names = [*headline_of(results, "gaps").get("attribute", [])]
    by = f" by {listed(map(title, dict.fromkeys(names)))}" if names else ""
    yield f"Subgroups were compared{by}. Whoever lacked an attribute was in none of its groups."
    if results.is_scored:
        yield (
            "Gaps in bias and in MAE were tested at equal true score, by overlap "
            f"weights{cite('li2018')}, because estimates shrink toward the mean."
        )
    else:
        yield (
            "Gaps in sensitivity, specificity, UAR and AUC were tested by permuting the groups "
            "among the speakers of a class."
        )
    yield f"Holm's correction{cite('holm1979')} covered all of a model's gaps, at 5%."
    if primary := results.settings.get("primary_contrast"):
        yield (
            f"The primary contrast, {title(primary['metric'])} by {title(primary['attribute'])}, "
            "was a family of its own."
        )
    if was_done(results, "gaps_by_severity"):
        yield "The gaps were also tested at equal severity, by overlap weights."


def _mitigation(results: Results) -> Sentences:
    if was_done(results, "mitigation"):
        asked = results.settings["mitigation"]
        yield (
            f"We tried to narrow the gaps by {listed(map(title, asked['attributes']))} within each "
            f"training set, by {listed(MITIGATIONS.get(name, name) for name in asked['methods'])}. "
            "The main results are without any of that."
        )


def _external(results: Results) -> Sentences:
    if not (names := results.tested_elsewhere()):
        return
    if results.has("choices"):
        yield "The procedure was run once more on the whole corpus, to give a final model."
    yield (
        f"The model was tested once on {listed(names)}, and nothing was fitted to the recordings "
        "there. Speakers who were found in the main corpus too, by their audio or ID, were left "
        "out. Each corpus had a verdict of its own, beyond its own confounds."
    )


def _recovery(results: Results) -> Sentences:
    if any(was_done(results, f"{name}_recovery") for name in ("external", "hold_out")):
        yield (
            f"To see how the rates recover at a new site, we drew {listed(map(str, SIZES))} local "
            f"people at random, {DRAWS} times each, as far as the site had enough. Controls alone "
            f"set the threshold for {100 * results.settings['specificity']:g}% specificity. Draws "
            "in which half were patients recalibrated the risks too. The rates were always "
            "measured on the site's other people."
        )


def _changed(results: Results) -> Sentences:
    if was_done(results, "perturbations"):
        changes = (
            perturbation_title(name) + (f" ({CHANGES[name]})" if name in CHANGES else "")
            for name in perturbations(results.settings)
        )
        yield (
            f"The held-out recordings were scored again with {listed(changes)}. Each change was "
            "made before any denoising or normalising, and no model was fitted again. The "
            "differences were paired by speaker, with Holm's correction."
        )


def _attacks(results: Results) -> Sentences:
    if not was_done(results, "privacy"):
        return
    s = results.settings
    yield (
        "We assumed an attacker who sees features or embeddings but never audio, knows the model, "
        "and can fit a new classifier."
    )
    if results.study == "nusd":
        yield f"They got up to {s['probe_segments']} segments of each speaker outside training."
        yield "Each attacker was fitted on the embeddings that it attacked."
    else:
        if not results.has("choices"):
            yield "The supplied model gives no features, so only the other models' were attacked."
        if set(s["features"]) - set(s["feature_tables"]):
            yield (
                f"They got up to {s['pieces']['count']} disjoint pieces of "
                f"{s['pieces']['seconds']:g} s from each recording."
            )
        if s["feature_tables"]:
            yield "From a feature table, they enrolled half of each speaker's rows."
    yield (
        "A linear and a non-linear classifier tried to name the speaker from other samples than "
        "those enrolled, among candidates of the same gender, label and site, where those were "
        "known. Attackers who verified a pair of samples, or inferred gender, learned from other "
        "people only. A leak needed the whole interval to beat what those traits alone could give."
    )
