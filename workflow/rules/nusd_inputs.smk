"""The NUSD study's settings, its steps, and what its functions are given."""

from voxaudit.corpora.formats import label_of
from voxaudit.nusd import sweep
from voxaudit.nusd.catalogue import EPOCH_FILES, MODELS
from voxaudit.nusd.sweep import ensemble_key

NUSD = config["nusd"]
or_exit(sweep.check_sweep, NUSD)
NUSD_LABEL = label_of(NUSD["corpus"])
NUSD_RUN = f"{RESULTS}/nusd/runs/{{model}}/{{beta}}/{{seed}}"
LABELS["nusd"] = NUSD_LABEL


wildcard_constraints:
    model="|".join(MODELS),
    beta="|".join([r"baseline|usd|\d[\d.e+-]*", *NUSD["variants"]]),


def training_recipe(wildcards):
    return sweep.recipe(NUSD, wildcards.model, wildcards.beta, int(wildcards.seed))


def training_code(wildcards):
    """A killed run resumes only under the same code."""
    return RECORDS.describe("nusd_train.py", training_recipe(wildcards), {}, SOFTWARE)["code"]


def training_minutes(wildcards, attempt):
    """Enough for a CPU, in case the job is given no GPU. A job that runs out resumes."""
    return need(10 + 0.2 * NUSD["epochs"], "nusd", hours=0.03 * NUSD["epochs"])(wildcards, attempt)


def runs(control=False):
    """Each run's model, setting and seed; with `control`, the reseeded baselines too."""
    chosen = [(model, setting, NUSD["seeds"]) for model, setting in sweep.sweep(NUSD)]
    if control:
        chosen += [(model, sweep.RESEEDED, sweep.control_seeds(NUSD)) for model in NUSD["models"]]
    return [{"model": m, "setting": s, "seed": seed} for m, s, seeds in chosen for seed in seeds]


def run_files(runs, name, **keys):
    def folder(model, setting, seed):
        beta = sweep.BASELINE if setting == sweep.RESEEDED else setting
        return NUSD_RUN.format(model=model, beta=beta, seed=seed)

    return [{**run, **keys, "path": File(f"{folder(**run)}/{name}")} for run in runs]


def nusd_ingredients(wildcards):
    return {
        "segment_seconds": NUSD["segment_seconds"],
        "named": settings("nusd", "confounds", "symptoms", "severity"),
        "reported": sweep.reported_settings(NUSD),
        "published": NUSD["corpus"]["format"] == "daic-woz",
        "recordings_file": f"{RESULTS}/nusd/recordings.tsv",
        "votes": read("tables.results:read_result", "nusd", "work/predictions.tsv"),
        "history_files": run_files(runs(), "history.tsv"),
        "fact_files": run_files(runs(), "facts.json"),
        "run_gdvs": stacked(run_files(runs(), "gdv.tsv")),
        "segment_samples": sweep.segment_samples(NUSD),
        "keep": sweep.kept_setting(NUSD),
        "weight_files": [
            *run_files(runs(), "weights.safetensors", epoch="selected"),
            *run_files(runs(), "weights_last.safetensors", epoch="last"),
        ],
        "embedding_files": run_files(runs(control=True), "embeddings.parquet"),
    }


def embed_call(wildcards):
    weights = File(f"{NUSD_RUN.format(**wildcards)}/weights.safetensors")
    return call(
        "nusd.layers:embed",
        network=call("nusd.networks:load_encoder", model=wildcards.model, path=weights),
        cohort=read("nusd.cohort:read_cohort", "nusd", "work/cohort.tsv"),
        audio=stored_audio(each_shard("nusd", "audio/{shard}.f32")),
        segment_samples=sweep.segment_samples(NUSD),
        per_speaker=NUSD["probe_segments"],
    )


def ensemble_call(wildcards):
    files = [
        file
        for run in SCORED_RUNS
        for epoch, name in EPOCH_FILES.items()
        for file in run_files([run], name, epoch=epoch)
    ]
    return call("nusd.ingredients:ensembles", vote_files=files)


# With several seeds the control reuses the baseline's runs, and has no score of its own.
SCORED_RUNS = runs(control=len(NUSD["seeds"]) == 1)
RUN_COUNT = len(runs(control=True))
ANALYSIS_NEEDS["nusd"] = {
    "mem_mb": need(1000, "nusd", recordings=1 + 0.001 * RUN_COUNT * NUSD["probe_segments"]),
    "runtime": need(5, "nusd", recordings=0.001 * RUN_COUNT),
}
GIVEN["nusd"] = nusd_ingredients
STEPS["nusd"] |= {
    "check": Step("work/cohort_problems.tsv", "nusd.ingredients:cohort_problems", priority=10),
    # It refuses a cohort that cannot be trained on once, before any job waits for a GPU.
    "cohort": Step("work/cohort.tsv", "nusd.ingredients:trainable_cohort", priority=10),
}
