"""What the first answer says beside its word, so that it claims no more than was tested."""

import pandas as pd

from voxaudit.report.cells import difference, p_is
from voxaudit.report.names import listed, people, title
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import MIN_COVERAGE
from voxaudit.stats.adjusted import RECORDING

# Under this AUC, no threshold gets much over 65% of both classes right.
USABLE_AUC = 0.7
BARELY_ABOVE_CHANCE = 0.55
# A threshold is lopsided if it leaves one class under this rate, and useless under this UAR too.
LOPSIDED, USABLE_UAR = 0.5, 0.6
MOST_SITES = 5


def reservations(
    results: Results, overall: pd.DataFrame, auc: float, low: float, high: float
) -> str:
    """For a model that works: how its verdict's sentence goes on."""
    buts = []
    if optional(results, "sites").get("differ", pd.Series()).any():
        buts.append("not equally at every site")
    if high < USABLE_AUC:
        buts.append("it is too weak to use")
    elif auc < USABLE_AUC or low <= BARELY_ABOVE_CHANCE:
        buts.append("it may be too weak to use")

    rates, (ill, well) = overall.loc[["sensitivity", "specificity"]], people(results.label)
    worse, uar = rates["high"].idxmin(), overall.loc["uar"]
    does, whom = ("misses", ill) if worse == "sensitivity" else ("flags", well)
    lopsided = rates.at[worse, "high"] < LOPSIDED
    if (lopsided and uar["value"] < USABLE_UAR) or (auc >= USABLE_AUC and uar["high"] < USABLE_UAR):
        buts.append("its threshold is useless")
    elif lopsided:
        buts.append(f"its threshold {does} most {whom}")
    return f", but {', and '.join(buts)}" if buts else ""


def beside_the_verdict(results: Results) -> tuple[list[str], list[str]]:
    """The sentences that count against the model, for the first screen, and the others."""
    found = []
    if len(delivery := optional(results, "delivery").dropna()):
        text = (
            "With length, level and pausing alike too, which can be symptoms, the AUC is "
            f"{delivery['adjusted_auc'].iloc[0]:.2f}."
        )
        found.append((text, False))
    if len(added := optional(results, "added")):
        row = added.iloc[0]
        rivals = row["lead_high"] < 0 or (row["lead"] <= 0 and row["alone"] >= USABLE_AUC)
        found.append((_added(row), rivals))
    if len(sites := optional(results, "sites")) and sites["auc"].count() > 1:
        known = sites.dropna(subset="auc").sort_values("auc", ascending=False)
        found.append((_sites(known), sites["differ"].any()))
    return [text for text, bad in found if bad], [text for text, bad in found if not bad]


def untested(results: Results) -> list[str]:
    found, quality, adjusted = [], optional(results, "quality"), results.table("adjusted")
    if not results.has_audio:
        found.append(
            "With no audio, these were not tested: recording conditions, shortcuts in the sound, "
            "changes to it, and what the model hears."
        )
    elif RECORDING not in set(adjusted.get("confound", [])):
        found.append("Recording conditions were not tested.")
    elif len(quality) and quality["n_snr"].sum(skipna=False) < MIN_COVERAGE * quality["n"].sum():
        found.append("The audio has no pauses, so the only background tested was a steady hiss.")
    return found + ["Confounds that were not measured remain."] * bool(len(adjusted))


def optional(results: Results, name: str) -> pd.DataFrame:
    """A table that this run may lack."""
    return results.table(name) if results.has(name) else pd.DataFrame()


def _added(row: pd.Series) -> str:
    names = row["beside"].split(" and ")
    known, gives = listed(map(title, names)), "give" if len(names) > 1 else "gives"
    better = ", which beats the model" * bool(row["lead_high"] < 0)
    return (
        f"{known[0].upper()}{known[1:]} alone {gives} an AUC of {row['alone']:.2f}{better}. The "
        f"model's raw score adds {difference(row, 'gain')} to that."
    )


def _sites(sites: pd.DataFrame) -> str:
    each = [f"{row.auc:.2f} at {row.site}" for row in sites.itertuples()]
    aucs = f"is {listed(each)}" if len(each) <= MOST_SITES else f"runs from {each[-1]} to {each[0]}"
    differ, p = sites[["differ", "p_differ"]].iloc[0]
    test = "" if pd.isna(p) else f" ({p_is(p)})"
    return f"Its AUC {aucs}, and the sites {'' if differ else 'are not shown to '}differ{test}."
