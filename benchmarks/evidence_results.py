"""What the evidence page reads from a finished run. No statistic is computed here."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evidence_runs import LOCAL_CONTROLS, Run, external_name
from voxaudit.report.answers.limits import LOPSIDED
from voxaudit.report.names import feature_title, listed, model_name, title
from voxaudit.stats.adaptation import CONTROLS
from voxaudit.stats.verdicts import FOUND
from voxaudit.tables import read_table
from voxaudit.tables.columns import of_model
from voxaudit.tables.results import read_result, read_unless_skipped


@dataclass(frozen=True)
class Finished:
    run: Run
    out: Path

    @property
    def results(self) -> Path:
        return self.out / self.run.name / "results"

    def path(self, name: str) -> Path:
        return self.results / self.run.study / "tables" / f"{name}.tsv"

    def table(self, name: str) -> pd.DataFrame:
        return read_result(self.path(name))

    def rows(self, name: str, **where: object) -> pd.DataFrame:
        table = self.table(name)
        return table[(table[list(where)] == pd.Series(where, dtype=object)).all(axis=1)]

    def row(self, name: str, **where: object) -> pd.Series:
        """The one row that fits. A second would make the page show whichever came first."""
        rows = self.rows(name, **where)
        if len(rows) != 1:
            raise ValueError(f"{self.path(name)}: {len(rows)} rows have {where}, and one must.")
        return rows.iloc[0]

    def overall(self, metric: str) -> pd.Series:
        return self.row("overall", headline=True, metric=metric)

    @property
    def adjusted(self) -> pd.Series:
        return self.table("adjusted").iloc[-1]

    @property
    def confounds(self) -> str:
        return listed(self.table("adjusted")["confound"][:-1].map(title))

    @property
    def picked(self) -> pd.Series:
        return self.row("choices", picked=True)

    @property
    def model(self) -> str:
        return model_name(self.picked)

    @property
    def feature(self) -> str:
        return feature_title(*self.picked[["feature", "layer"]])

    def matched(self, metric: str) -> pd.Series | None:
        if read_unless_skipped(self.path("matched")) is None:
            return None
        return self.row("matched", dataset_config="matched", metric=metric)

    def elsewhere(self, corpus: str, metric: str) -> pd.Series:
        return self.row("external", corpus=external_name(corpus), metric=metric)

    def verdict_on(self, corpus: str) -> str:
        rows = self.rows("external_adjusted", corpus=external_name(corpus))
        return str(rows["verdict"].iloc[-1])

    def is_lopsided_on(self, corpus: str) -> bool:
        rates = (self.elsewhere(corpus, name)["value"] for name in ("sensitivity", "specificity"))
        return bool(min(rates) < LOPSIDED)

    def beside_baseline(self, corpus: str) -> pd.Series:
        return self.row("external_clinical_baseline", corpus=external_name(corpus))

    def with_controls(self, corpus: str, metric: str, people: int = LOCAL_CONTROLS) -> pd.Series:
        where = {"corpus": external_name(corpus), "local": CONTROLS, "people": people}
        return self.row("external_recovery", metric=metric, **where)

    @property
    def rmse(self) -> pd.Series:
        return self.row("agreement", metric="rmse")

    def rmse_of(self, baseline: str) -> pd.Series:
        return self.row("baselines", baseline=baseline, metric="rmse")

    def changed(self, perturbation: str, metric: str) -> pd.Series:
        return self.row("perturbations", perturbation=perturbation, metric=metric)

    @property
    def gaps(self) -> pd.DataFrame:
        gaps = of_model(self.table("gaps"), self.overall("uar"))
        return gaps.assign(attribute=gaps["attribute"].map(title))

    @property
    def found_gaps(self) -> pd.DataFrame:
        """None where the decisions are not shown to beat guessing, as in the report."""
        return self.gaps[(self.gaps["verdict"] == FOUND) & self.overall("uar")["above_chance"]]

    def attack(self, name: str) -> pd.Series:
        return self.row("privacy", attack=name, **self.picked[["feature", "layer"]])

    @property
    def people(self) -> pd.DataFrame:
        """For the labels 0 and 1: the recordings, the speakers and the recordings' mean age."""
        recordings = read_table(self.results / self.run.study / "recordings.tsv")
        return recordings.groupby(self.run.label_column).agg(
            recordings=("recording", "size"), speakers=("speaker", "nunique"), age=("age", "mean")
        )

    @property
    def speakers(self) -> int:
        return int(self.row("flow", stage="speakers")["n"])

    @property
    def answers(self) -> str:
        lines = (self.results / "answers.txt").read_text(encoding="utf-8").splitlines()
        return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines)
