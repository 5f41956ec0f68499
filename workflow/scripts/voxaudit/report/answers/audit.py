"""The audit's answers. All describe the headline, so that only one model is tried."""

from dataclasses import replace

import pandas as pd

from voxaudit.features.names import CLINICAL
from voxaudit.report.answers import WITHHELD, Answer, for_whom, leak_answer, no_model
from voxaudit.report.answers.augmentation import augmentation_sentences
from voxaudit.report.answers.cautions import Caution, cautions
from voxaudit.report.answers.elsewhere import other_cautions, other_gaps, with_other_sites
from voxaudit.report.answers.hears import baseline_cautions, what_it_hears
from voxaudit.report.answers.tasks import task_sentences
from voxaudit.report.answers.verdict import beyond_confounds
from voxaudit.report.cells import change, p_is, percent
from voxaudit.report.names import feature_title, listed, title
from voxaudit.report.results import Results
from voxaudit.stats.changes import NARROWED, NO_GAP, REVERSED, WIDENED
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.verdicts import TOO_FEW
from voxaudit.tables.columns import of_model

FEW_FOLDS = 0.5
LEARNERS = {
    "svm": "a support vector machine",
    "rf": "a random forest",
    "mlp": "a neural network",
}
NO_EFFECT = "is not shown to narrow a gap"
NO_FEATURES = Answer(
    "Not tested.", ["A supplied model gives only a score, and no features to attack."]
)


def answers(results: Results) -> tuple[list[Answer], list[Caution]]:
    scores = results.table("overall").query("headline").set_index("metric")
    details = [*task_sentences(results), describe_model(results), *augmentation_sentences(results)]
    if results.has("choices"):
        details += _signal(results.table("signal"), scores)
    whom = (
        _for_whom(results, scores.iloc[0]) if scores.at["uar", "above_chance"] else no_model(scores)
    )
    return [
        with_other_sites(beyond_confounds(results, scores, details), results),
        what_it_hears(results),
        replace(whom, details=whom.details + other_gaps(results)),
        privacy_answer(results),
    ], [
        *cautions(results, scores),
        *_supplied(results, scores),
        *other_cautions(results),
        *baseline_cautions(results),
        *(_leaked(results.table("selection")) if results.has("selection") else []),
    ]


def model_in_words(cell: pd.Series, results: Results) -> str:
    """Such as `a random forest on MFCC features`."""
    features = feature_title(cell["feature"], cell["layer"])
    if cell["feature"] in results.settings.get("feature_tables", ()):
        features = f"the table “{cell['feature']}”"
    elif cell["feature"] != CLINICAL:
        features += " features"
    return f"{LEARNERS.get(cell['classifier'], title(cell['classifier']))} on {features}"


def describe_model(results: Results) -> str:
    if not results.has("choices"):
        model = results.table("models").query("headline").iloc[0]
        if results.is_scored:
            return f"The model is {_origin(model)}. Its output is taken as its estimate."
        threshold = "is set on other speakers of this corpus"
        if pd.notna(model["threshold"]):
            threshold = f"is {model['threshold']:g}"
        return (
            f"The model is {_origin(model)}. It was never refitted, and its threshold {threshold}."
        )
    choices = results.table("choices")
    picked = choices.query("picked").iloc[0]
    name = model_in_words(picked, results)
    if "audited" in results.settings:
        return f"The model is {name}, which the config names."
    if len(choices) == 1:
        return f"The model is {name}, in every fold of the cross-validation."
    how = "learner that come closest on its training speakers"
    if not results.is_scored:
        how = "classifier that do best on its training speakers, with class weights"
    return (
        f"The model is the nested choice: each fold of the cross-validation takes the feature and "
        f"{how}. On everyone, that picks {name}, as {picked['folds'] or 'none'} of "
        f"the {choices['folds'].sum()} folds did."
    )


def rarely_chosen(results: Results) -> list[str]:
    """The figures are those of a way of choosing, and not of the one model that is kept."""
    if not results.has("choices") or (choices := results.table("choices")).empty:
        return []
    picked, folds = choices.query("picked").iloc[0], choices["folds"].sum()
    if picked["folds"] >= FEW_FOLDS * folds:
        return []
    count = f"only {picked['folds']}" if picked["folds"] else "none"
    return [
        f"The model to be saved, {model_in_words(picked, results)}, was chosen in {count} of the "
        f"{folds} folds, so the accuracy here is {'mostly ' * bool(picked['folds'])}that of other "
        "choices."
    ]


def _origin(model: pd.Series) -> str:
    if pd.isna(model["positive_class"]):
        return f"{model['feature']}, {model['origin']}"
    return (
        f"{model['feature']}, an audio classifier from {model['origin']} whose class "
        f"{model['positive_class']} is taken for the condition"
    )


def unknown_training(results: Results) -> list[Caution]:
    if not results.has("models"):
        return []
    models, first = results.table("models").dropna(subset="origin"), not results.has("choices")
    verb = "were" if len(models) > 1 else "was"
    text = (
        f"voxaudit cannot know whom {listed(models['feature'])} {verb} "
        "trained on. Any of these speakers who took part flatters the figures."
    )
    return [Caution(text, rivals=first)]


def _supplied(results: Results, scores: pd.DataFrame) -> list[Caution]:
    if not (found := unknown_training(results)):
        return []
    models, first = results.table("models").dropna(subset="origin"), not results.has("choices")
    if first and scores.at["auc", "high"] < 0.5:
        text = "The model's scores run against the label. A high score must mean the condition."
        found.append(Caution(text, rivals=True))
    for model in models[models["predicted_positive"].isin([0, 1])].itertuples():
        text = (
            f"At its threshold, {model.feature} gives everyone the same answer. If its scores are "
            "no probabilities, give it a “threshold”, or “threshold: fitted”."
        )
        found.append(Caution(text, rivals=model.headline))
    return found


def _signal(signal: pd.DataFrame, scores: pd.DataFrame) -> list[str]:
    """It adds something only where the model itself is not shown to beat chance."""
    if scores.at["auc", "above_chance"]:
        return []
    best = signal.loc[signal["z"].idxmax()]
    if best["p_family"] >= ALPHA:
        return ["A stronger test does not show that any of the features carries the label, either."]
    return [
        f"A stronger test does find the label in the features, best in "
        f"{feature_title(best['feature'], best['layer'])} ({p_is(best['p_family'])}). So a "
        "model may work with more speakers, though a confound could give that result too."
    ]


def _leaked(selection: pd.DataFrame) -> list[Caution]:
    if selection.empty or not (leaked := selection["leaked_test_recordings"].max()):
        return []
    text = (
        f"The replication's splits are by recording, so on average up to {leaked:.1f} test "
        "recordings in a split come from a training speaker. That flatters its tables, and not "
        "the main page's answers."
    )
    return [Caution(text)]


def _for_whom(results: Results, cell: pd.Series) -> Answer:
    answer = for_whom(results, cell)
    tried = [name for name in ("headline_mitigation", "mitigation") if results.has(name)]
    # A supplied model cannot be refitted.
    if tried and results.has("choices") and results.has_all_of(tried[0]):
        answer.details.extend(_mitigations(results.table(tried[0])))
    return answer


def _mitigations(table: pd.DataFrame) -> list[str]:
    sentences = []
    for (attribute, method), rows in table.groupby(["attribute", "method"], sort=False):
        gaps, uar = rows[rows["quantity"] == "gap"], rows[rows["quantity"] == "uar"].iloc[0]
        effects = [
            f"{row.verdict} the gap in {title(row.metric)} ({row.group_a} − {row.group_b}) from "
            f"{percent(row.before)} to {percent(row.after)} points"
            for row in gaps[gaps["verdict"].isin([NARROWED, REVERSED, WIDENED])].itertuples()
        ]
        none_found = gaps["verdict"].isin([NO_GAP, TOO_FEW]).all()
        nothing = "was tried, though no gap had been found" if none_found else NO_EFFECT
        sentences.append(
            f"For {title(attribute)}, mitigation by {method} {' and '.join(effects) or nothing}. "
            f"It changed UAR by {change(*uar[['change', 'low', 'high']])}."
        )
    return sentences


def privacy_answer(results: Results) -> Answer:
    if not results.has("choices"):
        return NO_FEATURES
    cell = results.table("choices").query("picked").iloc[0]
    if results.lacks("privacy"):
        return WITHHELD
    attacks = of_model(results.table("privacy"), cell).set_index("attack")
    source = f"From the model's features ({feature_title(cell['feature'], cell['layer'])}) of "
    if cell["feature"] not in results.settings["feature_tables"]:
        return leak_answer(attacks, f"{source}{results.settings['pieces']['seconds']:g} s of audio")
    answer = leak_answer(attacks, f"{source}one recording")
    limits = (
        "The attacker holds a person's other rows of the table, which may share a room and a "
        "microphone. Short pieces of audio were not tested."
    )
    return replace(answer, details=[*answer.details, limits])
