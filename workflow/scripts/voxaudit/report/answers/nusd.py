"""The NUSD study's answers, from the speakers that took no part in choosing an epoch."""

import pandas as pd

from voxaudit.report.answers import WITHHELD, Answer, for_whom, leak_answer, no_model
from voxaudit.report.answers.cautions import Caution, cautions
from voxaudit.report.answers.hears import what_it_hears
from voxaudit.report.answers.verdict import beyond_confounds
from voxaudit.report.cells import change, estimate
from voxaudit.report.guesses import against_chance, unless_guessing
from voxaudit.report.names import (
    EVALUATIONS,
    counted,
    is_variant,
    method_title,
    model_name,
    model_title,
)
from voxaudit.report.results import Results
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.verdicts import FOUND
from voxaudit.tables.columns import of_model

ANOTHER_NETWORK = "That network is the one judged for privacy, and not the most accurate one."
SETTING = ["model", "setting"]
ATTACKERS_CHANGE = ["change", "change_low", "change_high"]


def answers(results: Results) -> tuple[list[Answer], list[Caution]]:
    scores = results.table("scores")
    scores = scores[scores["headline"] & scores["reported"]]
    uars = against_chance(scores)
    best = of_model(uars, results.table("overall").query("headline").iloc[0]).iloc[0]
    own = of_model(scores, best).set_index("metric")
    warnings = cautions(results, own)
    details = [
        f"Of {len(uars)} models and methods, {uars['works'].sum() or 'none'} beat chance after "
        f"Holm's correction, on {best['speakers']} speakers "
        f"({EVALUATIONS[best['set'], best['epoch']]}).",
        f"The model is the best of them, {model_name(best)}, with a macro F1 of "
        f"{estimate(own.loc['f1_macro'])}. As the best of {len(uars)}, it flatters a little. "
        "The verdict allows for that.",
        _comparisons(results.table("comparisons")),
    ]
    leaks, privacy = WITHHELD, results.table("privacy")
    if not results.lacks("privacy"):
        leaks = _does_it_leak(privacy, uars, results.settings["models"])
        if model_name(judged_setting(uars, results.settings["models"])) != model_name(best):
            leaks.details[0] += f" {ANOTHER_NETWORK}"
        leaks.details.extend(_variants(privacy, results.table("comparisons")))
    overall = results.table("overall").query("headline").set_index("metric")
    return [
        beyond_confounds(results, overall, details),
        what_it_hears(results),
        _for_whom(results, best, len(uars)) if best["works"] else no_model(overall),
        leaks,
    ], warnings


def _comparisons(table: pd.DataFrame) -> str:
    if table.empty:
        return "No two methods were compared."
    differ = [
        f"With {model_title(row.model)}, the F1 of {method_title(row.setting_a)} is "
        f"{100 * abs(row.difference):.0f} points {'above' if row.difference > 0 else 'below'} that "
        f"of {method_title(row.setting_b)}."
        for row in table[table["headline"] & (table["p_holm"] < ALPHA)].itertuples()
    ]
    return " ".join(differ) or "No method is shown to beat another."


def _for_whom(results: Results, best: pd.Series, settings: int) -> Answer:
    answer, gaps = for_whom(results, best), results.table("gaps")
    if settings > 1 and not gaps.empty and results.has_all_of("gaps"):
        others = unless_guessing(gaps, results.table("scores")).drop(of_model(gaps, best).index)
        found = (others["verdict"] == FOUND).sum()
        answer.details.append(
            f"This is for {model_name(best)}. In the other models and methods, the tests find "
            f"{counted(found, 'gap') if found else 'no gap'}."
        )
    return answer


def judged_setting(settings: pd.DataFrame, models: list[str]) -> pd.Series:
    """NUSD, or else USD, of the first of `models` that is more than a baseline."""
    settings = settings[~settings["setting"].map(is_variant)]
    last = settings.groupby("model").tail(1).set_index("model", drop=False).loc[models]
    protected = last[last["setting"] != "baseline"]
    return (last if protected.empty else protected).iloc[0]


def _does_it_leak(privacy: pd.DataFrame, settings: pd.DataFrame, models: list[str]) -> Answer:
    protected = judged_setting(settings, models)
    model = privacy[privacy["model"] == protected["model"]].set_index(["setting", "attack"])
    attacks = model.loc[protected["setting"]]
    answer = leak_answer(attacks, f"From one segment's embedding in {model_name(protected)}")
    refitted, paper = attacks.loc["linear_probe"], model["value"].xs("paper_probe", level="attack")
    if protected["setting"] != "baseline" and refitted["verdict"] != "skipped":
        answer.details.append(
            "Against the unprotected baseline, the attacker's accuracy changes by "
            f"{change(*refitted[ATTACKERS_CHANGE])}."
        )
        answer.details.append(
            f"Wang et al.'s (2023) fixed probe gives {paper['baseline']:.0%} for the baseline and "
            f"{paper[protected['setting']]:.0%} here, and {paper['reseeded']:.0%} for a baseline "
            "with merely another seed."
        )
    return answer


def _variants(privacy: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    """What each variant does to the stronger of the two refitted probes, and to F1."""
    probes = privacy[privacy["attack"].isin(["linear_probe", "nonlinear_probe"])]
    probes = probes[probes["setting"].map(is_variant) & probes["value"].notna()]
    sentences = []
    for _, rows in probes.groupby(SETTING, sort=False):
        probe = rows.loc[rows["value"].idxmax()]
        f1 = comparisons[comparisons["headline"] & (comparisons["setting_b"] == "baseline")]
        f1 = of_model(f1.rename(columns={"setting_a": "setting"}), probe).iloc[0]
        sentences.append(
            f"With {model_name(probe)}, the better attacker reaches {estimate(probe)}. Against the "
            f"baseline that is {change(*probe[ATTACKERS_CHANGE])}, and macro F1 changes by "
            f"{change(*f1[['difference', 'low', 'high']])}."
        )
    return sentences
