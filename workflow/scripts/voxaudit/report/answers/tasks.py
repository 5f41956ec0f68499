"""What the answers say where a decision rests on several tasks."""

from voxaudit.report.answers.limits import optional
from voxaudit.report.names import listed, title
from voxaudit.report.output import number
from voxaudit.report.results import Results
from voxaudit.stats.intervals import ALPHA

MOST_NAMED = 4


def task_sentences(results: Results) -> list[str]:
    if (table := optional(results, "tasks")).empty:
        return []
    text = "It gives one result a person and visit, from whichever tasks they did."
    best = table.dropna(subset="value").nlargest(MOST_NAMED, "value")
    if len(best):
        alone = listed(f"{number(row.value, 2)} for {row.task}" for row in best.itertuples())
        text += f" From one task alone, its {title(best['metric'].iloc[0])} is {alone}."
    adding = table["task"][(table["p_holm"] < ALPHA) & (table["adds"] > 0)]
    if len(adding):
        return [f"{text} Leaving out {' or '.join(adding)} is shown to cost accuracy."]
    if "tasks" in results.withheld:  # one that adds may be among the withheld rows
        return [text]
    return [f"{text} No task is shown to add to the others."]
