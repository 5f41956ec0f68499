"""Is a gap a threshold problem (equal AUC, unequal rates) or a representation problem?

The first of these that fits is the diagnosis:

- `no gap to explain`: no gap was found for the pair.
- `threshold`: a rate differs, and the AUC gap's whole interval is within `AUC_MARGIN`. That takes
  many hundreds of speakers a group.
- `representation`: AUC differs.
- `threshold, representation not excluded`: the intervals of the gaps in sensitivity and specificity
  lie on opposite sides of zero.
- `undetermined`: anything else.

The `cause` is `representation or case mix` if AUC differs and too few patients have a severity, and
`case mix not excluded` if no gap that was found is still significant at equal severity.
"""

import pandas as pd

from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.verdicts import FOUND

REPRESENTATION = "representation"
THRESHOLD = "threshold"
THRESHOLD_AT_LEAST = "threshold, representation not excluded"
UNDETERMINED = "undetermined"
NOTHING = "no gap to explain"
# One group's patients may be milder, which gives any model a gap in sensitivity and AUC.
UNCHECKED = "representation or case mix"
CASE_MIX = "case mix not excluded"

# AUCs count as equal only when their gap's whole interval lies within this margin.
AUC_MARGIN = 0.05
PAIR = ["attribute", "group_a", "group_b"]


def diagnosis_table(
    gaps: pd.DataFrame, *, auc_margin: float = AUC_MARGIN, adjusted: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each pair of groups in a `gap_table`, with the cause that the evidence supports.

    An AUC gap that is merely not significant does not show equal AUC, so a small cohort's gap is
    usually undetermined. `adjusted` is the same gaps' `adjusted_gap_table`. `diagnosis` is the
    pattern of the gaps, and `cause` what may be said of it once case mix is allowed for.
    """
    pairs: dict[tuple, dict[str, dict]] = {}
    for row in gaps.to_dict("records"):
        pairs.setdefault(tuple(row[name] for name in PAIR), {})[row["metric"]] = row
    rows = []
    for pair, metrics in pairs.items():
        auc = [metrics.get("auc", {}).get(name, float("nan")) for name in ("gap", "low", "high")]
        rates = [metrics[name]["gap"] for name in ("sensitivity", "specificity")]
        rows.append((*pair, *rates, *auc, _diagnose(metrics, auc_margin)))
    gap_columns = ["sensitivity_gap", "specificity_gap", "auc_gap", "auc_low", "auc_high"]
    table = pd.DataFrame(rows, columns=[*PAIR, *gap_columns, "diagnosis"])
    return table.assign(cause=[_cause(row, gaps, adjusted) for row in table.to_dict("records")])


def _cause(pair: dict, gaps: pd.DataFrame, adjusted: pd.DataFrame | None) -> str:
    unchecked = UNCHECKED if pair["diagnosis"] == REPRESENTATION else pair["diagnosis"]
    if adjusted is None:
        return unchecked
    found = gaps[
        (gaps[PAIR] == [pair[key] for key in PAIR]).all(axis=1) & (gaps["verdict"] == FOUND)
    ]
    if pair["diagnosis"] == REPRESENTATION:
        found = found[found["metric"] == "auc"]
    both = found.merge(adjusted, on=[*PAIR, "metric"], suffixes=("", "_adjusted"))
    if both["p_adjusted"].isna().all():
        return unchecked
    remains = (both["p_adjusted"] < ALPHA) & (both["gap"] * both["gap_adjusted"] > 0)
    return pair["diagnosis"] if remains.any() else CASE_MIX


def _diagnose(metrics: dict[str, dict], auc_margin: float) -> str:
    if not any(row["verdict"] == FOUND for row in metrics.values()):
        return NOTHING
    sens, spec = metrics["sensitivity"], metrics["specificity"]
    if auc := metrics.get("auc"):
        # This comes first: in a large cohort, an AUC gap too small to matter is still significant.
        alike = -auc_margin < auc["low"] and auc["high"] < auc_margin
        if alike and FOUND in (sens["verdict"], spec["verdict"]):
            return THRESHOLD
        if auc["verdict"] == FOUND:
            return REPRESENTATION
    # One group is flagged more often in both classes, which is what a shifted threshold does.
    if sens["low"] > 0 > spec["high"] or spec["low"] > 0 > sens["high"]:
        return THRESHOLD_AT_LEAST
    return UNDETERMINED
