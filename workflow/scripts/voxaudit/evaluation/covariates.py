"""What is known of a corpus's recordings beside any prediction, and its tables about them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.corpora import confounds
from voxaudit.corpora.attributes import DEFAULT_ATTRIBUTES, attribute_table
from voxaudit.corpora.decisions import DECISION, TASK, as_confounds, decisions, together
from voxaudit.corpora.recordings import labelled, labels, read_recordings, read_tested
from voxaudit.errors import Skipped
from voxaudit.shortcuts.conditions import (
    DELIVERY,
    FORMAT,
    channel_columns,
    confound_columns,
    confound_table,
    crosstab,
    quality_table,
)
from voxaudit.stats.adjusted import RECORDING
from voxaudit.stats.folds import is_score
from voxaudit.stats.groups import INTERSECTION
from voxaudit.stats.score_checks import relation_table
from voxaudit.tables.results import Result, read_unless_skipped
from voxaudit.tables.users import column_name

Table: TypeAlias = pd.DataFrame
NO_AUDIO = "there is no audio to measure."
NO_CLASSES = "a score has no classes to count."
EVERYONE = "everyone"  # the one class of a score


@dataclass(frozen=True)
class Covariates:
    """Each table is indexed by recording, but for `conditions`."""

    label: str
    listed: Table  # every recording, as the corpus describes it
    labelled: Table  # those that are analysed, with their `truth`
    attributes: Table  # the subgroups
    confounds: Table
    symptoms: list[str]
    others: confounds.Others  # the columns that are neither confound nor symptom
    severities: pd.Series | None
    conditions: Table | None  # of recording, where there was audio to measure
    diagnosis: pd.Series | None = None  # the 0/1 label, where the outcome is a score

    def as_decided(self, rows: Table) -> "Covariates":
        """Where the predictions' `rows` are of several tasks, so is each confound's value."""
        if TASK not in rows:
            return self
        decision = decisions(self.labelled, self.listed)[DECISION]
        others = self.others._replace(tried=together(self.others.tried, decision))
        values = as_confounds(self.confounds, decision)
        varied = values.loc[:, values.nunique() > 1]
        conditions = (
            None if self.conditions is None else shared_conditions(self.conditions, decision)
        )
        return replace(self, confounds=varied, others=others, conditions=conditions)

    def channel(self) -> Table | None:
        """The recording conditions that the verdict adjusts for."""
        if self.conditions is None or RECORDING in map(column_name, self.symptoms):
            return None
        return channel_columns(self.conditions)

    def delivery(self) -> Table | None:
        """Length, level and pausing, which can be symptoms."""
        if self.conditions is None:
            return None
        return self.conditions.set_index("recording")[DELIVERY].add_prefix("<").add_suffix(">")

    def adjusted_for(self) -> Table:
        channel = self.channel()
        return self.confounds if channel is None else self.confounds.join(channel)

    def sites(self) -> pd.Series | None:
        return confounds.site_values(self.listed, self.label)

    def demographics(self) -> Table:
        return confounds.demographics(self.listed, self.label)


def shared_conditions(conditions: Table, decision: pd.Series) -> Table:
    """Each recording gets those of its whole decision."""
    each = conditions.set_index("recording").drop(columns="stands_out")
    shared = together(each.astype(dict.fromkeys(FORMAT, "str")), decision)
    return conditions.assign(**{name: values.to_numpy() for name, values in shared.items()})


def read_covariates(files: Mapping[str, Any], settings: Mapping[str, Any]) -> Covariates:
    """`files` has `recordings`, `faults`, any `conditions`, and an external corpus's `shared`.

    `settings` are those of a study's settings.json.
    """
    listed, label = read_recordings(files["recordings"]), settings["label"]
    if files.get("shared"):
        settings = _for_external(settings, listed)
    rows, cutoff = labelled(read_tested(files), label), settings["age_cutoff"]
    symptoms, severity = settings["symptoms"], settings["severity"]
    values = confounds.confound_values(
        listed, settings["confounds"], label, cutoff, symptoms=symptoms
    )
    diagnosis = settings.get("diagnosis")
    named = [*symptoms, *filter(None, [severity, diagnosis])]
    return Covariates(
        label,
        listed,
        rows,
        attribute_table(listed, settings["subgroups"], label, cutoff)[0],
        values,
        symptoms,
        confounds.other_values(listed, rows["truth"], list(values), label, named),
        confounds.named_column(listed, severity, label, "config: severity") if severity else None,
        read_unless_skipped(files["conditions"]) if files.get("conditions") else None,
        labels(listed, diagnosis) if diagnosis else None,
    )


def _for_external(settings: Mapping[str, Any], listed: Table) -> dict[str, Any]:
    """The config's subgroups and confounds, less those that this corpus has no column for."""

    def has(name: str) -> bool:
        return column_name(name) in (*listed, *DEFAULT_ATTRIBUTES)

    filled = {*listed.dropna(axis=1, how="all")} - {settings["label"]}
    filled |= {"age_group"} if "age" in filled else set()
    groups, named = settings["subgroups"], settings["confounds"]
    return {
        **settings,
        "subgroups": [n for n in groups if has(n) or all(map(has, n.split(INTERSECTION)))],
        "confounds": named and [name for name in named if column_name(name) in filled],
    }


def suspects(known: Covariates, audio_index: Table, age_cutoff: int) -> Table:
    """Each column that might give the label away."""
    names = list({column_name(name): name for name in ["gender", *known.attributes]}.values())
    groups, _ = attribute_table(known.labelled, names, known.label, age_cutoff)
    others = known.confounds.drop(columns=[*map(column_name, groups)], errors="ignore")
    return confound_columns(known.labelled, audio_index, groups.join(others))


def corpus_tables(known: Covariates, suspects: Table) -> dict[str, Result]:
    """What goes with the outcome besides the condition."""
    rows, scored = known.labelled, is_score(known.labelled["truth"])
    quality: Result = Skipped(NO_AUDIO)
    if (conditions := known.conditions) is not None:
        groups = rows[["truth"]].assign(truth=EVERYONE) if scored else rows[["truth"]]
        groups = groups if (sites := known.sites()) is None else groups.assign(site=sites)
        quality = quality_table(conditions[conditions["recording"].isin(groups.index)], groups)
    if scored:
        others = suspects.drop(columns=[known.label, "age_group"], errors="ignore")
        related = relation_table(rows, others.loc[rows.index])
        return {"quality": quality, "confounds": related, "confound_counts": Skipped(NO_CLASSES)}
    return {
        "quality": quality,
        "confounds": confound_table(rows, suspects),
        "confound_counts": crosstab(rows, suspects),
    }
