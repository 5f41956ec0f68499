"""The audit and its replication at 5,000 speakers: each rule's work, on synthetic features.

A rule that fits many models shares them among its threads, so one share of its work is timed. Each
runs on one thread and in a process of its own. Its inputs are drawn at their full size, so the rest
of the grid need not run.
"""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from timing import gigabytes, machine, report_limit
from voxaudit.audit.classifiers import fit_model
from voxaudit.audit.cohorts import FULL_COHORT, draw_cohorts, members
from voxaudit.audit.design import DEFAULT_AUDITED, Cell, Task
from voxaudit.audit.hold_out import cohort_folds
from voxaudit.audit.inputs import fit_inputs
from voxaudit.audit.leakage import feature_leakage
from voxaudit.audit.paper import performance
from voxaudit.audit.paper.chance import best_by_chance, shuffled_labels
from voxaudit.audit.paper.grid import split_predictions, task_sides
from voxaudit.audit.paper.subgroups import subgroup_table
from voxaudit.audit.paper.tables import read_grid
from voxaudit.audit.predictions import first_cell
from voxaudit.audit.procedure import fit_procedure
from voxaudit.audit.splits import cohort_split
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.confounds import confound_values, other_values
from voxaudit.evaluation.evaluate import evaluate
from voxaudit.evaluation.verdict import adjusted, other_columns
from voxaudit.shortcuts.conditions import confound_table
from voxaudit.shortcuts.models import model_splits, shortcut_features, shortcut_table
from voxaudit.stats.association import signal_table
from voxaudit.stats.clinical import decision_table, roc_table
from voxaudit.tables import write_table
from voxaudit.tables.columns import select
from voxaudit.workflow.config import load_schema, resolve_config
from workflow_runs import LAYERS, ROOT, scratch

MINUTES, GIGABYTES = 20, 4
ONE_OF_TWO = "audit_privacy, one of its two layers"
CORPUS = {"format": "manifest", "path": "", "label": "ill"}
SCHEMA = load_schema(ROOT / "workflow/schemas")
AUDIT = resolve_config({"audit": {"corpus": CORPUS, "replication": True}}, SCHEMA)["audit"]
FEATURES = [("mfcc", "all"), ("egemaps", "all"), *product(["wav2vec2"], LAYERS)]
TASK, RNG = Task("ill"), np.random.default_rng(0)
Table: TypeAlias = pd.DataFrame


def people(count: int) -> Table:
    names = [f"r{number}" for number in range(count)]
    table = Table(
        {"recording": names, "speaker": names, "seconds": RNG.uniform(30, 90, count)}, names
    )
    return table.assign(
        gender=RNG.choice(["female", "male"], count),
        age=RNG.uniform(50, 85, count).round(),
        ill=RNG.choice(["0", "1"], count, p=[0.4, 0.6]),
    )


def vectors(truth: pd.Series) -> Table:
    """768 correlated numbers. At best they give the label with an AUC of 0.76."""
    causes = RNG.normal(size=(len(truth), 60))
    causes[:, 0] += truth.to_numpy()
    values = causes @ RNG.normal(size=(60, 768)) + 3 * RNG.normal(size=(len(truth), 768))
    return Table(values.astype(np.float32), truth.index)


def scored(rows: Table) -> Table:
    score = 1 / (1 + np.exp(0.5 - RNG.normal(rows["truth"])))
    return rows.assign(score=score, predicted=(score > 0.5).astype(int))


def jobs(count: int) -> dict[str, Callable[[], Any]]:
    recordings = people(count)
    cohorts = draw_cohorts(recordings, "ill", {}, 0, "speaker")
    everyone = members(recordings, cohorts, FULL_COHORT, TASK)
    attributes, _ = attribute_table(recordings, AUDIT["subgroups"], "ill", AUDIT["age_cutoff"])
    stored, svm = vectors(everyone["truth"]), Cell("wav2vec2", "8", "svm")
    layer: Any = {svm[:2]: stored}
    settings, folding = AUDIT["classifier_settings"], AUDIT["cross_validation"]
    audited, repeats = Table(DEFAULT_AUDITED), range(folding["repeats"])
    fold = cohort_folds(everyone, folding)[0]
    training, unseen = everyone.iloc[fold.train], everyone.iloc[fold.test]

    def one_layer() -> None:
        sides = task_sides(recordings, cohorts, "ill", TASK, FULL_COHORT, "speaker", 0)
        cells = [svm._replace(classifier=name) for name in AUDIT["classifiers"]]
        split_predictions(cells, layer, sides, settings, "speaker")

    def one_trial() -> None:
        data = replace(fit_inputs(stored, training)[0], balanced=True)
        fit_model("svm", settings["svm"], data).predict(stored.loc[unseen.index].to_numpy())

    def one_fold(nested: bool) -> None:
        fit_procedure(svm, layer, training, settings, 0.9, nested).predict(layer, unseen)

    def chance() -> None:
        for name in AUDIT["dataset_configs"]:
            cohort = members(recordings, cohorts, name, TASK)
            splits = [cohort_split(cohort, "speaker", seed) for seed in AUDIT["seeds"]]
            quarter = [stored.loc[cohort.index].to_numpy()] * (len(FEATURES) // 4)
            best_by_chance(quarter, splits, shuffled_labels(cohort, "speaker"), 3)

    def tested() -> Table:
        keys = product(audited.to_dict("records"), repeats)
        folds = np.arange(count) % folding["folds"]
        return pd.concat(scored(everyone).assign(**c, repeat=r, fold=folds) for c, r in keys)

    def grid() -> None:
        """In a balanced cohort, those outside it are scored too."""
        with scratch() as folder:
            rows = scored(everyone[: count // 2])
            sets = np.where(np.arange(len(rows)) < 0.3 * count, "test", "remaining")
            write_table(rows.assign(set=sets), folder / "cell.tsv")
            keys = product(AUDIT["dataset_configs"], FEATURES, AUDIT["classifiers"], AUDIT["seeds"])
            paths = [
                folder.joinpath("ill", c, *f, name, f"{seed}.tsv") for c, f, name, seed in keys
            ]
            for path in paths:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(folder / "cell.tsv")
            table, _ = read_grid(map(str, paths))
        performance.summarise(performance.split_scores(performance.evaluations(table, {})))
        subgroup_table(select(table, task="ill", set="test"), attributes)

    def evaluation() -> None:
        rows = tested().reset_index(drop=True)
        is_first, probable = rows.index.isin(first_cell(rows).index), rows["classifier"] != "svm"
        evaluate(rows.assign(headline=is_first, probability=probable), attributes, None)

    def shortcuts() -> None:
        names = [f"pauses_{kind}.{band}" for kind in ("raw", "clean") for band in range(40)]
        measures = Table(RNG.normal(size=(count, len(names))), recordings.index, names)
        features = shortcut_features(recordings, measures, "ill", denoised=True)
        shortcut_table(features, model_splits(first_cell(tested()), everyone))
        confound_table(everyone, attributes.join(recordings[["age", "seconds"]]))

    def verdict() -> None:
        rows = first_cell(tested()).reset_index(drop=True)
        confounds = confound_values(recordings, None, "ill")
        others = other_values(recordings, recordings["ill"], list(confounds), "ill")
        adjusted(rows, confounds, None, other_columns(rows, confounds, others, 1), 1)
        roc_table(rows)
        decision_table(rows.assign(risk=rows["score"]))
        signal_table([stored.to_numpy()] * len(FEATURES), everyone["truth"].to_numpy())

    def privacy() -> None:
        pieces = everyone["truth"].repeat(AUDIT["pieces"]["count"])
        order = pieces.groupby(level=0).cumcount().astype(str)
        names = order.to_numpy() + ":" + pieces.index
        feature_leakage(vectors(pieces).set_axis(names), recordings, "ill")

    return {
        "audit_fit, one layer": one_layer,
        "audit_trials, one SVM": one_trial,
        "cross_validate, one SVM": lambda: one_fold(nested=True),
        "audit_cells, one SVM": lambda: one_fold(nested=False),
        "the verdict, the clinical tables and the signal, together": verdict,
        "selection_table, a quarter of the features": chance,
        "grid_tables and grid_subgroups, together": grid,
        "evaluate": evaluation,
        "shortcuts and confounds, together": shortcuts,
        ONE_OF_TWO: privacy,
    }


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speakers", type=int, default=5000)
    print(f"SYNTHETIC features; {machine()}", flush=True)
    threadpool_limits(1)
    passed = True
    for name, job in jobs(parser.parse_args().speakers).items():
        if not (child := os.fork()):
            job()
            os._exit(0)
        _, status, used = os.wait4(child, 0)
        minutes = (used.ru_utime + used.ru_stime) / 60
        limit = MINUTES / 2 if name == ONE_OF_TWO else MINUTES
        passed &= report_limit(name, minutes, limit, " CPU-minutes") and status == 0
        passed &= report_limit(name, gigabytes(used), GIGABYTES, " GB")
    return passed


if __name__ == "__main__":
    sys.exit(not main())
