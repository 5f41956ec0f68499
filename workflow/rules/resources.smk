"""Each job's threads, memory and time, which grow with the corpus."""

import json
import math
from functools import cache, lru_cache

from voxaudit.gpu.cards import count_cards
from voxaudit.workflow import slurm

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


def need(cap, base, study, rates):
    """A resource: `base`, plus a rate for each of `corpus_size`'s measures, times the attempt.

    Snakemake evaluates it again when the job is ready, so after the corpus is read. The job that
    reads it can give a rate for `files`. The `base` may be a function of wildcards and threads.
    """

    def amount(wildcards, attempt, threads, rulename):
        name = study or wildcards.get("study") or "audit"
        size = corpus_size(name, wildcards.get("shard"))
        if "files" in rates:
            size["files"] = len(files_of_corpus(name))
        start = base(wildcards, threads) if callable(base) else base
        expected = math.ceil(start + sum(rate * size[key] for key, rate in rates.items()))
        asking = workflow.get_rule(rulename)
        limits = as_given(asking.resources)
        if workflow.dryrun or not workflow.is_local(asking):  # a dry run calls every rule local
            for message in slurm.shortfalls(rulename, cap, expected, threads, limits):
                warn_once(message)
        return min(attempt * expected, limits.get(cap, math.inf))

    return amount


def memory(base, study=None, **rates):
    """In MB. On SLURM, 350 MB of any job's are Snakemake's own."""
    return need("max_mem_mb", base, study, rates)


def minutes(base, study=None, **rates):
    return need("max_runtime", base, study, rates)


def minutes_on_one_core(fits):
    """An SVM's time grows with the square of the corpus's size."""
    size = corpus_size("audit")["recordings"] * (1 + len(COPIES)) / 5000
    return fits * (0.5 * size + 3 * size**2)


def fit_threads(fits):
    """A process for each five minutes or so of these fits."""
    return lambda wildcards: min(MOST_PROCESSES, fits, 1 + int(minutes_on_one_core(fits) / 5))


def fit_mb(wildcards, threads):
    return 400 + threads * (600 + 0.5 * corpus_size("audit")["recordings"] * (1 + len(COPIES)))


def fit_minutes(fits):
    return lambda wildcards, threads: 10 + (0.02 * fits + minutes_on_one_core(fits)) / threads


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


def encoding_mb(wildcards, threads):
    return encoder_mb(wildcards.feature)


def saving_mb(wildcards, threads):
    """An encoder is loaded, to measure the known signal."""
    return max([2500, *map(encoder_mb, ENCODERS)])


def model_mb(wildcards, threads):
    files = model_sources.model_files(AUDIT["models"][wildcards.supplied])
    own = sum(file.stat().st_size for file in files) / 1e6
    fetched = weights_mb(stored_json(f"audit/work/supplied/{wildcards.supplied}.json"))
    return 4000 + 3 * max(own, fetched)


# The site's profile


def as_given(resources):
    """Each number, or the text of each expression."""
    return {name: getattr(value, "raw", value) for name, value in (resources or {}).items()}


@cache
def warn_once(message):
    warn(message)


def warn(message):
    logger.warning(f"voxaudit: {message}")


def watch_cluster(logs):
    """Say what the profile misses, and follow the jobs that SLURM holds."""
    if workflow.local_exec:
        return
    names, planned = {r.name for r in workflow.rules}, {j.name for j in workflow.dag.needrun_jobs()}
    for message in slurm.oversights(SET_RESOURCES.keys(), names, planned):
        warn(message)
    if run := slurm.run_name(map(Path, logs)):
        # A third as often as the plugin asks, to spare the controller.
        seconds = 3 * max(workflow.executor_settings.init_seconds_before_status_checks, 1)
        slurm.Watch(run, warn).start(seconds)


SET_RESOURCES = workflow.resource_settings.overwrite_resources
for own in ({}, *SET_RESOURCES.values()):
    or_exit(slurm.check_limits, as_given(workflow.resource_settings.default_resources) | as_given(own))
