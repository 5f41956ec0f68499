"""The Limitations that follow from what a run could not test."""

from collections.abc import Iterator

import pandas as pd

from voxaudit.corpora.problems import ACROSS_SPEAKERS
from voxaudit.paper.analyses import confounds
from voxaudit.paper.cohort import left_out
from voxaudit.paper.text import Section, for_the_authors, headline_of, sections_of, was_done
from voxaudit.report.answers.limits import optional
from voxaudit.report.names import listed, title
from voxaudit.report.page import answers_of
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import MIN_COVERAGE
from voxaudit.stats.adjusted import RECORDING
from voxaudit.stats.verdicts import HOLDS_IN_PART, INSEPARABLE, NOT_SHOWN, TOO_FEW, UNDECIDED

Sentences = Iterator[str]
VERDICTS = {
    HOLDS_IN_PART: "We cannot rule out that the model owes the confounds much of its accuracy.",
    UNDECIDED: "The data cannot say whether the columns that overturn the verdict are confounds or "
    "part of the condition.",
    NOT_SHOWN: "Whatever accuracy the model has may come from the confounds alone.",
    INSEPARABLE: "These data cannot separate the outcome from the confounds, so the unadjusted "
    "accuracy is no evidence that the model hears the condition.",
}


def limitations(results: Results) -> list[Section]:
    parts = (_data, _confounds, _setting, _groups, _model, _warnings)
    return sections_of(results.study, ("limitations", "", [part(results) for part in parts]))


def _data(results: Results) -> Sentences:
    flow = results.table("flow")
    if results.synthetic:
        yield "The data were synthetic, so nothing here is a finding about any person or corpus."
    if len(left_out(flow)):
        yield "Some recordings were left out, and their speakers may differ from the others."
    if flow["n"][flow["stage"] == ACROSS_SPEAKERS].sum():
        yield (
            "Some audio appears under more than one speaker's ID, which can put it in both "
            "training and test and flatter the results."
        )
    yield (
        "The intervals take speakers to be independent, which relatives or a shared recording "
        "session would break."
    )


def _confounds(results: Results) -> Sentences:
    if not (names := confounds(results)):
        if "adjusted" not in results.withheld:
            yield "No confound was adjusted for, so the model may work by any of them."
    else:
        yield (
            f"We adjusted for {listed(map(title, names))}. A confound that was not measured "
            "remains, and so may part of one that acts in a way that the adjustment does not fit."
        )
        row = results.table("adjusted").iloc[-1]
        yield from filter(None, [VERDICTS.get(row["verdict"])])
        if row["n_missing"]:
            yield "The verdict describes only the speakers whose confounds were all known."
    quality = optional(results, "quality")
    if not results.has_audio:
        yield (
            "With no audio, we could not test recording conditions, shortcuts in the sound, "
            "robustness to changes in it, or what the model hears."
        )
    elif RECORDING in names:
        yield "The recording conditions did not include echo or a microphone's colour."
        if len(quality) and quality["n_snr"].sum(skipna=False) < MIN_COVERAGE * quality["n"].sum():
            yield "Few recordings had pauses, so the only background tested was a steady hiss."
    elif "adjusted" not in results.withheld:
        yield "Recording conditions were not adjusted for."


def _setting(results: Results) -> Sentences:
    if results.tested_elsewhere():
        yield "A few other corpora say little of how much the next clinic may differ."
    elif was_done(results, "hold_out"):
        yield (
            "The sites were of one corpus, and no independent corpus was tested. The intervals are "
            "over speakers, and do not cover how much another site may differ."
        )
    else:
        yield (
            "The model was tested on one corpus only. Its accuracy at another clinic is unknown"
            f"{'' if results.is_scored else ', and so is whether its threshold carries over'}."
        )
    if was_done(results, "perturbations"):
        yield "The changes to the audio were simulated, and a clinic's own may do more harm."
    elif results.has_audio:
        yield "We did not test how it bears noise, a telephone line or another room."
    if results.is_scored:
        if not was_done(results, "change"):
            yield "We could not test whether it follows a person over time."
        else:
            yield "The analysis over time was unadjusted, so any drift can pass for change."
        if not was_done(results, "patients"):
            yield (
                "No label said who was a patient. If there were healthy speakers, the correlation "
                "may come from telling them from patients."
            )
        return
    if not results.settings.get("prevalence"):
        yield "Predictive values are for this corpus's prevalence, and a clinic's may be far lower."
    if not was_done(results, "severity"):
        yield "Severity was not analysed, so the sensitivity to mild cases is unknown."
    if not was_done(results, "retest"):
        yield "Test–retest reliability was not measured."


def _groups(results: Results) -> Sentences:
    gaps = headline_of(results, "gaps")
    if "gaps" in results.withheld:
        yield "Some results by subgroup are withheld, to protect small groups."
    elif gaps.empty:
        yield "No subgroups could be compared, so we cannot say for whom the model fails."
    else:
        names = listed(gaps["attribute"].drop_duplicates().map(title))
        yield f"Subgroups were compared only by {names}, and any other group is unexamined."
    if len(gaps):
        if len(few := gaps["attribute"][gaps["verdict"] == TOO_FEW]):
            names = listed(map(title, pd.unique(few)))
            yield f"Some groups by {names} were too small to tell."
        yield "A gap that was not detected is not shown to be absent."


def _model(results: Results) -> Sentences:
    supplied = results.study == "audit" and not results.has("choices")
    if supplied:
        yield (
            "We could not check whom the supplied model was trained on. Any of these speakers who "
            "took part would flatter its results."
        )
    if results.study == "nusd":
        yield (
            "The setting that we describe was the best on the speakers who tested it, which "
            "flatters it. The intervals leave out the variation between seeds."
        )
    if was_done(results, "hears"):
        yield "A model can follow a clinical measure without using it."
    if supplied or not was_done(results, "privacy"):
        yield "We did not test whether the model gives the speaker away."
    else:
        yield "A stronger attacker, or more speech, may reveal more of a speaker than ours did."
    yield "The model was not tested in clinical use, and is not validated for any decision."


def _warnings(results: Results) -> Sentences:
    """Those of the report that the verdict does not allow for."""
    if found := [c.text for c in answers_of(results)[1] if c.rivals and not c.adjusted]:
        yield for_the_authors(f"Discuss what the report warns of. {' '.join(found)}")
