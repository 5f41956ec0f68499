"""What the report says of the model before it judges it: what it does, and how it was tested."""

import pandas as pd

from voxaudit.corpora.formats import FORMATS
from voxaudit.corpora.model import NO_SPEAKERS
from voxaudit.report.answers.audit import model_in_words, rarely_chosen
from voxaudit.report.answers.limits import optional, untested
from voxaudit.report.catalogue import TABLE
from voxaudit.report.cells import in_units
from voxaudit.report.names import listed, model_name, people
from voxaudit.report.results import Results

CONDITIONS = {
    "ci": "cognitive impairment",
    "ad": "Alzheimer's disease",
    "depression": "depression",
    "gender": "gender",
    "age": "age",
    "mmse": "the MMSE score",
    "hamd": "the HAM-D score",
}
MOST_TASKS = 3
UNSEEN = (
    "These figures hold only if no speaker in the table took part in training or tuning the model "
    "that scored them. voxaudit cannot know that."
)
RESEARCH_ONLY = "It is not validated for any decision about a person."
ONE_CELL = "one fixed feature and classifier"
# Why a table's figures are not the headline's.
OTHER_FIGURES = {
    "cross_validation": (
        f"Each row here is {ONE_CELL}, used in every fold. That is another model, unless the "
        "config names it as the headline. One that was picked for doing best here flatters."
    ),
    "subgroups": "Each row here is for one subgroup, and names its model, which can be another.",
    "matched": "The figures for the matched cohort are from fewer speakers.",
    "models": "The rows that are not marked as the headline are other models.",
    "shortcuts": "Each UAR here is that of a shortcut, and not of the model.",
    "encoders": "Each column here is another model, which may use only that feature.",
    "mitigation": f"This table is for {ONE_CELL}, which need not be that model.",
    "scores": "This table gives another measure, for every setting and each choice of epoch.",
    "audit-replication": (
        f"Each figure below is for {ONE_CELL}, fitted as in that study and tested on its splits, "
        "which hold only some of the speakers. The best of many is shown, which flatters it."
    ),
    "nusd-replication": (
        "The figures below use that study's measure, F1, and its choice of the epoch on the "
        "speakers who are then scored, which flatters them."
    ),
}


def condition(results: Results) -> str:
    """What the model detects or estimates: the config's words, or else its column's name."""
    if named := results.settings.get("condition") or CONDITIONS.get(results.label):
        return named
    if results.study == TABLE:
        return "a score" if results.is_scored else "a condition"
    return f"“{results.label}”"


def task(results: Results) -> str:
    """What the speakers did, as far as the config or the corpus says."""
    corpus = results.settings.get("corpus", {})
    if named := results.settings.get("task") or (corpus and FORMATS[corpus["format"]].task):
        return "an interview" if named == "interview" else named
    if len(tasks := optional(results, "tasks")) > MOST_TASKS:
        return "several speech tasks"
    if len(tasks):
        return f"the tasks {listed(f'“{name}”' for name in tasks['task'])}"
    return "speech" if results.has_audio else "a table of voice features"


def heading(results: Results) -> str:
    verb = "Predicting" if results.label == "gender" else "Detecting"
    verb = "Estimating" if results.is_scored else verb
    return f"{verb} {condition(results)} from {task(results)}"


def purpose(results: Results) -> str:
    """What the model does, and what it is made of."""
    if results.is_scored:
        return f"The model estimates each speaker's score{_from(results)}."
    (ill, well), corpus = people(results.label), results.settings.get("corpus", {})
    text = f"The model tells {ill} from {well}{_from(results)}."
    if results.label == "gender":
        return text
    if corpus.get("format", "manifest") != "manifest":
        return f"{text} Patients are the speakers with {condition(results)}."
    if results.study == TABLE:
        return f"{text} Patients are the speakers whom the table marks as positive."
    given = corpus.get("positive", 1)
    values = " or ".join(map(str, given if isinstance(given, list) else [given]))
    return f"{text} Patients are the speakers whose “{results.label}” is {values}."


def _from(results: Results) -> str:
    if results.study == "nusd" and not results.lacks("overall"):
        best = results.table("overall").query("headline").iloc[0]
        return f", with the network {model_name(best)}"
    if len(choices := optional(results, "choices")):
        name = model_in_words(choices.query("picked").iloc[0], results)
        return f", by {name}" if len(choices) == 1 else f". Fitted on everyone, it is {name}"
    return ""


def why_it_differs(results: Results, name: str) -> str:
    """For a table, or the replication, whose figures could be taken for the headline's."""
    if name not in OTHER_FIGURES or not results.has("overall") or results.lacks(name):
        return ""
    if results.has(name):
        table = results.table(name)
        if table.empty or (name == "subgroups" and table.get("headline", pd.Series()).all()):
            return ""
    own = results.table("overall").query("headline").set_index("metric")["value"]
    figure = f"RMSE is {in_units(own['rmse'])}" if results.is_scored else f"UAR is {own['uar']:.0%}"
    return f"The model's own {figure}, as on the main page. {OTHER_FIGURES[name]}"


def limits(results: Results) -> list[str]:
    """How far the answers can be trusted."""
    return [_tested(results), *rarely_chosen(results), *untested(results), RESEARCH_ONLY]


def _tested(results: Results) -> str:
    if results.study == TABLE:
        return UNSEEN
    if results.study == "audit" and not results.has("choices"):
        text = "It was supplied already trained, and was tested on this corpus"
    elif NO_SPEAKERS in results.remarks:
        text = (
            "No column names the speakers, so these figures hold only if each recording is of "
            "another person. It was tested on recordings that training never saw"
        )
    elif results.has("hold_out"):
        text = "Each site was scored by a model that was not trained there"
    else:
        text = "It was tested on speakers of this corpus whom training never saw"
    if others := results.tested_elsewhere():
        return f"{text}, and it was also tested on {listed(others)}."
    return f"{text}, but no other corpus was tried."
