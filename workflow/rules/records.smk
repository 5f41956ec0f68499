"""Our records, and not times or Snakemake's notes, decide which of our jobs are redone.

This leans on Snakemake's internals, which tests/workflow/test_records.py and test_faults.py try.
A rule without a Python script of this workflow's is left to Snakemake.
"""

import atexit

from snakemake.dag import DAG
from snakemake.io import is_flagged
from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase
from snakemake.scheduling.job_scheduler import JobScheduler

from voxaudit.digests import content_digest
from voxaudit.workflow.folder import keep_results, lacks_records, place_to_keep, require_same_corpus
from voxaudit.workflow.records import Records

RECORDS = Records(RESULTS, SCRIPTS, Path(".snakemake/voxaudit.json").absolute())
SOFTWARE = ""
if DeploymentMethod.APPTAINER in DEPLOYED_BY:
    SOFTWARE = config.get("container", IMAGE_NAME)
elif DeploymentMethod.CONDA in DEPLOYED_BY:
    SOFTWARE = content_digest(ENVIRONMENT)
# The studies whose stored results have no record, the running jobs' records, and the jobs that
# turned out not to be needed.
RELEASED, STARTED, KEPT = [], {}, set()
CHECKED = {}  # Snakemake asks about each job several times before any has run


def is_recorded(job):
    script = "" if job.is_group() else str(job.rule.script)
    return script.startswith("../scripts/") and script.endswith(".py") and len(job.output) > 0


def record_of(job):
    made_by = {
        file: str(maker.output[0])
        for maker, files in job.dag.dependencies[job].items()
        for file in files
    }
    inputs = {str(file): made_by.get(file) for file in job.input if not file.is_ancient}
    params = dict(job.params.items())
    if len(params) < len(job.params):  # some have no name
        params[""] = list(job.params)
    return RECORDS.describe(job.rule.script.removeprefix("../scripts/"), params, inputs, SOFTWARE)


def differences(job):
    return RECORDS.differences(list(map(str, job.output)), record_of(job))


async def output_mintime(job, original=Job.output_mintime.fget):
    return None if is_recorded(job) else await original(job)


def has_metadata(persistence, job, original=PersistenceBase.has_metadata):
    """Snakemake asks this of every job that it has no other reason to run, whatever its options."""
    if not is_recorded(job):
        return original(persistence, job)
    if job not in CHECKED:
        CHECKED[job] = differences(job)
    reason, changed = job.dag.reason(job), CHECKED[job]
    reason.code_changed = "code" in changed
    reason.software_stack_changed = "software" in changed
    reason.updated_input.update(file for file in job.input if RECORDS.name(file) in changed)
    if others := [name for name in ("record", "settings", "outputs") if name in changed]:
        reason.params_changed = f"its {' and '.join(others)} no longer match"
    if "record" in changed and not any(map(os.path.exists, job.output)):
        reason.clear()
        reason.missing_output.update(job.output)
    if job.is_checkpoint:  # or the jobs that wait for it would never be looked at
        reason.missing_output.update(file for file in job.output if not os.path.exists(file))
    reason.input_changed = bool(changed) and not reason
    return False  # so that it consults none of its notes


async def postprocess_after_update(dag, original=DAG.postprocess_after_update):
    """A checkpoint that was planned can turn out to match. Snakemake would never release the jobs
    that wait for it, and would take their old outputs for current.
    """
    await original(dag)
    settled = {
        maker
        for job in dag.jobs
        for maker, files in dag.dependencies[job].items()
        if maker.is_checkpoint and (dag.finished(maker) or not dag.needrun(maker))
        if any(file in files and is_flagged(file, "checkpoint_target") for file in job.input)
    }
    if settled:
        await dag.update_checkpoint_dependencies(settled)


def run(scheduler, jobs, executor=None, original=JobScheduler.run):
    """A job was planned because another had to run first, whose output may have stayed the same."""
    for job in jobs if really_runs(scheduler.workflow) else []:
        if is_recorded(job):
            STARTED[job] = record_of(job)  # now, in case the code is edited while it runs
            whole = all(map(os.path.exists, job.output))
            if whole and not (job.dag.reason(job).forced or differences(job)):
                logger.info(f"Kept jobid: {job.jobid} (Rule: {job.name}), which still matches.")
                KEPT.add(job)
                scheduler.finish_callback(job)
    original(scheduler, [job for job in jobs if job not in KEPT], executor)


async def postprocess(job, error=False, original=Job.postprocess, **options):
    CHECKED.clear()
    if job not in KEPT:
        await original(job, error=error, **options)
        if not error and is_recorded(job) and really_runs(job.dag.workflow):
            RECORDS.write(list(map(str, job.output)), STARTED.pop(job, None) or record_of(job))


def really_runs(flow):
    return not (flow.dryrun or flow.touch or flow.remote_execution_settings.immediate_submit)


if workflow.is_main_process:
    for study in STUDIES:
        folder = Path(RESULTS, study)
        files = None if demo_corpus(study) else files_of_corpus(study)
        if not config["replace"]:
            or_exit(require_same_corpus, folder, files)
        if lacks_records(folder):
            RELEASED.append(study)
            print(
                f"voxaudit: {folder} has no record of what made it, so a run computes it again, "
                f"once. Its tables and weights are first copied to {place_to_keep(folder)}.",
                file=sys.stderr,
            )
    DAG.postprocess_after_update = postprocess_after_update
    Job.output_mintime = property(output_mintime)
    Job.postprocess = postprocess
    JobScheduler.run = run
    PersistenceBase.has_metadata = has_metadata
    workflow.log_missing_metadata_info = workflow.log_provenance_info = lambda: None
    atexit.register(RECORDS.save_digests)
