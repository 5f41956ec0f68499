"""The answer to what the headline hears, and what is said of it beside the clinical baseline."""

import pandas as pd

from voxaudit.report.answers import WITHHELD, Answer
from voxaudit.report.answers.cautions import Caution
from voxaudit.report.cells import difference
from voxaudit.report.names import counted, listed
from voxaudit.report.output import number, quoted
from voxaudit.report.results import Results
from voxaudit.report.tables.hears import BASELINE, METRICS, alike, measure_title, places
from voxaudit.stats.verdicts import BETTER, WORSE

NOT_HEARD = Answer("Not tested.", ["A table of predictions holds no audio to measure."])
MOST_NAMED = 3
NO_CAUSE = "A score can follow a measure without using it, since both can follow something else."


def what_it_hears(results: Results) -> Answer:
    if results.lacks("hears"):
        return WITHHELD
    if (table := results.table("hears")).empty:
        reason = results.skipped("hears")
        answer = Answer("Not tested.", [f"The test was skipped because {quoted(reason)}"])
    else:
        answer = hears_answer(table)
    return Answer(answer.verdict, answer.details + _beside_the_baseline(results))


def hears_answer(table: pd.DataFrame) -> Answer:
    followed = table[table["follows"]]
    if followed.empty:
        hidden = table[["low", "high"]].abs().max(axis=None)
        sentence = (
            f"It was set against {counted(len(table), 'measure')} of the voice, among "
            f"{alike(table)}. A correlation of up to {hidden:.2f} could have been missed."
        )
        return Answer("Its score is not shown to follow any clinical measure.", [sentence])
    groups = [rows for _, rows in followed.groupby("group", sort=False)]
    first, names = followed.iloc[0], [measure_title(rows["measure"].iloc[0]) for rows in groups]
    sentence = f"Among {alike(table)}, its score {_goes(first)}"
    if pd.notna(first["all_share"]):
        sentence += (
            f", and all the clinical measures together account for {_share(first, 'all_share')}"
        )
    more = [f"{len(names) - MOST_NAMED} more"] * (len(names) > MOST_NAMED)
    verdict = f"Its score follows {listed([*names[:MOST_NAMED], *more])}."
    return Answer(verdict, [f"{sentence}.", *map(_group, groups), NO_CAUSE])


def _goes(row: pd.Series) -> str:
    way = "higher" if row["r"] > 0 else "lower"
    return f"rises with {way} {measure_title(row['measure'])} (correlation {number(row['r'], 2)})"


def _share(row: pd.Series, name: str) -> str:
    """An estimate can pass either end, which no reader would take for a share."""
    value, low, high = (min(max(row[name + end], 0), 1) for end in ("", "_low", "_high"))
    return f"{value:.0%} of its accuracy (95% interval {100 * low:.0f} to {100 * high:.0f})"


def _group(rows: pd.DataFrame) -> str:
    first, others = rows.iloc[0], [*rows["measure"][1:].map(measure_title)]
    text = f"Its score {_goes(first)}"
    if pd.notna(first["share"]):
        text += f", which accounts for {_share(first, 'share')}"
    if others:
        text += (
            f". It also follows {listed(others)}, which move{'s' * (len(others) == 1)} with that"
        )
    return f"{text}."


def _compared(results: Results) -> pd.DataFrame:
    """Every place's row, with a name for the place."""
    tables = [
        results.table(name)
        for name in ("clinical_baseline", "external_clinical_baseline")
        if results.has(name)
    ]
    named = [table.assign(place=places(table)) for table in tables if len(table)]
    return pd.concat(named or [pd.DataFrame()], ignore_index=True).reindex(
        columns=["place", "metric", "model", "baseline", "verdict"]
    )


def _beside_the_baseline(results: Results) -> list[str]:
    if not results.has("clinical_baseline") or (table := results.table("clinical_baseline")).empty:
        return []
    main = table.iloc[0]
    found = [f"The baseline is {BASELINE}. {_ranks(main, 'this corpus')}"]
    if pd.notna(main["gain"]):
        adds = "adds" if main["gain_low"] > 0 else "is not shown to add anything"
        found.append(
            f"The model {adds} to the baseline: with both scores, the AUC changes by "
            f"{difference(main, 'gain')}."
        )
    others = _compared(results)[1:]
    return found + [_ranks(row, row["place"]) for _, row in others.iterrows()]


def _ranks(row: pd.Series, place: str) -> str:
    words = {BETTER: "does better than", WORSE: "does worse than"}
    return (
        f"On {place}, the model {words.get(row['verdict'], 'is not shown to differ from')} the "
        f"clinical baseline ({_both(row)})."
    )


def _both(row: pd.Series) -> str:
    model, baseline = (number(row[name], 2) for name in ("model", "baseline"))
    return f"{METRICS[row['metric']]} {model} against {baseline}"


def baseline_cautions(results: Results) -> list[Caution]:
    """Where the model is shown to do worse, which goes on the first screen."""
    table = _compared(results)
    if (worse := table[table["verdict"] == WORSE]).empty:
        return []
    found = (f"{row['place']} ({_both(row)})" for _, row in worse.iterrows())
    return [Caution(f"The model does worse than {BASELINE} on {listed(found)}.", rivals=True)]
