"""Telling the display of `voxaudit run`, or of `--logger voxaudit`, what log events cannot."""

import json
from contextlib import suppress

from voxaudit.digests import digest
from voxaudit.workflow import reruns

# A dry run names the settings that differ from the last run's.
LAST_CONFIG = f"config/{digest(str(results_folder()))}"
THIS_CONFIG = json.loads(json.dumps(config, default=str))


def tell_the_display():
    from voxaudit.terminal.costs import Costs, size_of
    from voxaudit.terminal.dry_run import setting_changes
    from voxaudit.terminal.watcher import Project

    sizes = {
        place: size_of(corpus, files_of_corpus(place), results_folder() / place)
        for place, corpus in CORPORA.items()
    }
    sizes |= {place: sizes["audit"] for place in CHANGES | COPIES}
    cores, jobs = workflow.resource_settings.cores or 1, workflow.resource_settings.nodes or 1
    last = THIS_CONFIG
    with suppress(OSError, ValueError):
        last = json.loads(reruns.state_file(LAST_CONFIG).read_bytes())
    project = Project(
        results=results_folder().absolute(),
        studies=STUDIES,
        costs=Costs(AUDIT, NUSD, sizes, config["shards"]),
        cores=cores if cores > 1 else jobs,
        changes=list(setting_changes(last, THIS_CONFIG)),
    )
    logger.info(f"Results: {project.results}", extra={"project": project})


if workflow.is_main_process and "voxaudit" in workflow.output_settings.log_handler_settings:
    tell_the_display()


onsuccess:
    if workflow.is_main_process:
        reruns.watch(LAST_CONFIG, THIS_CONFIG)
