from pathlib import Path
from tempfile import TemporaryDirectory

from voxaudit.progress import log
from voxaudit.publish.archive import archive_members, write_archive
from voxaudit.publish.control import (
    archived_results,
    people_files,
    public_results,
    withheld_summary,
)
from voxaudit.report.results import read_studies
from voxaudit.tables import read_json
from voxaudit.workflow.job import job
from voxaudit.workflow.sources import archived_files, project_root

with job(snakemake):
    given, params, results = (
        snakemake.input,
        snakemake.params,
        Path(snakemake.output.archive).parent,
    )
    encoders, supplied = (
        {Path(p).stem: read_json(p) for p in paths} for paths in (given.encoders, given.supplied)
    )
    corpora = dict(zip(params.corpora, map(read_json, given.corpora), strict=True))
    min_speakers = params.config["publish"]["min_speakers"]
    with TemporaryDirectory() as folder:
        files, withheld = public_results(
            archived_results([*given.results, *given.pages, *given.users], results),
            read_studies(params.studies, results, given.results, given.problems),
            {place: people_files(place, results, given.people) for place in corpora},
            params.corpora,
            corpora,
            encoders,
            Path(folder),
            min_speakers,
        )
        members = archive_members(
            params.config,
            archived_files(project_root()),
            files,
            corpora=corpora,
            models=encoders,
            synthetic=params.synthetic,
            supplied=supplied,
            withheld=withheld,
        )
    write_archive(members, snakemake.output.archive)
    if withheld:
        log.warning("%s", withheld_summary(withheld, min_speakers))
    log.warning("Wrote %s. Read its tables before you share it.", snakemake.output.archive)
