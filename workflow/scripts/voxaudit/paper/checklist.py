"""TRIPOD+AI's items, with where a run answers each, and what it leaves to the authors."""

from typing import NamedTuple

from voxaudit.paper.text import cite, was_done
from voxaudit.report.catalogue import TABLE
from voxaudit.report.results import Results

NOTE = (
    f"The items are those of TRIPOD+AI{cite('collins2024')}, in short. Check the finished paper "
    "against the checklist itself."
)
ALL_OF_IT = "All of it."


class Item(NamedTuple):
    number: str
    topic: str
    sections: str = ""  # their keys
    shown: str = ""  # the names of tables and figures
    open: str = ""  # what only the authors can say


def checklist(results: Results) -> list[Item]:
    """Whoever lays it out drops the places that are not there."""
    own = results.study == "nusd" or (results.study != TABLE and results.has("choices"))
    model, how = ("model", "") if own else ("", "How the model was made.")
    clustered = any(was_done(results, name) for name in ("sites", "hold_out", "external"))
    elsewhere = bool(results.tested_elsewhere())
    updated = any(was_done(results, f"{name}_recovery") for name in ("external", "hold_out"))
    one_place = "This run compared no sites or corpora."
    no_update = "This run updated no model."
    return [
        Item(
            "1", "Title", open="Say whether the study develops or evaluates a model, and for whom."
        ),
        Item("2", "Abstract"),
        Item("3a–c", "Context, intended use and health inequalities"),
        Item("4", "Objectives"),
        Item("5a–b", "Sources and dates of the data"),
        Item("6a–c", "Setting, eligibility and treatments"),
        Item("7", "Data preparation", "data", open="What was done before voxaudit read the data."),
        Item("8a–c", "Outcome", "data", open="Its definition, its assessors, and their blinding."),
        Item("9a–c", "Predictors", model, open=how or "Why these, and how speech was recorded."),
        Item(
            "10", "Sample size", "data", open="How the size was arrived at, and why it is enough."
        ),
        Item("11", "Missing data", "data model confounds", "flow participants"),
        Item("12a", "How the data were divided", "validation", open=how),
        Item("12b–c", "Handling of predictors, and building the model", model, open=how),
        Item("12d", "Heterogeneity across clusters", "confounds elsewhere")
        if clustered
        else Item("12d", "Heterogeneity across clusters", open=one_place),
        Item("12e", "Measures of performance", "measures confounds"),
        Item("12f", "Model updating", "elsewhere" * updated, open=no_update * (not updated)),
        Item("12g", "How predictions were calculated", "model software"),
        Item("13", "Class imbalance", open="It does not apply to a score.")
        if results.is_scored
        else Item("13", "Class imbalance", f"{model} measures", open=how),
        Item("14", "Fairness", "gaps"),
        Item("15", "Model output and threshold", "model", open="Why the output suits its use."),
        Item("16", "Training against evaluation data", "validation elsewhere", "", how)
        if not elsewhere
        else Item(
            "16", "Training against evaluation data", "elsewhere", "", "How the corpora differ."
        ),
        Item("17", "Ethical approval"),
        Item("18a–d", "Funding, conflicts of interest, protocol and registration"),
        Item("18e–f", "Sharing of data and code", "software", open="Where each can be had."),
        Item("19", "Patient and public involvement"),
        Item("20a", "Flow of participants", "participants", "flow"),
        Item(
            "20b", "Their characteristics", "participants", "participants", "Dates and treatments."
        ),
        Item("20c", "Evaluation data against development data")
        if elsewhere or not own
        else Item("20c", "Evaluation data against development data", "validation"),
        Item("21", "Participants and events in each analysis", "participants accuracy", "flow"),
        Item("22", "Model specification", "model", open="Where the model itself can be had."),
        Item(
            "23a",
            "Performance, overall and by subgroup",
            "accuracy verdict subgroups",
            "clinical agreement gaps",
        ),
        Item("23b", "Performance across clusters", shown="sites hold_out external")
        if clustered
        else Item("23b", "Performance across clusters", open=one_place),
        Item("24", "Results of updating", "travel", "external_recovery hold_out_recovery")
        if updated
        else Item("24", "Results of updating", open=no_update),
        Item("25", "Interpretation"),
        Item("26", "Limitations", "limitations", open="Those that a run cannot know."),
        Item("27a–c", "Use in care, and next steps"),
    ]


def left_open(item: Item, answered: bool) -> str:
    if answered or not (item.sections or item.shown):
        return item.open or ALL_OF_IT * (not answered)
    return ALL_OF_IT
