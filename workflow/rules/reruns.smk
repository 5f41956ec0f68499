"""The inputs through which Snakemake sees changes to code, packages and the user's files.

`voxaudit.workflow.reruns` gives the scheme, and `voxaudit.workflow.job` what a rule must declare.
"""

import atexit
import shutil
import uuid

from voxaudit.digests import content_digest, digest, files_digest, stamp
from voxaudit.workflow import folder, reruns
from voxaudit.workflow.job import memo_folder
from voxaudit.workflow.sources import LIBRARY, archived_files

WATCHED = {}


def watched(name, state):
    """A file that is rewritten when `state()` changes. A cluster's job only needs its path."""
    path = reruns.state_file(name)
    if workflow.is_main_process:
        reruns.watch(name, state())
        WATCHED[path] = stamp(path)
    return str(path)


def code(script):
    """Two inputs for a rule: the digest of its script's code and packages, and the seal."""

    @cache
    def files():
        path = WORKFLOW / "scripts" / script
        return [watched(f"code/{path.stem}", lambda: reruns.code_state(path, SOFTWARE)), seal()]

    return lambda wildcards: files()


@cache
def users_files(name, paths):
    """They are no inputs themselves, since one missing file would hide all other faults."""
    return watched(f"files/{digest([str(results_folder()), name])}", lambda: files_digest(paths))


@cache
def corpus_state(study):
    tables = section(study).get("feature_tables", {}).values()
    return users_files(study, (*files_of_corpus(study), *map(Path, tables)))


def encoder_state(wildcards):
    """For a model that is given as a folder."""
    files = sorted(Path(AUDIT["encoders"][wildcards.feature]).glob("*"))
    return users_files(f"encoder {wildcards.feature}", tuple(files))


def supplied_state(wildcards):
    files = model_sources.model_files(AUDIT["models"][wildcards.supplied])
    return users_files(f"model {wildcards.supplied}", tuple(files))


def fit_state(wildcards):
    """Snakemake compares no params of a job that has gained an output, as with a new cell."""
    return watched(f"fits/{digest(str(results_folder()))}", lambda: digest([*rules.audit_fit.params]))


def template_state(wildcards):
    texts = (path.read_text("utf-8") for path in sorted(LIBRARY.glob("report/templates/*")))
    return watched("code/templates", lambda: digest([*texts]))


def source_state(wildcards):
    """Of all that the archive packs."""
    files = archived_files(WORKFLOW.parent)
    return watched("code/sources", lambda: digest({n: content_digest(f) for n, f in files.items()}))


@cache
def seal():
    """Once for a run, when its first job is planned."""
    sealed = reruns.Seal(results_folder())
    if not workflow.is_main_process:
        return str(sealed.token)
    # Such as `--summary` and `--rulegraph` have no settings for an execution.
    is_dry = workflow.output_settings.dryrun or workflow.execution_settings is None
    for study in STUDIES:
        protect(study, is_dry)
    if sealed.is_broken():
        if not sealed.is_empty():
            logger.info(f"voxaudit: {reruns.BROKEN}")
        if is_dry:  # a real run may be under way
            return reruns.watch("seal/dry", uuid.uuid4().hex)
        sealed.renew()
    if not (is_dry or workflow.touch) and workflow.execution_settings.keep_metadata:
        atexit.register(sealed.close, WATCHED)
    return str(sealed.token)


def protect(study, is_dry):
    """Refuse another corpus's results, and copy those of an older format aside."""
    place = results_folder() / study
    if not config["replace"]:
        files = None if demo_corpus(study) else files_of_corpus(study)
        or_exit(folder.require_same_corpus, place, files, study not in WITHOUT_AUDIO)
    if folder.is_older(place):
        logger.warning(
            f"voxaudit: {place} is from an earlier release, so a run computes it again, once. Its "
            f"tables and weights are first put aside in {folder.place_to_keep(place)}."
        )
        if not is_dry:
            folder.keep_results(place)


def forget_forced_results():
    """A job that the user forces does its work, whatever it has kept."""
    dag = workflow.dag
    for job in dag.needrun_jobs():
        first = Path(next(iter(job.output), ""))
        # A job's `reason` does not say so if an earlier job runs too.
        is_forced = job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        if is_forced and first.is_relative_to(results_folder()):
            shutil.rmtree(memo_folder(results_folder(), first), ignore_errors=True)
