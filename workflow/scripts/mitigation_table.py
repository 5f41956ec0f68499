from voxaudit.audit.design import NESTED
from voxaudit.audit.mitigation import mitigation_table
from voxaudit.audit.predictions import first_cell
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    listed, names = read_recordings(given.recordings), settings["attributes"]
    attributes, _ = attribute_table(listed, names, settings["label"], settings["age_cutoff"])
    before = read_result(given.before)
    before = before.assign(**NESTED._asdict()) if snakemake.wildcards.of else first_cell(before)
    afters = dict(zip(settings["methods"], map(read_result, given.after), strict=True))
    results["mitigation"] = mitigation_table(
        before, afters, read_result(given.gaps), attributes, names
    )
