from voxaudit.audit.cohorts import members
from voxaudit.audit.design import tasks
from voxaudit.audit.paper.chance import selection_table
from voxaudit.corpora.recordings import read_tested
from voxaudit.features.stored import Features
from voxaudit.tables import read_table
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job, memo

with (
    job(snakemake),
    memo(snakemake),
    results_in(snakemake.output, snakemake.params.synthetic) as results,
):
    given, settings = snakemake.input, snakemake.params.settings
    recordings, listed, whom = (
        read_tested(given),
        read_table(given.cohorts),
        tasks(settings["corpus"]),
    )
    results["selection"] = selection_table(
        read_result(given.grid),
        Features(given.features),
        {
            (t, name): members(recordings, listed, name, whom[t])
            for t, name in snakemake.params.cohorts
        },
        settings["seeds"],
        settings["split_by"],
        snakemake.threads,
    )
