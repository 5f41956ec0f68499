"""The audit's settings and input functions."""

import re
from contextlib import suppress
from dataclasses import asdict

from voxaudit.audit import design
from voxaudit.audit.classifiers.names import CLASSIFIERS
from voxaudit.features.description import describe
from voxaudit.features.names import BASELINES, FUSION

AUDIT = config["audit"]
or_exit(design.check_design, AUDIT)
TASKS = design.tasks(AUDIT["corpus"])
MAIN_TASK = next(iter(TASKS))
MAIN_LABEL = TASKS[MAIN_TASK].label
PITT = AUDIT["corpus"]["format"] == "pitt"
PERFORMANCE_TABLES = {
    "table2_performance": "Table II",
    "table3_depression": "Table III",
    "table5_cross_condition": "Table V",
}
SUBGROUP_TABLES = {"table4_subgroups": "Table IV", "table6_subgroups": "Table VI"}
FAIRNESS_TABLES = ["gaps", "diagnosis", "subgroups", "delta", "calibration"]
SPLIT_SEEDS = design.seeds(AUDIT)
EVERYONE = f"results/audit/work/everyone/{MAIN_TASK}.tsv"
CV_FITS = AUDIT["cross_validation"]["folds"] * AUDIT["cross_validation"]["repeats"]
NAMED_AUDITED = design.named_audited_cells(AUDIT)
MAYBE_AUDITED = NAMED_AUDITED or design.cells(AUDIT)
# The tasks whose best cell a table prints as a result.
REPORTED_TASKS = {name: asdict(task) for name, task in TASKS.items() if name != "depression_all"}
FEATURES = "results/audit/features/{feature}/{layer}.parquet"
PREDICTIONS = (
    "results/audit/predictions/{task}/{dataset_config}/{feature}/{layer}/{classifier}/{seed}.tsv"
)
LABELS["audit"] = MAIN_LABEL
STUDY_PROBLEMS["audit"] = "results/audit/work/cohort_problems.tsv"


wildcard_constraints:
    task="|".join(map(re.escape, TASKS)),
    dataset_config="imbalanced|balanced|gender_balanced",
    feature="|".join(design.feature_names(AUDIT)),
    encoder="|".join(AUDIT["encoders"]),
    extent="whole|pieces",
    layer=r"all|latent|\d+",


def model_name(wildcards):
    return AUDIT["encoders"][wildcards.feature]


def encoder_module(wildcards):
    """Fetching stops the run for a model with no description, so any module will do for that."""
    description = describe(model_name(wildcards))
    return description.module if description else "voxaudit.features.encoder"


def model_state(wildcards):
    """Changes with the files of a model that is given as a folder."""
    return files_digest(sorted(Path(model_name(wildcards)).glob("*")))


def restore_models():
    """Fetch what the cache has lost, here, since the jobs may have no network.

    No rule does it, or every shard would be encoded again. A job that needs the model says why
    this failed.
    """
    from voxaudit.features.fetch import model_folder

    for name in encoders_in_use():
        fetched = Path(f"results/audit/work/models/{name}.json")
        if fetched.exists() and load_json(fetched)["name"] == AUDIT["encoders"][name]:
            with suppress(InputError):
                model_folder(load_json(fetched))


def encoding_memory(wildcards, attempt):
    """Weights that are stored in 16 bits are held once so and once in fp32 while they load."""
    fetched = Path(f"results/audit/work/models/{wildcards.feature}.json")
    files = Path(load_json(fetched)["folder"]).glob("*") if fetched.exists() else []
    weights = sum(file.stat().st_size for file in files if file.suffix in (".safetensors", ".bin"))
    return need(2400 + 3 * weights / 1e6, "audit", longest=20)(wildcards, attempt)


def pieces(wildcards):
    return AUDIT["pieces"] if wildcards.extent == "pieces" else None


def feature_shards(feature, extent):
    feature = feature.removesuffix(FUSION)
    folder = "extracted" if feature in BASELINES else "encoded"
    return [
        f"results/audit/work/{folder}/{extent}/{feature}/{shard}.npz"
        for shard in shard_plan("audit")["shards"]
    ]


def feature_files(cells):
    return list(dict.fromkeys(FEATURES.format(**cell._asdict()) for cell in cells))


def piece_files(cells):
    features = dict.fromkeys(cell.feature.removesuffix(FUSION) for cell in cells)
    return lambda _: [shard for feature in features for shard in feature_shards(feature, "pieces")]


def fusions(cells):
    return [cell for cell in cells if cell.feature.endswith(FUSION)]


def classifier_settings():
    return [(name, AUDIT["classifier_settings"].get(name, {})) for name in AUDIT["classifiers"]]


def classifier_modules():
    return [CLASSIFIERS[name] for name in AUDIT["classifiers"]]


def grid_plan():
    return load_json(checkpoints.audit_plan.get().output.plan)


def fitted_cells():
    """The wildcards of every predictions file. None, if the main task cannot be fitted."""
    fitted = grid_plan()["fitted"]
    return [
        {"task": task, "dataset_config": dataset_config, **cell._asdict(), "seed": seed}
        for task in (fitted if fitted[MAIN_TASK] else [])
        for dataset_config in fitted[task]
        for cell in design.cells(AUDIT)
        for seed in SPLIT_SEEDS
    ]


def for_fitted_tasks(pattern, **wildcards):
    """The main task always counts, so that a cohort too small for it is refused."""

    def files(_):
        fitted = grid_plan()["fitted"]
        tasks = [task for task in REPORTED_TASKS if fitted[task] or task == MAIN_TASK]
        return expand(pattern, task=tasks, **wildcards)

    return files
