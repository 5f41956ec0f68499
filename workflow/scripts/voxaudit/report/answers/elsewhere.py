"""What the answers say of other corpora, of sites that were left out, and of changed audio."""

from dataclasses import replace

import pandas as pd

from voxaudit.corpora.differences import OVERLAPS
from voxaudit.report.answers import MAX_MARKS, Answer, Mark, failings
from voxaudit.report.answers.cautions import Caution, recording_cautions
from voxaudit.report.answers.limits import LOPSIDED, optional
from voxaudit.report.cells import auc_estimate, change, estimate
from voxaudit.report.guesses import CANNOT_BE_SAID, unless_guessing
from voxaudit.report.names import group_title, listed, perturbation_title, title
from voxaudit.report.output import quoted
from voxaudit.report.recovery import recovery_sentences
from voxaudit.report.results import Results
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.robustness import FLIPPED
from voxaudit.stats.verdicts import FOUND, HOLDS, HOLDS_IN_PART, INSEPARABLE, NOT_SHOWN, UNDECIDED


def with_other_sites(answer: Answer, results: Results) -> Answer:
    """The first answer, with the external corpora, the sites and the changes to the audio."""
    first, *details = answer.details
    if results.has_all_of("hold_out"):
        details += _sites(results.table("hold_out"))
    if results.has("external"):
        corpora = {
            name: rows.set_index("metric")
            for name, rows in results.table("external").groupby("corpus", sort=False)
        }
        verdicts = verdicts_of(results.table("external_adjusted"))
        aucs = {name: rows.loc["auc"] for name, rows in corpora.items()}
        known = {name: auc for name, auc in aucs.items() if pd.notna(auc["value"])}
        if known:
            first += f" Its AUC is {listed(f'{auc.value:.2f} on {n}' for n, auc in known.items())}."
        if lacking := [name for name in aucs if name not in known]:
            first += f" It has no AUC on {listed(lacking)}."
        if lopsided := [name for name in known if _lopsided(corpora[name])]:
            first += f" Its threshold does not carry over to {listed(lopsided)}."
        failed = [
            n for n, auc in known.items() if not auc["above_chance"] or verdicts.get(n) == NOT_SHOWN
        ]
        marks = [
            Mark(n, f"{a['value']:.2f}", a["value"], a["low"], a["high"], 0.5)
            for n, a in known.items()
        ]
        verdict = answer.verdict
        if failed:
            verdict += f" Not shown on {listed(failed)}."
        for word in (HOLDS, HOLDS_IN_PART, UNDECIDED, INSEPARABLE):
            if names := [n for n in known if n not in failed and verdicts.get(n) == word]:
                verdict += f" {word.capitalize()} on {listed(names)}."
        answer = replace(answer, verdict=verdict, marks=answer.marks + marks[:MAX_MARKS])
        details += [_corpus(name, rows, verdicts.get(name)) for name, rows in corpora.items()]
    for table in filter(results.has, ["hold_out_recovery", "external_recovery"]):
        details += recovery_sentences(results.table(table))
    if results.withheld_corpora:
        withheld = f" Withheld on {listed(results.withheld_corpora)}."
        answer = replace(answer, verdict=answer.verdict + withheld)
    return replace(answer, details=[first, *details, *_stability(results)])


def verdicts_of(adjusted: pd.DataFrame) -> dict[str, str]:
    if adjusted.empty:
        return {}
    return adjusted[adjusted["confound"] == "all"].set_index("corpus")["verdict"].to_dict()


def _lopsided(rows: pd.DataFrame) -> bool:
    rates = rows.loc[["sensitivity", "specificity"]]
    return bool(rows.at["auc", "above_chance"] and rates["high"].min() < LOPSIDED)


def _corpus(name: str, rows: pd.DataFrame, verdict: str | None) -> str:
    auc = rows.loc["auc"]
    if pd.notna(auc["not_tested"]):
        return f"It was not tested on {name}: {quoted(auc['not_tested'])}."
    rates = rows.loc[["sensitivity", "specificity"]].dropna(subset="value")
    at_threshold = " and ".join(f"its {n} is {estimate(row)}" for n, row in rates.iterrows())
    if pd.isna(auc["value"]):
        return f"On {name}, which has one class only, {at_threshold}."
    ranking = "is not shown to beat chance"
    if auc["above_chance"] or auc["high"] < 0.5:
        ranking = "beats chance" if auc["above_chance"] else "is worse than chance"
    text = (
        f"On {name}, its AUC is {auc_estimate(auc)}, so its ranking {ranking}. At the same "
        f"threshold, {at_threshold}."
    )
    return text + (
        f" Beyond that corpus's confounds, the verdict is “{verdict}”." if verdict else ""
    )


def _sites(table: pd.DataFrame) -> list[str]:
    found = []
    for metric in ("auc", "sensitivity", "specificity"):
        rows = table[table["metric"] == metric].dropna(subset="value").sort_values("value")
        if len(rows) > 1:
            form = "{:.2f} at {}" if metric == "auc" else "{:.0%} at {}"
            ends = (form.format(*rows.iloc[end][["value", "left_out"]]) for end in (0, -1))
            found.append(f"{title(metric)} runs from {' to '.join(ends)}")
    return [f"From site to site, its {'; '.join(found)}."] if found else []


def _harms(results: Results) -> list[str]:
    """A sentence for each change to the audio that is shown to cost accuracy, the worst first."""
    if not results.has("perturbations") or (table := results.table("perturbations")).empty:
        return []
    flips = table[table["metric"] == FLIPPED].set_index("perturbation")["change"]
    worse = table[(table["p_holm"] < ALPHA) & (table["change"] < 0)].sort_values("change")
    return [
        f"With {perturbation_title(row.perturbation)}, its {title(row.metric)} falls from "
        f"{row.before:.0%} to {row.after:.0%}, and {flips[row.perturbation]:.0%} of its "
        "decisions flip."
        for row in worse.drop_duplicates("perturbation").itertuples()
    ]


def _stability(results: Results) -> list[str]:
    found = _harms(results)[1:]  # the worst stands on the first screen
    if results.has("perturbations") and not _harms(results):
        table = results.table("perturbations")
        found.append(
            "The changes to the audio could not be tried, and their table says why."
            if table.empty
            else "No change to the audio is shown to cost accuracy. At most "
            f"{table['change'][table['metric'] == FLIPPED].max():.0%} of its decisions flip."
        )
    if len(retest := results.table("retest")):
        found.append(
            f"Over the {retest['n'][0]} speakers with repeat recordings, its score's test–retest "
            f"reliability (ICC) is {auc_estimate(retest.iloc[0], 'icc')}."
        )
    return found


def judged_gaps(results: Results, name: str) -> pd.DataFrame:
    """`external_gaps` or `perturbation_gaps`, with the verdicts that the report shows."""
    judge = "external" if name == "external_gaps" else "overall"
    if (gaps := optional(results, name)).empty or not results.has(judge):
        return pd.DataFrame()
    return unless_guessing(gaps, results.table(judge))


def other_gaps(results: Results) -> list[str]:
    """For the answer on subgroups."""
    found = []
    if len(gaps := judged_gaps(results, "external_gaps")):
        for name, rows in gaps[gaps["verdict"] == FOUND].groupby("corpus", sort=False):
            found.append(f"On {name}, it {failings(rows, results.label)}.")
    table = judged_gaps(results, "perturbation_gaps")
    if len(table) and CANNOT_BE_SAID not in set(table["verdict"]):
        rows = table[table["verdict"] == FOUND].sort_values("p_holm", kind="stable")
        for row in rows.drop_duplicates(["perturbation", "attribute"]).itertuples():
            found.append(
                f"With {perturbation_title(row.perturbation)}, the {title(row.metric)} for "
                f"{group_title(row.attribute, row.group_a)} moves by "
                f"{change(row.difference, row.low, row.high)} against that for "
                f"{group_title(row.attribute, row.group_b)}."
            )
        if rows.empty and results.has_all_of("perturbation_gaps"):
            found.append("No change to the audio is shown to cost one group more than another.")
    return found


def other_cautions(results: Results) -> list[Caution]:
    worst = [Caution(text, rivals=True) for text in _harms(results)[:1]]
    return [*worst, *about_other_corpora(results)]


def about_other_corpora(results: Results) -> list[Caution]:
    found = []
    if results.has("external"):
        for name, rows in results.table("external_flow").groupby("corpus", sort=False):
            found += recording_cautions(rows, f" of {name}")
        for row in results.table("external_differences").dropna(subset="finding").itertuples():
            found.append(
                Caution(f"In {row.corpus}, {quoted(row.finding)}.", row.aspect in OVERLAPS)
            )
    return found
