"""Figures published in "Bias and Fairness in Self-Supervised Acoustic Representations for
Cognitive Impairment Detection". Layers keep the paper's numbers, which are most likely one
higher than ours.

The authors' code calls `hidden_states[0]` layer 1. The figures are copied as printed, though one
row of Table III has a UAR of 57.89 where its sensitivity and specificity give 58.89.
"""

import numpy as np
import pandas as pd

from voxaudit.audit.paper import composition, performance, subgroups

COHORTS = ("imbalanced", "balanced", "gender_balanced")
IMB, CIB, CIGB = COHORTS
TEST, REM, CROSS = performance.TEST, performance.REMAINING, performance.CROSS

# Table I. For each cohort in turn: CI female, CI male, NCI female, NCI male.
COUNTS = {
    ("recordings", None): (97, 42, 51, 39, 63, 27, 51, 39, 39, 39, 39, 39),
    ("age_group", "65 or under"): (22, 13, 29, 25, 19, 10, 29, 25, 14, 12, 21, 25),
    ("age_group", "over 65"): (75, 29, 22, 14, 44, 17, 22, 14, 25, 27, 18, 14),
    ("depression", "depressed"): (33, 18, 3, 7, 24, 11, 3, 7, 13, 16, 3, 7),
    ("severity", "severe"): (22, 14, 0, 0, 7, 9, 0, 0, 5, 14, 0, 0),
    ("severity", "mild"): (75, 28, 0, 0, 56, 18, 0, 0, 34, 25, 0, 0),
    ("severity", "low"): (0, 0, 51, 39, 0, 0, 51, 39, 0, 0, 39, 39),
}
MEANS_AND_SDS = {
    "mmse": (
        (18.29, 17.37, 29.29, 28.85, 19.40, 17.52, 29.29, 28.85, 19.15, 17.13, 29.44, 28.85),
        (4.12, 4.29, 0.99, 1.05, 3.73, 4.53, 0.99, 1.05, 4.05, 4.31, 0.84, 1.05),
    ),
    "hamd": (
        (6.69, 7.30, 2.20, 3.79, 6.89, 7.48, 2.20, 3.79, 6.31, 7.15, 2.33, 3.79),
        (3.04, 4.69, 3.11, 4.26, 3.91, 5.24, 3.11, 4.26, 3.71, 4.63, 3.35, 4.26),
    ),
}

# Tables II, III and V, by task and evaluation: cohort, baseline feature or wav2vec2 layer,
# classifier, then the mean and SD of accuracy, UAR, sensitivity and specificity.
SCORES = {
    ("ci", TEST): [
        (IMB, "mfcc", "mlp", 66.38, 2.81, 63.39, 3.36, 77.14, 4.42, 49.63, 7.98),
        (CIB, "mfcc", "mlp", 63.33, 4.74, 63.33, 4.74, 65.18, 5.54, 61.48, 6.02),
        (CIGB, "mfcc", "mlp", 66.81, 3.95, 66.75, 4.02, 64.35, 10.79, 69.17, 7.73),
        (IMB, "egemaps", "svm", 59.42, 2.25, 49.73, 0.96, 94.29, 7.16, 5.19, 5.54),
        (CIB, "egemaps", "svm", 50.74, 5.31, 50.74, 5.31, 57.04, 6.87, 44.45, 13.25),
        (CIGB, "egemaps", "svm", 46.81, 6.31, 47.25, 6.31, 68.69, 19.90, 25.83, 19.61),
        (IMB, "9", "mlp", 81.16, 3.55, 80.56, 5.02, 83.33, 3.98, 77.78, 12.61),
        (CIB, "9", "mlp", 80.00, 4.29, 80.00, 4.29, 77.04, 7.18, 82.96, 4.45),
        (CIGB, "9", "svm", 76.60, 3.01, 76.54, 2.96, 73.91, 4.76, 79.17, 6.97),
        (IMB, "10", "svm", 80.00, 3.35, 79.47, 2.99, 81.90, 7.31, 77.04, 7.18),
        (CIB, "10", "svm", 76.29, 1.81, 76.29, 1.81, 74.81, 7.18, 77.78, 6.19),
        (CIGB, "10", "mlp", 76.17, 4.54, 76.18, 4.62, 76.52, 8.95, 75.83, 3.11),
    ],
    ("ci", REM): [(CIGB, "7", "mlp", 76.83, 4.81, 78.53, 2.76, 74.29, 10.77, 82.78, 11.44)],
    ("depression", TEST): [
        (IMB, "mfcc", "rf", 58.57, 5.13, 51.78, 6.51, 28.00, 12.22, 75.56, 3.78),
        (CIB, "mfcc", "svm", 62.22, 1.48, 50.65, 1.29, 6.00, 12.00, 95.29, 9.41),
        (CIGB, "mfcc", "mlp", 58.33, 6.97, 52.89, 6.76, 31.11, 8.31, 74.67, 8.84),
        (IMB, "egemaps", "mlp", 55.24, 4.10, 51.26, 3.74, 37.33, 11.62, 65.19, 9.83),
        (CIB, "egemaps", "svm", 61.48, 3.78, 53.76, 5.15, 24.00, 20.59, 83.53, 13.62),
        (CIGB, "egemaps", "mlp", 61.67, 9.65, 59.11, 11.36, 48.89, 19.37, 69.33, 6.79),
        (IMB, "11", "mlp", 63.33, 3.87, 58.44, 3.34, 41.33, 8.84, 75.56, 8.31),
        (IMB, "12", "mlp", 62.86, 8.73, 59.85, 8.86, 49.33, 10.83, 70.37, 9.37),
        (CIB, "2", "rf", 61.48, 6.46, 57.06, 7.57, 40.00, 12.65, 74.12, 4.71),
        (CIGB, "2", "rf", 66.67, 7.45, 61.33, 7.84, 40.00, 11.33, 82.67, 8.00),
        (CIB, "6", "svm", 62.22, 2.77, 54.35, 2.70, 24.00, 16.25, 84.71, 12.67),
        (CIGB, "6", "rf", 60.00, 4.25, 50.22, 3.40, 11.11, 0.00, 89.33, 6.80),
    ],
    ("depression", REM): [
        (CIGB, "2", "mlp", 64.47, 5.54, 57.89, 2.88, 35.55, 13.93, 82.22, 15.65),
        (CIGB, "6", "mlp", 65.41, 7.46, 56.43, 4.85, 23.23, 8.01, 89.63, 15.30),
    ],
    ("ci", CROSS): [
        (CIGB, "7", "svm", 48.70, 7.48, 52.37, 6.13, 69.56, 6.81, 35.18, 9.46),
        (CIGB, "9", "rf", 45.22, 6.51, 49.31, 6.03, 67.69, 14.10, 30.93, 16.01),
        (CIGB, "10", "rf", 46.09, 6.51, 49.64, 4.75, 67.46, 9.79, 31.81, 13.93),
    ],
    ("depression_all", CROSS): [
        (CIGB, "2", "mlp", 52.34, 5.65, 51.76, 5.61, 38.00, 9.54, 65.53, 10.84),
        (CIGB, "6", "mlp", 57.45, 2.33, 55.86, 3.09, 29.41, 5.32, 82.30, 3.75),
    ],
}

GROUPS = {
    "age_group": ("65 or under", "over 65"),
    "gender": ("male", "female"),
    "depression": ("not depressed", "depressed"),
}
# Tables IV and VI. For each cohort, then each attribute: Sp, Se and δ of group A, the same of
# group B, ΔSp and ΔSe. A star is the paper's p < 0.05.
SUBGROUP_RATES = {
    ("9", "svm"): [
        ("80 76 4 71 83 -12 9 -7", "86 76 10* 68 83 -15* 18* -7", "73 81 -8 95 81 14* -22* 0"),
        ("84 78 6 69 75 -6 15* 3", "85 69 16* 72 80 -8* 13* -11*", "74 77 -3 100 74 26* -26* 3"),
        ("79 74 5 80 74 6 -1 0", "86 74 12* 73 74 -1 13* 0", "76 77 -1 100 70 30* -24* 7"),
    ],
    ("10", "mlp"): [
        ("79 78 1 73 79 -6 6 -1", "75 76 -1 78 80 -2 -3 -4", "73 77 -4 95 81 14* -22* -4"),
        ("80 78 2 75 70 5 5 8", "78 69 9* 78 75 3 0 -6", "74 75 -1 100 67 33* -26* 8"),
        ("72 74 -2 82 78 4 -10 -4", "82 74 8* 70 79 -9* 12* -5", "74 77 -3 88 76 12* -14* 1"),
    ],
}
# Figure 4: layer 9 with the SVM, on the gender-balanced cohort.
AUCS = {"age_group": (0.746, 0.831), "gender": (0.824, 0.769), "depression": (0.768, 0.950)}


def beside(ours: pd.DataFrame, published: pd.DataFrame | None) -> pd.DataFrame:
    """Our rows and then any published ones, told apart by a leading `source` column."""
    sources = {"ours": ours} if published is None else {"ours": ours, "published": published}
    return pd.concat(sources, names=["source"]).reset_index("source").reset_index(drop=True)


def published_composition() -> pd.DataFrame:
    columns = [(c, truth, g) for c in COHORTS for truth in (1, 0) for g in ("female", "male")]
    sizes = COUNTS["recordings", None]
    rows = []
    for i, column in enumerate(columns):
        rows += [[*column, *key, counts[i], np.nan, np.nan] for key, counts in COUNTS.items()]
        rows += [[*column, k, None, sizes[i], m[i], sd[i]] for k, (m, sd) in MEANS_AND_SDS.items()]
    return pd.DataFrame(rows, columns=composition.COLUMNS)


def published_scores(tasks: list[str], shown: list[str]) -> pd.DataFrame:
    rows = []
    for (task, evaluation), cells in SCORES.items():
        for cohort, name, classifier, *values in cells:
            feature, layer = ("wav2vec2", name) if name.isdigit() else (name, "all")
            star = (task, evaluation, feature) == ("ci", TEST, "wav2vec2")
            if task in tasks and evaluation in shown:
                rows.append([task, evaluation, cohort, feature, layer, classifier, *values, star])
    metrics = [f"{metric}{end}" for metric in performance.METRICS for end in ("", "_sd")]
    return pd.DataFrame(rows, columns=[*performance.KEYS, *metrics, "star"])


def published_subgroups(layer: str, classifier: str) -> pd.DataFrame:
    rows = []
    for cohort, lines in zip(COHORTS, SUBGROUP_RATES[layer, classifier], strict=True):
        for (attribute, (a, b)), line in zip(GROUPS.items(), lines, strict=True):
            names: list[tuple[str, str | None, str]] = [
                *((g, None, name) for g in (a, b) for name in (*subgroups.RATES, "delta")),
                *((a, b, f"{name}_gap") for name in subgroups.RATES),
            ]
            values = line.split()
            if (cohort, classifier) == (CIGB, "svm"):
                names += [(a, None, "auc"), (b, None, "auc")]
                values += map(str, AUCS[attribute])
            rows += [
                [cohort, attribute, *name, float(value.rstrip("*")), value.endswith("*")]
                for name, value in zip(names, values, strict=True)
            ]
    table = pd.DataFrame(rows, columns=["dataset_config", *subgroups.COLUMNS[:5], "star"])
    return table.assign(feature="wav2vec2", layer=layer, classifier=classifier)
