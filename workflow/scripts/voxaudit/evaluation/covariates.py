"""What is known of a corpus's recordings beside any prediction, and its tables about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.corpora import confounds
from voxaudit.corpora.attributes import DEFAULT_ATTRIBUTES, attribute_table
from voxaudit.corpora.recordings import labelled, read_recordings, read_tested
from voxaudit.errors import Skipped
from voxaudit.shortcuts.conditions import (
    channel_columns,
    confound_columns,
    confound_table,
    crosstab,
    quality_table,
)
from voxaudit.stats.adjusted import RECORDING
from voxaudit.stats.groups import INTERSECTION
from voxaudit.tables.results import Result, read_result
from voxaudit.tables.users import column_name

Table: TypeAlias = pd.DataFrame
NO_AUDIO = "a table of predictions holds no audio to measure."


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

    def channel(self) -> Table | None:
        """The recording conditions that the verdict adjusts for."""
        if self.conditions is None or RECORDING in map(column_name, self.symptoms):
            return None
        return channel_columns(self.conditions)

    def adjusted_for(self) -> Table:
        channel = self.channel()
        return self.confounds if channel is None else self.confounds.join(channel)

    def sites(self) -> pd.Series | None:
        return confounds.site_values(self.listed, self.label)

    def demographics(self) -> Table:
        return confounds.demographics(self.listed, self.label)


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
    named = [*symptoms, *filter(None, [severity])]
    return Covariates(
        label,
        listed,
        rows,
        attribute_table(listed, settings["subgroups"], label, cutoff)[0],
        values,
        symptoms,
        confounds.other_values(listed, rows["truth"], list(values), label, named),
        confounds.named_column(listed, severity, label, "config: severity") if severity else None,
        read_result(files["conditions"]) if files.get("conditions") else None,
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
    """What sets the classes apart besides the condition."""
    quality: Result = Skipped(NO_AUDIO)
    if (conditions := known.conditions) is not None:
        groups, sites = known.labelled[["truth"]], known.sites()
        groups = groups if sites is None else groups.assign(site=sites)
        quality = quality_table(conditions[conditions["recording"].isin(groups.index)], groups)
    return {
        "quality": quality,
        "confounds": confound_table(known.labelled, suspects),
        "confound_counts": crosstab(known.labelled, suspects),
    }
