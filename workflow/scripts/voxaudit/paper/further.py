"""The Results that follow the verdict: what it hears, subgroups, other sites, and privacy."""

from collections.abc import Iterable, Iterator

import pandas as pd

from voxaudit.paper.text import headline_of, see
from voxaudit.report.answers.elsewhere import verdicts_of
from voxaudit.report.answers.limits import optional
from voxaudit.report.answers.nusd import judged_setting
from voxaudit.report.cells import (
    amount,
    auc_estimate,
    change,
    correlation,
    difference,
    estimate,
    in_units,
    p_is,
)
from voxaudit.report.guesses import against_chance
from voxaudit.report.names import feature_title, listed, model_name, perturbation_title, title
from voxaudit.report.output import number
from voxaudit.report.results import Results
from voxaudit.report.tables.augmentation import tested_on
from voxaudit.report.tables.hears import alike, measure_title, places
from voxaudit.report.tables.scores import CORRELATIONS
from voxaudit.stats.adaptation import CONTROLS
from voxaudit.stats.changes import NARROWED, REVERSED, WIDENED
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.verdicts import BETTER, FOUND, NOT_FOUND, TOO_FEW, WORSE
from voxaudit.tables.columns import of_model

Sentences = Iterator[str]
IN_UNITS = ("rmse", "mae", "bias")
LOCAL_CONTROLS = 40
MOST_GAPS = 8


def outline(results: Results) -> list[tuple[str, str, list[Iterable[str]]]]:
    sites = [_elsewhere(results), _recovery(results), _changed(results), _augmented(results)]
    return [
        ("heard", "What the model hears", [_hears(results), _baseline(results)]),
        ("subgroups", "Gaps between subgroups", [_gaps(results), _mitigated(results)]),
        ("travel", "Other sites and conditions", [*sites]),
        ("leaks", "What the features give away", [_attacks(results)]),
    ]


def rows_where(table: pd.DataFrame, filled: str = "", **values: object) -> list[pd.Series]:
    """Those with these values, and with a figure in the column `filled`."""
    rows = (row for _, row in table.astype(object).iterrows())
    wanted = (row for row in rows if all(row[name] == value for name, value in values.items()))
    return [row for row in wanted if not filled or pd.notna(row[filled])]


def grouped(table: pd.DataFrame, column: str) -> list[tuple[str, pd.DataFrame]]:
    groups = table.groupby(column, sort=False) if len(table) else []
    return [(str(name), rows.set_index("metric")) for name, rows in groups]


def figure(row: pd.Series, metric: str, value: str = "value") -> str:
    """With its interval, as that metric is written."""
    if metric in IN_UNITS:
        return amount(row)
    write = auc_estimate if metric == "auc" else correlation if metric in CORRELATIONS else estimate
    return write(row, value)


def each_metric(rows: pd.DataFrame, metrics: str) -> str:
    """Such as `an AUC of 0.81 (…) and a UAR of 74% (…)`. `rows` are indexed by metric."""
    known = [name for name in metrics.split() if pd.notna(rows["low"].get(name))]
    parts = [
        f"{'an' if name in ('auc', 'rmse', 'mae') else 'a'} {title(name)} of "
        f"{figure(rows.loc[name], name)}"
        for name in known
    ]
    return listed(parts) if parts else ""


def _shift(row: pd.Series, value: str) -> str:
    """A difference with its interval, in the unit of its metric."""
    if row["metric"] in IN_UNITS:
        return amount(row[[value, "low", "high"]].rename({value: "value"}))
    return change(*row[[value, "low", "high"]]).replace(" (", " (95% interval ")


def _hears(results: Results) -> Sentences:
    if (table := optional(results, "hears")).empty:
        return
    followed, pointer = table[table["follows"]], see(results, figures="hears")
    if followed.empty:
        yield f"The model's output was not shown to follow any clinical measure{pointer}."
        return
    leading = (
        f"{measure_title(row['measure'])}, at {correlation(row, 'r')}"
        for _, row in followed.drop_duplicates("group").iterrows()
    )
    yield (
        f"Among {alike(table)}, the model's output followed {len(followed)} of {len(table)} "
        f"clinical measures{pointer}. Taking the strongest of any that move together, it "
        f"correlated with {'; with '.join(leading)}."
    )
    if pd.notna((row := table.iloc[0])["all_share"]):
        # An estimate can pass either end, which no reader would take for a share.
        shares = row[["all_share", "all_share_low", "all_share_high"]].astype(float).clip(0, 1)
        share = estimate(shares.set_axis(["value", "low", "high"]))
        yield f"Together, the measures accounted for {share} of its accuracy."


def _baseline(results: Results) -> Sentences:
    findings = {BETTER: "did better", WORSE: "did worse"}
    for name in ("clinical_baseline", "external_clinical_baseline"):
        if (table := optional(results, name)).empty:
            continue
        for row in rows_where(table.assign(place=places(table)), "low"):
            lead = row.rename({"low": "difference_low", "high": "difference_high"})
            yield (
                f"On {row['place']}, the clinical baseline's {title(row['metric'])} was "
                f"{number(row['baseline'], 2)} and the model's {number(row['model'], 2)}, a "
                f"difference of {difference(lead, 'difference')}, so the model "
                f"{findings.get(row['verdict'], 'was not shown to differ')}."
            )


def beats_chance(results: Results) -> bool:
    """Or else a gap would be one between guesses."""
    tried = against_chance(results.table("scores" if results.study == "nusd" else "overall"))
    return bool(of_model(tried, headline_of(results, "overall").iloc[0])["works"].all())


def _gaps(results: Results) -> Sentences:
    gaps = headline_of(results, "gaps")
    if not beats_chance(results):
        yield "The model was not shown to beat chance, so no gap between subgroups is interpreted."
        return
    if len(gaps):
        found = gaps[gaps["verdict"] == FOUND].sort_values("p_holm", kind="stable")
        shown = " that can be shown" * ("gaps" in results.withheld)
        yield (
            f"Of {len(gaps)} comparisons between subgroups{shown}, {len(found) or 'none'} found a "
            f"gap after correction{see(results, 'gaps', 'headline_gaps')}."
        )
        yield from map(_gap, rows_where(found[:MOST_GAPS]))
        if few := (gaps["verdict"] == TOO_FEW).sum():
            yield f"In {few}, a group was too small to tell."
        if len(told := gaps["detectable_holm"][gaps["verdict"] == NOT_FOUND].dropna()):
            size = in_units(told.max()) if results.is_scored else f"{100 * told.max():.0f} points"
            yield f"Where none was detected, a gap of up to {size} could have been missed."
    if results.withheld_gaps:
        yield "At least one gap was found among groups whose results are withheld."
    elif results.lacks("gaps"):
        yield "The results by subgroup are withheld."


def _gap(row: pd.Series) -> str:
    groups = f"“{row['group_a']}” less “{row['group_b']}”"
    return (
        f"By {title(row['attribute'])}, the gap in {title(row['metric'])} for {groups} was "
        f"{_shift(row, 'gap')}, with a corrected {p_is(row['p_holm'])}."
    )


def _mitigated(results: Results) -> Sentences:
    tried = [name for name in ("headline_mitigation", "mitigation") if results.has(name)]
    if not (tried and results.has("choices") and results.has_all_of(tried[0])):
        return
    table = results.table(tried[0])
    for row in rows_where(table, "low", quantity="uar"):
        own = table[(table["attribute"] == row["attribute"]) & (table["method"] == row["method"])]
        moved = own[(own["quantity"] == "gap") & own["verdict"].isin([NARROWED, REVERSED, WIDENED])]
        effects = [f"{each.verdict} a gap in {title(each.metric)}" for each in moved.itertuples()]
        yield (
            f"For {title(row['attribute'])}, mitigation by {row['method']} "
            f"{listed(dict.fromkeys(effects or ['was not shown to narrow a gap']))}, and changed "
            f"the UAR by {_shift(row, 'change')}."
        )


def _elsewhere(results: Results) -> Sentences:
    metrics = "r ccc rmse" if results.is_scored else "auc sensitivity specificity"
    for n, (name, rows) in enumerate(grouped(optional(results, "hold_out"), "left_out")):
        if found := each_metric(rows, metrics):
            yield f"At the site {name}, it had {found}{see(results, 'hold_out') * (n == 0)}."
    verdicts = verdicts_of(optional(results, "external_adjusted"))
    for n, (name, rows) in enumerate(grouped(optional(results, "external"), "corpus")):
        if not (found := each_metric(rows, metrics)):
            yield f"The model could not be tested on {name}."
            continue
        pointer = see(results, "external", "external") * (n == 0)
        yield f"On {name}, in {rows['n'].max():.0f} speakers, the model had {found}{pointer}."
        if name in verdicts:
            yield f"Beyond that corpus's confounds, the verdict was “{verdicts[name]}”."
    if results.withheld_corpora:
        yield f"The results on {listed(results.withheld_corpora)} are withheld."


def _recovery(results: Results) -> Sentences:
    for name in ("hold_out_recovery", "external_recovery"):
        if (table := optional(results, name)).empty:
            continue
        own, pointer = (
            table[table["local"] == CONTROLS].dropna(subset="value"),
            see(results, "", name),
        )
        for site, rows in own.groupby(table.columns[0], sort=False):
            rates = rows.pivot(index="people", columns="metric", values="value").dropna()
            if "specificity" not in rates or 0 not in rates.index or len(rates) < 2:
                continue
            size = min(rates.index[1:], key=lambda n: abs(n - LOCAL_CONTROLS))
            moves = (
                f"its {metric} from {rates.at[0, metric]:.0%} to {rates.at[size, metric]:.0%}"
                for metric in rates.columns[::-1]
            )
            aim = 100 * rows["aimed_specificity"].iloc[0]
            yield (
                f"At {site}, setting the threshold for {aim:g}% specificity on {size} local "
                f"controls, in place of the training set's, took {listed(moves)}, on average"
                f"{pointer}."
            )
            pointer = ""


def _changed(results: Results) -> Sentences:
    if (table := optional(results, "perturbations")).empty:
        return
    metric = "rmse" if results.is_scored else "uar"
    changes = (
        f"{_shift(row, 'change')} with {perturbation_title(row['perturbation'])}"
        for row in rows_where(table, "low", metric=metric)
    )
    yield f"The {title(metric)} changed by {listed(changes)}{see(results, 'perturbations')}."
    stood = table["perturbation"][(table["metric"] == metric) & (table["p_holm"] < ALPHA)]
    if stood.empty:
        yield "None of those changes stood after correction."
    else:
        yield f"After correction, a change was shown with {listed(map(perturbation_title, stood))}."


def _augmented(results: Results) -> Sentences:
    if (table := optional(results, "augmentation")).empty:
        return
    metric = "rmse" if results.is_scored else "uar"
    rows = rows_where(table.assign(where=tested_on(table)), "low", metric=metric)
    changes = listed(f"{_shift(row, 'change')} {row['where']}" for row in rows)
    yield (
        f"Against the same model without them, training on degraded copies changed the "
        f"{title(metric)} by {changes}{see(results, 'augmentation')}."
    )


def _attacks(results: Results) -> Sentences:
    if (table := optional(results, "privacy")).empty:
        return
    if results.study == "nusd":
        scores = headline_of(results, "scores")
        model = judged_setting(scores[scores["reported"]], results.settings["models"])
        source = f"the embedding of {model_name(model)}"
    elif results.has("choices"):
        model = results.table("choices").query("picked").iloc[0]
        source = f"the features ({feature_title(model['feature'], model['layer'])})"
    else:  # they are of other models than the supplied one
        return
    rows, pointer = of_model(table, model), see(results, "privacy")
    for row in rows_where(rows, "low", attack="linear_probe"):
        yield (
            f"From {source}, a linear attacker named the right one of {row['speakers']} speakers "
            f"in {estimate(row)} of trials, where traits alone would give "
            f"{row['gender_alone']:.1%}{pointer}."
        )
        if results.study == "nusd" and model["setting"] != "baseline":
            moved = row[["change", "change_low", "change_high"]].set_axis(["change", "low", "high"])
            shift = _shift(pd.concat([moved, row[["metric"]]]), "change")
            yield f"Against the unprotected baseline, that was a change of {shift}."
    for row in rows_where(rows, "low", attack="verification"):
        yield f"In telling whether two samples were of one speaker, the error was {estimate(row)}."
    for row in rows_where(rows, "low", attack="gender"):
        yield f"Gender was inferred with a UAR of {estimate(row)}."
    identity = rows["verdict"][
        rows["attack"].isin(["linear_probe", "nonlinear_probe", "verification"])
    ]
    if (identity != "skipped").any():
        leaks = "leaked" if (identity == "leaks").any() else "was not shown to leak"
        yield f"By these attacks, the speaker's identity {leaks}."
