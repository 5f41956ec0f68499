"""`voxaudit adapt`: a saved model's threshold and calibration, fitted to a new site."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from voxaudit import __version__
from voxaudit.audit.tasks import by_model
from voxaudit.corpora.decisions import DECISION
from voxaudit.corpora.model import Problem
from voxaudit.corpora.problems import describe
from voxaudit.errors import InputError
from voxaudit.saved import audit, folder, tasks
from voxaudit.saved.card import RESEARCH_ONLY, adaptation_sentences, performance_in
from voxaudit.saved.judging import OF_A_SITE, REASONS, local_sounds, withheld
from voxaudit.saved.listing import with_decision
from voxaudit.saved.local_people import local_people
from voxaudit.stats.adaptation import Site, TooFewControls, controls_needed, fit_site, from_log_odds
from voxaudit.stats.performance import performance_table

USUAL_SPECIFICITY = 0.9
# The site's usual ranges are rounded outwards to these, so that no end is one person's value.
STEPS = {"seconds": 0.5, "bandwidth": 500, "level_db": 1, "outside": 0.05}
Values = str | Sequence[str] | None


class Adapted(NamedTuple):
    adaptation: dict[str, Any]  # as model.json records it
    left_out: pd.DataFrame  # `recording` and `reason`
    summary: str  # what the command prints


def adapt_model(
    model: str | Path,
    table: str | Path,
    out: str | Path,
    *,
    specificity: float | None = None,
    positive: Values = None,
    negative: Values = None,
    encoder: str | Path | None = None,
) -> Adapted:
    """Write the `model` into the folder `out`, with thresholds from the people in `table`.

    `specificity` is by default the one that the model promised. `positive` and `negative` are the
    label's values for patients and controls, unless those are 1 and 0.
    """
    place = folder.model_folder(Path(model))
    saved = folder.load_model(place)
    if "ends" in saved.facts:
        raise InputError(
            f"{place}: it estimates a score, so it has no threshold or risk to adapt. To see how "
            "it does at another site, add that site's corpus under `external`."
        )
    aim = saved.facts.get("specificity", USUAL_SPECIFICITY) if specificity is None else specificity
    if not 0 < aim < 1:
        raise InputError(f"--specificity: {aim:g} is not between 0 and 1; give one such as 0.9.")
    folder.require_room(Path(out))  # before the work
    given = {"positive": positive, "negative": negative}
    coding = {
        key: [*map(str, values if isinstance(values, list | tuple) else [values])]
        for key, values in given.items()
        if values is not None
    }
    # An earlier adaptation is replaced, and not built on.
    trained = {key: value for key, value in saved.facts.items() if key != "adaptation"}
    first = saved._replace(facts=trained)
    rows = local_people(first, Path(table), coding, encoder)
    known = _known_by_task(rows, first) if "tasks" in trained else _known(rows, rows.index, trained)
    used, left_out = rows[rows["left_out"].isna()], rows.dropna(subset="left_out")
    left_out = left_out[["recording", "left_out"]].rename(columns={"left_out": "reason"})
    notes = describe("adapt", [Problem("excluded", "", *row) for row in left_out.to_numpy()])
    counts = {"recordings": len(used), "left_out": len(left_out)}
    if "tasks" in trained and len(used):
        used = _decisions(used, first)
    try:
        margins, speakers = used["margin"].to_numpy(float), used["speaker"].to_numpy(str)
        site = fit_site(margins, used["truth"].to_numpy(), speakers, aim)
    except TooFewControls as few:
        raise InputError(
            f"{table}: {few}, and it has {few.controls} that can be used; add "
            f"{controls_needed(aim) - few.controls} more, or ask for a lower --specificity. "
            f"About 40 give a steadier threshold.\n{notes}".strip()
        ) from few

    adaptation = _record(saved.facts, site, used, aim) | known | counts
    facts = trained | {"format": folder.FORMAT, "trained_format": folder.trained_format(trained)}
    facts |= {"specificity": aim, "cut": site.cut, "threshold": _score_at(trained, site.threshold)}
    facts["adaptation"] = adaptation
    folder.write_model(saved._replace(facts=facts), performance_in(place / folder.CARD), Path(out))
    lines = [notes, *adaptation_sentences(facts), f"Wrote the model to {out}. {RESEARCH_ONLY}"]
    return Adapted(adaptation, left_out.reset_index(drop=True), "\n".join(filter(None, lines)))


def _decisions(rows: pd.DataFrame, model: folder.Saved) -> pd.DataFrame:
    """A row for each person and visit, with the margin of their tasks together."""
    rows = with_decision(rows)
    first = rows.drop_duplicates(DECISION).set_index(DECISION)
    return first.assign(margin=tasks.decide(model, rows)["margin"])


def _known_by_task(rows: pd.DataFrame, model: folder.Saved) -> dict[str, Any]:
    each = {
        task: known
        for task, own in by_model(rows, tasks.task_names(model.facts))
        if (known := _known(rows, rows.index[own], tasks.of_task(model, task).facts))
    }
    new = (sound for known in each.values() for sound in known.get("new_sounds", ()))
    return {"tasks": each, "new_sounds": [*dict.fromkeys(new)]}


def _known(rows: pd.DataFrame, own: pd.Index, trained: Mapping[str, Any]) -> dict[str, Any]:
    """What the site's `own` rows are like. Those that `score` would withhold there are left out."""
    heard = rows.loc[own, "heard"].dropna()
    known = _heard_at_the_site(rows, heard, trained) if len(heard) else {}
    used = rows.loc[own].query("left_out.isna()")
    if used.empty:
        return {}
    return known | {"usual_outside": _usual(used["outside"].astype(float).fillna(0))}


def _heard_at_the_site(
    rows: pd.DataFrame, heard: pd.Series, trained: Mapping[str, Any]
) -> dict[str, Any]:
    found = pd.DataFrame([each.found for each in heard], heard.index)
    limits, before = local_sounds(trained, found), trained.get("limits", {})
    reasons = heard.map(lambda each: withheld(each, {"limits": limits})).dropna()
    rows.loc[reasons.index, "left_out"] = reasons
    kept = found.drop(reasons.index)
    return {
        "limits": limits,
        "new_sounds": [s for s in OF_A_SITE if limits[s] is None and before.get(s) is not None],
        "usual_audio": {name: _usual(kept[name]) for name in kept if name not in REASONS},
    }


def _record(
    earlier: Mapping[str, Any], site: Site, used: pd.DataFrame, specificity: float
) -> dict[str, Any]:
    people = [used["speaker"][used["truth"] == label].nunique() for label in (0, 1)]
    return {
        "voxaudit": __version__,
        "from_sha256": folder.checksum(earlier),
        "replaces_another": "adaptation" in earlier,
        "specificity": specificity,
        "controls": people[0],
        "patients": people[1],
        "scale": asdict(site.scale) if site.scale else None,
        "auc": _auc(used) if site.scale else None,
        "flags_nobody": _has_a_ceiling(earlier) and from_log_odds(site.cut) >= 1,
    }


def _auc(used: pd.DataFrame) -> dict[str, Any]:
    """The ranking is not fitted here, so these people are a fair test of it."""
    frame = used[["speaker", "truth"]].assign(score=used["margin"], predicted=0)
    row = performance_table(frame).set_index("metric").loc["auc"]
    found = {name: round(float(row[name]), 3) for name in ("value", "low", "high")}
    return found | {"above_chance": bool(row["above_chance"])}


def _usual(values: pd.Series) -> list[float]:
    if values.empty:  # the refusal follows
        return []
    (low, high), step = values.quantile([0.05, 0.95]), STEPS[str(values.name)]
    return [round(step * math.floor(low / step), 2), round(step * math.ceil(high / step), 2)]


def _has_a_ceiling(facts: Mapping[str, Any]) -> bool:
    """Whether its margin is made from a share or a probability, which stops at 1."""
    if "tasks" in facts:
        return False
    return facts["study"] == "nusd" or facts["classifier"] in ("rf", "mlp")


def _score_at(facts: Mapping[str, Any], margin: float) -> float:
    if facts["study"] == "nusd":
        return from_log_odds(margin)
    return audit.score_at(facts, margin)
