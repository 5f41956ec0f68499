"""The audit's settings, and what its functions are given."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial

from voxaudit.audit.classifiers.names import CLASSIFIERS
from voxaudit.audit.design import cell_key
from voxaudit.audit.mitigations.names import MITIGATIONS
from voxaudit.features.names import BASELINES, FUSION

AUDIT = config["audit"]
or_exit(design.check_design, AUDIT)
TASKS = design.tasks(AUDIT["corpus"])
MAIN_TASK = next(iter(TASKS))
MAIN_LABEL = TASKS[MAIN_TASK].label
PITT = AUDIT["corpus"]["format"] == "pitt"
SPLIT_SEEDS = design.seeds(AUDIT)
NAMED_AUDITED = design.named_audited_cells(AUDIT)
MAYBE_AUDITED = NAMED_AUDITED or design.cells(AUDIT)
NAMED_HEADLINE = "audited" in AUDIT
SUPPLIED_HEADLINE = bool(AUDIT["models"]) and not NAMED_HEADLINE
NESTED_HEADLINE = not (NAMED_HEADLINE or SUPPLIED_HEADLINE)
CANDIDATES = NAMED_AUDITED[:1] if NAMED_HEADLINE else design.cells(AUDIT)
MAYBE_ATTACKED = design.cells(AUDIT) if NESTED_HEADLINE else MAYBE_AUDITED
TABLES = AUDIT["feature_tables"]
FOLDING = {key: AUDIT["cross_validation"][key] for key in ("folds", "repeats", "seed")}
SITE_COLUMN = AUDIT["cross_validation"].get("hold_out")
MATCHING = design.MATCHED in AUDIT["dataset_configs"]
# The tasks whose best cell a table prints as a result.
REPORTED_TASKS = {name: asdict(task) for name, task in TASKS.items() if name != "depression_all"}
FEATURES = f"{STUDY}/features/{{feature}}/{{layer}}.parquet"
PREDICTIONS = (
    f"{RESULTS}/audit/predictions/{{task}}/{{dataset_config}}/{{feature}}/{{layer}}/{{classifier}}/{{seed}}.tsv"
)
LABELS["audit"] = MAIN_LABEL


wildcard_constraints:
    task=one_of(TASKS),
    dataset_config="imbalanced|balanced|gender_balanced|matched",
    feature="|".join(design.feature_names(AUDIT)),
    encoder="|".join(AUDIT["encoders"]),
    extent="whole|pieces",
    layer=r"all|latent|\d+",
    classifier="|".join(CLASSIFIERS),
    method="|".join(MITIGATIONS),


def model_name(wildcards):
    return AUDIT["encoders"][wildcards.feature]


def model_state(wildcards):
    """Changes with the files of a model that is given as a folder."""
    return files_digest(sorted(Path(model_name(wildcards)).glob("*")))


def restore_models():
    """Fetch what the cache has lost, here, since the jobs may have no network.

    No rule does it, or every shard would be encoded again. A job that needs the model says why
    this failed.
    """
    from voxaudit.features.fetch import model_folder

    named = {f"models/{name}": AUDIT["encoders"][name] for name in encoders_in_use()}
    named |= {f"supplied/{name}": model["source"] for name, model in AUDIT["models"].items()}
    for file, model in named.items():
        fetched = Path(f"{RESULTS}/audit/work/{file}.json")
        if fetched.exists() and load_json(fetched)["name"] == model:
            with suppress(InputError):
                model_folder(load_json(fetched))


def encoding_memory(wildcards, attempt):
    """Weights that are stored in 16 bits are held once so and once in fp32 while they load."""
    fetched = Path(f"{MODEL.format(feature=wildcards.feature)}.json")
    files = Path(load_json(fetched)["folder"]).glob("*") if fetched.exists() else []
    weights = sum(file.stat().st_size for file in files if file.suffix in (".safetensors", ".bin"))
    return need(2400 + 3 * weights / 1e6, longest=20)(wildcards, attempt)


def pieces(wildcards):
    return AUDIT["pieces"] if wildcards.extent == "pieces" else None


def feature_shards(feature, extent, study="audit"):
    folder = "extracted" if feature in BASELINES else "encoded"
    return each_shard(study, f"{folder}/{extent}/{feature}/{{shard}}.npz")


def feature_files(cells, study="audit"):
    pairs = dict.fromkeys(cell[:2] for cell in cells)
    keys = [{"feature": f, "layer": k} | ({"gaps": True} if f in TABLES else {}) for f, k in pairs]
    return keyed(FEATURES.replace("{study}", study), keys)


def features_of(cells, study="audit"):
    return call("features.stored:Features", files=feature_files(cells, study))


def tables_state():
    return digest([*map(RECORDS.content, TABLES.values())])


def from_audio(cells):
    return [cell for cell in cells if cell.feature not in TABLES]


def pieces_of(cells):
    features = dict.fromkeys(cell.feature.removesuffix(FUSION) for cell in from_audio(cells))
    return {feature: [*map(File, feature_shards(feature, "pieces"))] for feature in features}


def fusions(cells):
    return [cell for cell in cells if cell.feature.endswith(FUSION)]


def grid_plan():
    return load_json(checkpoints.audit_plan.get().output.plan)


def prediction_files():
    """None, if the main task cannot be fitted."""
    fitted = grid_plan()["fitted"]
    keys = [
        {"task": task, "dataset_config": dataset_config, **cell._asdict(), "seed": seed}
        for task in (fitted if fitted[MAIN_TASK] else [])
        for dataset_config in fitted[task]
        for cell in design.cells(AUDIT)
        for seed in SPLIT_SEEDS
    ]
    return keyed(PREDICTIONS, keys)


def recording_count():
    """Known before the corpus is read, since the rules depend on it. A cluster's jobs inherit it."""
    if workflow.is_main_process or "VOXAUDIT_RECORDINGS" not in os.environ:
        audio = [f for f in files_of_corpus("audit") if f.suffix.lower() not in (".cha", ".txt")]
        os.environ.update(VOXAUDIT_RECORDINGS=str(len(audio)))
    return int(os.getenv("VOXAUDIT_RECORDINGS"))


def jobs_for(fits, weight=1):
    """How many jobs share these fits. An SVM's time grows with the square of the corpus's size."""
    return max(1, min(fits, math.ceil(weight * fits * (recording_count() / 5000) ** 2)))


def step_file(step):
    return f"{RESULTS}/audit/{STEPS['audit'][step].file}"


def part_files(step, **keys):
    return [{"path": File(step_file(step).format(part=n, **keys))} for n in range(PARTS[step])]


def by_task(step, tasks):
    return stacked([{"task": task, **file} for task in tasks for file in part_files(step, task=task)])


def by_method(step):
    methods = [{"method": name} for name in AUDIT["mitigation"]["methods"]]
    return stacked(keyed(step_file(step), methods))


def audit_ingredients(wildcards):
    def files(step, **keys):
        return expand(step_file(step), **keys)

    def fitted():
        return [name for name in REPORTED_TASKS if grid_plan()["fitted"][name]]

    task, method, cells = wildcards.get("task", MAIN_TASK), wildcards.get("method"), design.cells(AUDIT)
    classifiers = [wildcards.classifier] if wildcards.get("classifier") else AUDIT["classifiers"]
    table = partial(read, "tables.results:read_result", "audit")
    return {
        **settings("audit", "balance_seed", "dataset_configs", "split_by"),
        "dataset_config": wildcards.get("dataset_config"),
        "seed": int(wildcards.get("seed", 0)),
        "task": task,
        "who": asdict(TASKS[task]),
        "tasks": REPORTED_TASKS,
        "pitt": PITT,
        "cross_condition": design.CROSS_CONDITION if PITT else {},
        "named": [list(cell) for cell in NAMED_AUDITED],
        "splitting": {"seeds": SPLIT_SEEDS, "split_by": AUDIT["split_by"]},
        "folding": FOLDING,
        "site_column": SITE_COLUMN,
        "fold_seed": AUDIT["cross_validation"]["seed"],
        "classifier_count": len(classifiers),
        "classifiers": loading(
            {name: AUDIT["classifier_settings"].get(name, {}) for name in classifiers},
            [CLASSIFIERS[name].module for name in classifiers],
        ),
        "method": lambda: loading(method, [MITIGATIONS[method].module]),
        "mitigated_attributes": AUDIT["mitigation"]["attributes"],
        "corpus": read("tables:read_json", "audit", "work/corpus.json"),
        "plan": read("tables:read_json", "audit", "work/plan.json"),
        "fitted_cohorts": lambda: grid_plan()["fitted"][task],
        "everyone": table(f"work/everyone/{task}.tsv"),
        "features": features_of(cells),
        "fusions": features_of(fusions(cells)),
        "audited_features": features_of(MAYBE_AUDITED),
        "audited_fusions": features_of(fusions(MAYBE_ATTACKED)),
        "pieces": lambda: pieces_of(cells),
        "audited_pieces": lambda: pieces_of(MAYBE_ATTACKED),
        "prediction_files": prediction_files,
        "rates": table("tables/grid_subgroups.tsv"),
        "grid_if_unnamed": None if NAMED_AUDITED else table("tables/grid.tsv"),
        **{f"part_of_{step}": [int(wildcards.get("part", 0)), n] for step, n in PARTS.items()},
        "repeated_fits": stacked(part_files("repeated_fits")),
        "inner_fits": stacked(part_files("inner_fits", task=task, classifier=classifiers[0])),
        "inner_scores": stacked(
            [{"path": File(f)} for f in files("inner_scores", task=task, classifier=classifiers)]
        ),
        "attack_fits": stacked(part_files("attack_fits")),
        "outer_fits": stacked(part_files("outer_fits", task=task)),
        # The main task always counts, so that a cohort too small for it is refused.
        "nested_by_task": lambda: by_task("outer_fits", dict.fromkeys([MAIN_TASK, *fitted()])),
        "chance_by_task": lambda: by_task("chance_fits", fitted()),
        "mitigated_by_method": by_method("mitigate"),
        "headline_by_method": by_method("mitigate_headline"),
        **headline_ingredients(wildcards, table),
        **source_ingredients(wildcards),
    }


def headline_ingredients(wildcards, table):
    """For the headline's procedure, on the full cohort or on the matched one."""
    cohort, fitted = wildcards.get("dataset_config", "imbalanced"), partial(planned, "audit", wildcards)

    def trials():
        each = (part_files("trial_fits", dataset_config=cohort, classifier=c) for c in AUDIT["classifiers"])
        return stacked([file for files in each for file in files])

    matching = {"confound_names": AUDIT.get("confounds"), **settings("audit", "age_cutoff", "symptoms")}
    listed = read("corpora.recordings:read_recordings", "audit", "recordings.tsv")
    members = "work/matched.tsv" if cohort == design.MATCHED else f"work/everyone/{MAIN_TASK}.tsv"
    return {
        "named_headline": NAMED_HEADLINE,
        "nested_headline": NESTED_HEADLINE,
        "fold_fits": lambda: fitted("audit.headline:fold_procedures", ["part_of_headline_fits"]),
        "final": lambda: fitted("audit.headline:final_procedure"),
        "candidates": features_of(CANDIDATES),
        "tested_cohort": table(members),
        "trial_fits": trials,
        "chosen": table(f"work/choices/{cohort}.tsv") if CANDIDATES[1:] else list(CANDIDATES[0]),
        "headline_fits": stacked(part_files("headline_fits", dataset_config="imbalanced")),
        "matched_fits": stacked(part_files("headline_fits", dataset_config=design.MATCHED)),
        "matched_on": call(
            "evaluation.ingredients:confound_values", listed=listed, label=MAIN_LABEL, **matching
        )
        if MATCHING
        else None,
    }


def fit_call(cells):
    def planner(wildcards):
        given = {"features": features_of(cells)}
        if wildcards.dataset_config != design.MATCHED:  # so that matching redoes no other cohort
            given["cohorts"] = read("tables.results:read_result", "audit", "work/drawn.tsv")
        return planned("audit", wildcards, "audit.refits:split_predictions", **given)

    return planner


GIVEN["audit"] = audit_ingredients
