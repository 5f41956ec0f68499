"""The three answers for a table of predictions, whose model voxaudit has never seen."""

from voxaudit.report.answers import Answer, for_whom, no_model
from voxaudit.report.answers.below_chance import below_chance
from voxaudit.report.answers.cautions import Caution, cautions
from voxaudit.report.answers.verdict import beyond_confounds
from voxaudit.report.results import Results

UNSEEN = (
    "These figures hold only if no speaker in the table took part in training or tuning the model "
    "that scored them. voxaudit cannot know that."
)
NOT_TESTED = Answer("Not tested.", ["A table of predictions holds no features to attack."])


def answers(results: Results) -> tuple[list[Answer], list[Caution]]:
    scores = results.table("overall").set_index("metric")
    details = [UNSEEN]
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
        for_whom(results, scores.iloc[0]) if works else no_model(scores),
        NOT_TESTED,
    ], cautions(results, scores)
