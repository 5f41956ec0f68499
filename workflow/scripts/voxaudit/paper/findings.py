"""The Results. Each number is a cell of one of the study's tables, or a count of its rows.

This file has the participants, the accuracy and the verdict, and `further` has the rest. An archive
may withhold any row or cell, so a sentence is written only if its figures are there.
"""

from collections.abc import Iterator

import pandas as pd

from voxaudit.corpora.problems import ANALYSED
from voxaudit.evaluation.covariates import EVERYONE
from voxaudit.evaluation.participants import CLASSES, NUMBER, SCORE, SPEAKERS
from voxaudit.paper import further
from voxaudit.paper.analyses import confounds
from voxaudit.paper.cohort import among, left_out, mean_and_sd
from voxaudit.paper.further import each_metric, figure
from voxaudit.paper.text import Section, headline_of, sections_of, see
from voxaudit.report.answers.limits import optional
from voxaudit.report.cells import amount, change, difference, estimate, in_units, p_is
from voxaudit.report.names import EVALUATIONS, listed, method_title, model_name, model_title, title
from voxaudit.report.output import number
from voxaudit.report.results import Results
from voxaudit.report.tables.corpus import SHORTCUTS
from voxaudit.shortcuts.models import INFORMATIVE, RIVALS
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.score_checks import MEAN
from voxaudit.stats.verdicts import HOLDS, HOLDS_IN_PART, INSEPARABLE, NOT_SHOWN, UNDECIDED

Sentences = Iterator[str]
VERDICTS = {
    HOLDS: "the model worked beyond the confounds, and owed them no large part of its accuracy",
    HOLDS_IN_PART: "the model worked beyond the confounds, but may owe them a large part of its "
    "accuracy",
    UNDECIDED: "the model worked beyond these confounds, but adjusting for {} too would overturn "
    "the finding",
    NOT_SHOWN: "the model was not shown to work beyond the confounds",
    INSEPARABLE: "too few speakers were alike in the confounds to tell",
}
MOST_SITES = 6


def findings(results: Results) -> list[Section]:
    who = ("participants", "Participants", [_participants(results)])
    if headline_of(results, "overall").empty:
        withheld = ["The model's results are withheld, as they would give a small group away."]
        return sections_of(results.study, who, ("accuracy", "Accuracy", [withheld]))
    accuracy = [_of_a_score(results)] if results.is_scored else [_of_a_label(results)]
    accuracy += [_chosen(results), _settings(results), _tasks(results), _over_time(results)]
    made = sections_of(
        results.study,
        who,
        ("accuracy", "Accuracy", [*accuracy]),
        ("verdict", "Beyond the confounds", [_verdict(results), _beside(results)]),
        *further.outline(results),
    )
    # The report spells the abbreviation out, where a journal would not.
    return [
        each._replace(paragraphs=[p.replace("(95% interval ", "(95% CI ") for p in each.paragraphs])
        for each in made
    ]


def _participants(results: Results) -> Sentences:
    flow, table = results.table("flow"), optional(results, "participants")
    count, lost = flow.groupby("stage")["n"].sum(), left_out(flow)["n"].sum()
    yield (
        f"Of {count['found']} recordings, {lost or 'none'} {'were' if lost > 1 else 'was'} left "
        f"out. We analysed {count[ANALYSED]} recordings of {count['speakers']} "
        f"speakers{see(results, figures='flow')}."
    )
    if table.empty:
        return
    table = table[table["among"].isin([EVERYONE, *CLASSES])]
    table = table.assign(who=among(table["among"], results.label))
    sizes = table[(table["kind"] == SPEAKERS) & (table["among"] != EVERYONE)]
    found = (
        [f"There were {listed(f'{r.n} {r.who}' for r in sizes.itertuples())}"] if len(sizes) else []
    )
    ages = table[(table["kind"] == NUMBER) & (table["attribute"] == "age")]
    for name, rows in (("age in years", ages), ("score", table[table["kind"] == SCORE])):
        means = [
            "{} (SD {})".format(*mean_and_sd(row)) + f" in {row['who']}" * (row["who"] != EVERYONE)
            for _, row in rows.dropna(subset="sd").iterrows()
        ]
        found += [f"The mean {name} was {listed(means)}"] if means else []
    first, *others = found or ["The speakers are described as far as that is possible"]
    yield f"{first}{see(results, 'participants')}."
    yield from (f"{text}." for text in others)


def _of_a_label(results: Results) -> Sentences:
    overall = headline_of(results, "overall").set_index("metric")
    yield (
        f"In {overall.at['auc', 'n']} speakers, the model had {each_metric(overall, 'auc')}"
        f"{see(results, figures='roc')}."
    )
    if not overall.at["auc", "above_chance"]:
        yield "That was not shown to be above chance."
    yield (
        f"At its own threshold, it had {each_metric(overall, 'sensitivity specificity uar')}"
        f"{see(results, 'clinical')}."
    )
    for name, rows in further.grouped(optional(results, "clinical"), "threshold"):
        if name != "own":
            aim = f"{100 * rows['aimed_specificity'].iloc[0]:g}%"
            rates = each_metric(rows, "sensitivity specificity")
            yield f"With the threshold set for {aim} specificity, it had {rates}."
        elif values := each_metric(rows, "ppv npv"):
            yield f"At a prevalence of {100 * rows['prevalence'].iloc[0]:.3g}%, that gave {values}."
    for row in further.rows_where(optional(results, "reliability"), band="all"):
        yield (
            f"The mean predicted risk was {row['predicted']:.0%} and the observed share "
            f"{estimate(row, 'observed')}, with a Brier score of {number(row['brier'], 3)}"
            f"{see(results, figures='reliability decision_curve')}."
        )
    for row in further.rows_where(optional(results, "retest"), "icc", among="everyone"):
        yield (
            f"In the {row['n']} speakers who repeated a task, the score's test–retest reliability "
            f"was {figure(row, 'r', 'icc')}."
        )


def _of_a_score(results: Results) -> Sentences:
    overall = headline_of(results, "overall").set_index("metric")
    yield (
        f"In {overall.at['rmse', 'n']} speakers, the estimates had "
        f"{each_metric(overall, 'ccc r spearman rmse mae')}"
        f"{see(results, 'agreement', 'agreement')}."
    )
    for row in further.rows_where(optional(results, "baselines"), "gain_low", metric="rmse"):
        names = listed(map(title, row["baseline"].split(" and ")))
        guess = "Guessing the mean" if row["baseline"] == MEAN else f"A regression on {names}"
        gain = row[["gain", "gain_low", "gain_high"]].set_axis(["value", "low", "high"])
        finding = "better" if row["gain_low"] > 0 else "not shown to be better"
        yield (
            f"{guess} gave an RMSE of {in_units(row['value'])}, and the model was {finding}, with "
            f"a gain of {amount(gain)}."
        )


def _chosen(results: Results) -> Sentences:
    if len(choices := optional(results, "choices")) > 1:
        picked = choices.query("picked").iloc[0]
        yield (
            f"On the whole corpus, the procedure chose {model_name(picked)}, as it had in "
            f"{picked['folds']} of {choices['folds'].sum()} folds."
        )


def _settings(results: Results) -> Sentences:
    """The NUSD study's networks and methods."""
    if (scores := headline_of(results, "scores")).empty:
        return
    best = headline_of(results, "overall").iloc[0]
    keys = {"model": best["model"], "setting": best["setting"], "metric": "f1_macro"}
    for row in further.rows_where(scores, **keys):
        yield (
            f"Those figures are for the best setting, {model_name(row)}, which had a macro F1 of "
            f"{estimate(row)} ({EVALUATIONS[row['set'], row['epoch']]}){see(results, 'scores')}."
        )
    if (compared := headline_of(results, "comparisons")).empty:
        return
    for row in (differ := compared[compared["p_holm"] < ALPHA]).itertuples():
        yield (
            f"In {model_title(row.model)}, the macro F1 of {method_title(row.setting_a)} differed "
            f"from that of {method_title(row.setting_b)} by "
            f"{change(row.difference, row.low, row.high)}."
        )
    if differ.empty:
        yield "No method was shown to beat another."


def _tasks(results: Results) -> Sentences:
    for n, row in enumerate(further.rows_where(optional(results, "tasks"), "low")):
        text = f"From the task “{row['task']}” alone, the {title(row['metric'])} was "
        text += figure(row, row["metric"])
        if pd.notna(row["adds_low"]):
            text += f", and leaving it out lowered that of all tasks by {difference(row, 'adds')}"
        yield f"{text}{see(results, 'tasks') * (n == 0)}."


def _over_time(results: Results) -> Sentences:
    table = optional(results, "change")
    for row in further.rows_where(table, "low", metric="between"):
        yield f"Between people, the correlation was {figure(row, 'r')}{see(results, 'change')}."
    for row in further.rows_where(table, "low", metric="within"):
        yield (
            f"Within a person, it was {figure(row, 'r')} in {row['n']} speakers, and the verdict "
            f"was “{row['verdict']}”."
        )
    for row in further.rows_where(table, "low", metric="smallest_change"):
        yield f"The smallest detectable change was {amount(row)}."


def _verdict(results: Results) -> Sentences:
    if not (names := confounds(results)):
        return
    row, metric = results.table("adjusted").iloc[-1], "r" if results.is_scored else "auc"
    adjusted, meaning = f"adjusted_{metric}", VERDICTS[row["verdict"]]
    if pd.notna(row[adjusted]):
        yield (
            f"Adjusted for {listed(map(title, names))}, the {title(metric)} was "
            f"{figure(row, metric, adjusted)} in {row['n']} speakers."
        )
    if pd.notna(row["fall_low"]) and pd.notna(row[metric]):
        yield (
            f"Unadjusted, it was {number(row[metric], 2)} in the same speakers, so the fall was "
            f"{difference(row, 'fall')}."
        )
    if row["verdict"] == UNDECIDED:
        overturning = results.table("other_columns").dropna(subset="overturns")
        meaning = meaning.format(listed(overturning["column"]))
    elif pd.notna(row["too_coarse"]):
        meaning = f"the bands of {title(row['too_coarse'])} were too wide to tell"
    yield f"The verdict was “{row['verdict']}”: {meaning}{see(results, 'adjusted', 'adjusted')}."
    for row in further.rows_where(optional(results, "delivery"), adjusted):
        yield (
            f"Adjusted for length, level and pausing too, the {title(metric)} was "
            f"{figure(row, metric, adjusted)}."
        )
    for row in further.rows_where(optional(results, "patients"), adjusted, among="patients"):
        yield (
            f"Among the patients alone, the adjusted correlation was {figure(row, 'r', adjusted)}, "
            f"and the verdict was “{row['verdict']}”."
        )


def _beside(results: Results) -> Sentences:
    for row in further.rows_where(optional(results, "added"), "gain_low"):
        yield (
            f"A regression on {listed(map(title, row['beside'].split(' and ')))} alone had an AUC "
            f"of {number(row['alone'], 2)}, to which the model's score added "
            f"{difference(row, 'gain')}."
        )
    matched = optional(results, "matched")
    for row in further.rows_where(matched, "low", dataset_config="matched", metric="auc"):
        yield f"On {row['n']} matched speakers alone, the AUC was {figure(row, 'auc')}."
    for row in further.rows_where(optional(results, "shortcuts"), "low"):
        if row["verdict"] in (RIVALS, INFORMATIVE) and row["shortcut"] != "demographics":
            yield (
                f"A model beat chance given only {SHORTCUTS[row['shortcut']]}, with a UAR of "
                f"{estimate(row, 'uar')}."
            )
    yield from _sites(results)


def _sites(results: Results) -> Sentences:
    table, metric = optional(results, "sites"), "r" if results.is_scored else "auc"
    keys, value = ({"metric": "r"}, "value") if results.is_scored else ({}, "auc")
    if len(rows := further.rows_where(table, value, **keys)) < 2:
        return
    rows.sort(key=lambda row: row[value])
    each = [f"{number(row[value], 2)} at {row['site']}" for row in rows]
    values = (
        f"was {listed(each)}" if len(each) <= MOST_SITES else f"ran from {each[0]} to {each[-1]}"
    )
    p = rows[0]["p_differ"]
    yield (
        f"By site, the {title(metric)} {values}{see(results, 'sites')}. The sites "
        f"{'differed' if rows[0]['differ'] else 'were not shown to differ'}"
        f"{'' if pd.isna(p) else f' ({p_is(p)})'}."
    )
