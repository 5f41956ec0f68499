"""The answers for a table of predictions, whose model voxaudit has never seen."""

from voxaudit.report.answers import Answer, for_whom, no_model
from voxaudit.report.answers.cautions import Caution, cautions
from voxaudit.report.answers.hears import NOT_HEARD
from voxaudit.report.answers.verdict import beyond_confounds
from voxaudit.report.results import Results

NOT_TESTED = Answer("Not tested.", ["A table of predictions holds no features to attack."])
LEAVE_ONE_OUT = (
    "Leave-one-out cross-validation does this to a model with no signal: leaving out a patient "
    "tips the training set towards the controls, and so lowers that patient's score."
)


def answers(results: Results) -> tuple[list[Answer], list[Caution]]:
    scores = results.table("overall").set_index("metric")
    details = []
    if "auc" not in scores.index:
        scores.loc["auc"] = scores.loc["uar"]
        details.append(
            "The table has no scores, so its AUC is that of the decisions, and equals UAR."
        )
    elif scores.at["auc", "high"] < 0.5:
        details.insert(0, below_chance(results.settings.get("one_class_folds")))
    works = scores.at["uar", "above_chance"]
    return [
        beyond_confounds(results, scores, details),
        NOT_HEARD,
        for_whom(results, scores.iloc[0]) if works else no_model(scores),
        NOT_TESTED,
    ], cautions(results, scores)


def below_chance(one_class_folds: bool | None) -> str:
    """`one_class_folds` is whether a fold lacks a class, or None for a table without folds."""
    if one_class_folds:
        return (
            f"The scores fall below chance. {LEAVE_ONE_OUT} So does any fold that lacks a class. "
            "Turning the scores round would give a false result. Use folds that keep the classes' "
            "shares."
        )
    if one_class_folds is None:
        return (
            f"The scores fall below chance. {LEAVE_ONE_OUT} Turn them round only if they are from "
            "a separate test set, and a low score was meant as ill."
        )
    return "The scores run against the label. If a low score was meant as ill, negate them."
