"""A user's labels, decisions and scores, under voxaudit's names and with voxaudit's meaning."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from voxaudit.corpora.confounds import MAX_CODES
from voxaudit.corpora.manifest_labels import by_values, is_plain
from voxaudit.corpora.values import held, matches
from voxaudit.errors import InputError
from voxaudit.stats.rates import auc
from voxaudit.stats.risk import as_risks
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.users import MISSING, numbers, parse_column, parse_label


def _spellings(*names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.sub("_", gap, name) for name in names for gap in "_ .-"))


# voxaudit's name comes first, and the others count only in a table that lacks it.
TRUTH = _spellings("truth", "y_true", "true_label", "ground_truth", "actual", "label", "target")
PREDICTED = _spellings(
    *("predicted", "y_pred", "y_hat", "pred", "prediction", "predicted_label", "pred_label")
)
SCORE = _spellings(
    *("score", "y_score", "y_prob", "y_proba", "prob", "proba", "probability", "pred_prob"),
    *("predicted_probability", "logit", "confidence"),
)
THRESHOLD = 0.5
# How well `score` ranks `predicted`. Thresholds that differ by fold or group leave it higher.
REVERSED_UNDER, UNRELATED_UNDER = 0.25, 0.7
# Nearer to 0 or 1 than this, a confidence cannot be told from a risk with several thresholds.
CLEAR_OF_THE_ENDS = 0.1
FEWEST_MIXED = 10


def with_our_names(table: pd.DataFrame, place: str) -> tuple[pd.DataFrame, list[str]]:
    table = table.assign(**{name: _as_shares(table[name]) for name in SCORE if name in table})
    theirs: dict[str, str] = {}
    for ours, *others in (TRUTH, PREDICTED, SCORE):
        found = [name for name in others if name in table and ours not in table]
        if ours == "score":  # a clinician's `confidence` can be a word
            found = [name for name in found if numbers(table[name]).notna().all()]
        if len(found) > 1 and ours != "score" and table[found].nunique(axis=1).max() > 1:
            raise InputError(
                f"{place}: {found[0]!r} and {found[1]!r} could each be `{ours}`; "
                "give the right one that name."
            )
        theirs |= {ours: found[0]} if found else {}
    # Keras's `y_pred` is a probability.
    fractions = "predicted" in theirs and (numbers(table[theirs["predicted"]]) % 1 > 0).any()
    if fractions and "score" not in {*table, *theirs}:
        theirs["score"] = theirs.pop("predicted")
    notes = [f"the column `{name}` is taken as `{ours}`" for ours, name in theirs.items()]
    return table.rename(columns={name: ours for ours, name in theirs.items()}), notes


def _as_shares(cells: pd.Series) -> pd.Series:
    """A spreadsheet saves a cell that is formatted in percent as `60%`."""
    shares = numbers(cells.str.removesuffix("%").str.strip()) / 100
    return cells.mask(cells.str.endswith("%") & shares.notna(), shares.round(12).map(str))


def holds_a_score(table: pd.DataFrame) -> bool:
    """Whether `truth` is a score, and the model's output an estimate of it.

    A few whole numbers on both sides may be classes. Decisions or probabilities beside a score
    are of a label that the user has yet to cut from it.
    """
    truth, output = numbers(table["truth"]), numbers(table.get("predicted", table.get("score")))
    is_between = (output.dropna() % 1 > 0).any() and truth.nunique() > 2
    if 2 * truth.count() <= len(truth) or not (is_between or truth.nunique() > MAX_CODES):
        return False
    return bool(truth.dropna().between(0, 1).all() or not output.dropna().between(0, 1).all())


def as_estimates(table: pd.DataFrame, place: str) -> tuple[pd.DataFrame, list[str]]:
    """One model's rows, with the true score in `truth` and its estimate in `predicted`."""
    notes = ["`truth` is taken as a score, and the model's output as its estimate"]
    if "predicted" not in table:
        table = table.rename(columns={"score": "predicted"})
    for name in ("truth", "predicted"):
        if (coded := is_missing_code(table[name], piles=name == "truth")).any():
            raise _coded(table[name], coded, place)
    return table, notes


def _coded(cells: pd.Series, coded: pd.Series, place: str) -> InputError:
    return InputError(
        f"{place}, row {coded.idxmax()}, column {cells.name!r}: {cells[coded].iloc[0]!r} is "
        "a code for a missing value; score every row, or remove those that have no score."
    )


def as_meant(
    table: pd.DataFrame, coding: Mapping[str, Any], place: str
) -> tuple[pd.DataFrame, list[str]]:
    """One model's rows, with 1 for a patient and a score that is higher for one; and notes."""
    several = "predicted" in table and "positive" in coding and table["predicted"].nunique() > 2
    table, notes = _with_classes(table.copy(), coding, place)
    if "score" in table and (coded := is_missing_code(table["score"], piles=False)).any():
        raise _coded(table["score"], coded, place)
    scores = numbers(table.get("score", pd.Series("", table.index)))
    if "predicted" not in table:
        if as_risks(scores.to_numpy()) is None:
            raise InputError(
                f"{place}: it has no column 'predicted', nor a probability in every row's `score` "
                "to make one from; add the model's decisions as 'predicted'."
            )
        if scores.min() >= THRESHOLD:
            raise InputError(
                f"{place}: no `score` is under {THRESHOLD}, so it may be the model's confidence in "
                "its own answer; add those answers as the column 'predicted'."
            )
        table["predicted"] = (scores > THRESHOLD).astype(int).astype(str)
        notes.append(
            "the table has no decisions, so the score is taken as the probability of being a "
            f"patient, and one over {THRESHOLD} as a yes"
        )
    elif scores.notna().all() and "risk_prevalence" not in table:  # as in our headline.tsv
        predicted = parse_column(table, "predicted", parse_label, place)
        fits = table.filter(["repeat", "fold"])
        if top := _top_of_confidence(predicted, scores, fits, several, place):
            table["score"] = table["score"].where(predicted == 1, (top - scores).round(12).map(str))
            notes.append(
                "`score` is the model's confidence in its own answer, so where the answer is no, "
                f"{top} − score is taken as the probability of being a patient"
            )
    return table, notes


def _with_classes(
    table: pd.DataFrame, coding: Mapping[str, Any], place: str
) -> tuple[pd.DataFrame, list[str]]:
    cells = table["truth"]
    if "positive" not in coding:
        if "negative" in coding:
            raise InputError(f"{place}: --negative needs --positive beside it; add that.")
        labels = {text for text in cells.unique() if is_plain(pd.Series([text]))}
        others = ~(cells.isin(labels) | cells.str.lower().isin(MISSING) | is_missing_code(cells))
        if others.sum() > 1:  # one is a slip, which is refused with its row
            raise InputError(
                f"{place}: `truth` holds {held(cells)}. Say who is a patient with --positive VALUE."
                + " If it is a score, add --as-score." * bool(numbers(cells).notna().all())
            )
        return table, []
    found = by_values(cells, coding, place, dash="--")
    if found.missing.any():
        raise InputError(
            f"{place}, row {found.missing.idxmax()}, column 'truth': the label is missing "
            f"({cells[found.missing].iloc[0]!r}); fill it in, or remove the row."
        )
    kept, notes = found.labels.notna(), list(map(str, found.doubts))
    if not kept.all():
        notes.append(
            f"rows that are neither positive nor negative are left out: {held(cells[~kept])}"
        )
    table = table[kept].assign(truth=found.labels[kept].astype(str))
    if "predicted" in table:
        decisions = table["predicted"]
        named = [*cells.unique(), *coding["positive"], *coding.get("negative", [])]
        known, flagged = (matches(decisions, each, "")[0] for each in (named, coding["positive"]))
        # Beside labels of 0, 1 and 2, decisions of 0 and 1 are still a no and a yes.
        yes_or_no = is_plain(decisions) and decisions.nunique() == 2 and not flagged.any()
        if yes_or_no and matches(decisions, coding.get("negative", []), "")[0].all():
            raise InputError(
                f"{place}: `predicted` holds only 0 and 1, which are both controls' values; "
                "give the decisions in the values of `truth`, or make `truth` 0 and 1."
            )
        if known.all() and not yes_or_no:
            table["predicted"] = flagged.astype(int).astype(str)
        elif is_plain(decisions):
            notes.append(f"a `predicted` of 1 is taken to mean {' or '.join(coding['positive'])}")
        else:
            raise InputError(
                f"{place}, row {known.idxmin()}, column 'predicted': {decisions[~known].iloc[0]!r} "
                "is no value of `truth`; use the same values in both, or 0 and 1."
            )
    return table, notes


def _top_of_confidence(
    predicted: pd.Series, scores: pd.Series, fits: pd.DataFrame, several: bool, place: str
) -> int | None:
    """1 or 100 for a confidence in the decision, and None for a score that the decision follows.

    A confidence in one of `several` classes says too little of the positive one.
    """
    unrelated = InputError(
        f"{place}: `predicted` does not follow from `score`, which may be the model's "
        "confidence in its own answer, or a clinical score; give the model's score for the "
        "positive class, or rename that column."
    )
    if not predicted.any() and scores.between(THRESHOLD, 1).all() and scores.nunique() > 1:
        raise unrelated
    if predicted.nunique() < 2 or _follows(predicted, scores, fits):
        return None
    agreement = auc(predicted.to_numpy(), scores.to_numpy())
    if several and agreement < 1 - CLEAR_OF_THE_ENDS:
        raise unrelated
    top = next((top for top in (1, 100) if scores.between(top / 2, top * 1.000001).all()), None)
    if top and CLEAR_OF_THE_ENDS < agreement < 1 - CLEAR_OF_THE_ENDS:
        return top
    if agreement < REVERSED_UNDER and (not top or _follows(predicted, -scores, fits)):
        raise InputError(
            f"{place}: `score` runs against `predicted`, since the rows that are predicted 1 have "
            "the lower scores; give the score of the positive class, such as 1 − score."
        )
    if top or agreement < UNRELATED_UNDER:
        raise unrelated
    return None


def _follows(predicted: pd.Series, scores: pd.Series, fits: pd.DataFrame) -> bool:
    """Whether one threshold gives the decisions, or one for each fitted model."""
    yes, no = scores.where(predicted == 1), scores.where(predicted == 0)
    if yes.min() >= no.max() or fits.columns.empty:
        return bool(yes.min() >= no.max())
    fit = fits.groupby(list(fits)).ngroup()
    margins = (yes.groupby(fit).min() - no.groupby(fit).max()).dropna()
    # A fit with one kind of decision, as when one speaker is left out, shows nothing.
    return bool(fit.isin(margins.index).sum() >= FEWEST_MIXED and (margins >= 0).all())
