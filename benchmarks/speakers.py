"""The default audit at 5,000 speakers: the largest job of each kind, on synthetic features.

Each is the library call that its rule makes, on one thread and in a process of its own. Its
inputs are drawn at their full size, so the rest of the grid need not run.
"""

import argparse
import os
import sys
from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from timing import gigabytes, machine, report_limit
from voxaudit.audit import design, ingredients, performance, refits
from voxaudit.audit.cohorts import draw_cohorts
from voxaudit.audit.leakage import feature_leakage
from voxaudit.audit.paper.subgroups import subgroup_table
from voxaudit.audit.predictions import first_cell
from voxaudit.corpora.confounds import confound_values, other_values
from voxaudit.evaluation import ingredients as shared
from voxaudit.evaluation.evaluate import evaluate
from voxaudit.evaluation.verdict import adjusted, other_columns
from voxaudit.nusd.results import headline
from voxaudit.shortcuts.conditions import confound_table
from voxaudit.stats.association import signal_table
from voxaudit.stats.clinical import decision_table, roc_table
from voxaudit.tables import write_table
from voxaudit.workflow.config import load_schema, resolve_config
from workflow_runs import LAYERS, ROOT, scratch

MINUTES, GIGABYTES = 20, 4
ONE_OF_TWO = "privacy, one of its two layers"
CORPUS = {"format": "manifest", "path": "", "label": "ill"}
AUDIT = resolve_config({"audit": {"corpus": CORPUS}}, load_schema(ROOT / "workflow/schemas"))[
    "audit"
]
FEATURES = [("mfcc", "all"), ("egemaps", "all"), *product(["wav2vec2"], LAYERS)]
WHO, RNG = {"label": "ill"}, np.random.default_rng(0)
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
    everyone = ingredients.everyone(recordings, cohorts, "ill", WHO, None)
    attributes = shared.attributes(recordings, AUDIT, "ill")
    stored = vectors(everyone["truth"])
    layer: Any = {("wav2vec2", "8"): stored}
    quarter: Any = dict.fromkeys(FEATURES[-4:], stored)
    settings, folding = AUDIT["classifier_settings"], AUDIT["cross_validation"]
    audited, repeats = Table(design.DEFAULT_AUDITED), range(folding["repeats"])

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
            files: Any = [
                {"task": "ill", "dataset_config": name, "feature": feature, "layer": k}
                | {"classifier": classifier, "seed": seed, "path": folder / "cell.tsv"}
                for name, (feature, k), classifier, seed in keys
            ]
            table = ingredients.collected(files, {"fitted": {"ill": [0]}, "skipped": {}}, "ill")
        performance.summarise(ingredients.scores(table, recordings, {}))
        subgroup_table(ingredients.test_rows(table, "ill"), attributes)

    def shortcuts() -> None:
        names = [f"pauses_{kind}.{band}" for kind in ("raw", "clean") for band in range(40)]
        measures = Table(RNG.normal(size=(count, len(names))), recordings.index, names)
        splits = ingredients.headline_splits(first_cell(tested()))
        shared.shortcuts(recordings, measures, splits, "ill", denoised=True)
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
        "audit_fit, one layer": lambda: refits.split_predictions(
            layer, recordings, cohorts, "ill", WHO, "imbalanced", "speaker", 0, settings
        ),
        "the repeated and nested fits, one SVM": lambda: refits.repeated(
            (0, 10**6), layer, everyone, audited, settings, folding
        ),
        "audit_headline_fits, one SVM": lambda: headline.fold_rows(
            headline.fold_procedures(
                (0, 10**6), design.DEFAULT_AUDITED[0], layer, everyone, settings, folding, 0.9, True
            ),
            layer,
        ),
        "the verdict, the clinical tables and the signal, together": verdict,
        "audit_chance_fits, a quarter of the features": lambda: refits.chance(
            (0, 1), quarter, recordings, cohorts, AUDIT["dataset_configs"], WHO, AUDIT, 3
        ),
        "the grid's predictions, scores and subgroups, together": grid,
        "evaluate": lambda: evaluate(ingredients.cell_predictions(tested()), attributes, None),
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
