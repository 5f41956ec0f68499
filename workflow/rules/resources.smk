"""Each job's threads, memory and time, which grow with the corpus."""

import json
import math
from functools import cache, lru_cache

from voxaudit.gpu.cards import count_cards

MOST_PROCESSES = 16

# One job to a card. The local scope keeps a login node's own card from limiting a cluster's jobs.
if workflow.is_main_process and "gpu" not in workflow.global_resources and (cards := count_cards()):
    workflow.register_resource("gpu", cards)

    resource_scopes:
        gpu="local",


def one_gpu(wildcards):
    """None on a machine that has none, unless the user insists. `--resources gpu=0` caps it."""
    return int(workflow.non_local_exec_or_dryrun or "gpu" in workflow.global_resources)


@cache
def results_folder():
    """Where `<results>` is, also under a module's `prefix` or `pathvars`."""
    return Path(rules.report.output.page).parent


@cache
def files_of_corpus(study):
    from voxaudit.corpora.listing import corpus_files

    return [] if demo_corpus(study) else corpus_files(CORPORA[study])


@lru_cache(maxsize=8)
def parsed(text):
    return json.loads(text)


def stored_json(name):
    """A file of the results, or nothing before it is made. Hundreds of jobs ask for the same."""
    path = results_folder() / name
    return parsed(path.read_bytes()) if path.exists() else {}


def corpus_size(study, shard=None):
    """Recordings, hours and the longest recording's minutes; zeros before the corpus is read."""
    shards = stored_json(f"{corpus_of(study)}/work/shards.json").get("shards", {})
    chosen = [part for name, part in shards.items() if shard in (None, name)]
    return {
        "recordings": sum(len(part["recordings"]) for part in chosen),
        "hours": sum(part["seconds"] for part in chosen) / 3600,
        "longest": max((part["longest"] for part in chosen), default=0) / 60,
    }


def need(base, study=None, **rates):
    """A resource: `base`, plus a rate for each of `corpus_size`'s measures, times the attempt.

    Snakemake evaluates it again when the job is ready, so after the corpus is read. The job that
    reads it can give a rate for `files`. On SLURM, 350 MB of any job's memory are Snakemake's own.
    """

    def amount(wildcards, attempt):
        name = study or wildcards.get("study") or "audit"
        size = corpus_size(name, wildcards.get("shard"))
        if "files" in rates:
            size["files"] = len(files_of_corpus(name))
        return attempt * math.ceil(base + sum(rate * size[key] for key, rate in rates.items()))

    return amount


def fit_minutes(fits):
    """On one core. An SVM's time grows with the square of the corpus's size."""
    size = corpus_size("audit")["recordings"] / 5000
    return fits * (0.5 * size + 3 * size**2)


def fit_threads(fits):
    """A process for each five minutes or so of these fits."""
    return lambda wildcards: min(MOST_PROCESSES, fits, 1 + int(fit_minutes(fits) / 5))


def fit_memory(wildcards, attempt, threads):
    return need(400 + 600 * threads, recordings=0.5 * threads)(wildcards, attempt)


def fit_runtime(fits):
    def minutes(wildcards, attempt, threads):
        return need(10 + (0.02 * fits + fit_minutes(fits)) / threads)(wildcards, attempt)

    return minutes


# With `hold_out`, the number of sites is not known yet. A fit that is calibrated counts twice.
FOLDS = AUDIT["cross_validation"]["folds"] * AUDIT["cross_validation"]["repeats"]
FOLD_FITS, TRIAL_FITS = 2 * FOLDS, (5 + 2 * FOLDS) * len(AUDIT["classifiers"])


def weights_mb(facts):
    """Of a fetched model's files."""
    files = Path(facts["folder"]).glob("*") if "folder" in facts else []
    return sum(file.stat().st_size for file in files if file.suffix in (".safetensors", ".bin")) / 1e6


def encoder_mb(encoder):
    """Weights that are stored in 16 bits are held once so and once in fp32 while they load."""
    return 2400 + 3 * weights_mb(stored_json(f"audit/work/models/{encoder}.json"))


def encoding_memory(wildcards, attempt):
    return need(encoder_mb(wildcards.feature), longest=20)(wildcards, attempt)


def saving_memory(wildcards, attempt):
    """An encoder is loaded, to measure the known signal."""
    return need(max([2500, *map(encoder_mb, ENCODERS)]), recordings=0.5, longest=20)(wildcards, attempt)


def model_memory(wildcards, attempt):
    files = model_sources.model_files(AUDIT["models"][wildcards.supplied])
    own = sum(file.stat().st_size for file in files) / 1e6
    fetched = weights_mb(stored_json(f"audit/work/supplied/{wildcards.supplied}.json"))
    return need(4000 + 3 * max(own, fetched), longest=20)(wildcards, attempt)


def training_minutes(wildcards, attempt):
    """Enough for a CPU, in case the job is given no GPU. A job that runs out resumes."""
    return need(10 + 0.2 * NUSD["epochs"], "nusd", hours=0.03 * NUSD["epochs"])(wildcards, attempt)
