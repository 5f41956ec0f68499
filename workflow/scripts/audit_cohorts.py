import pandas as pd

from voxaudit.audit.cohorts import draw_cohorts, matched_cohort
from voxaudit.corpora.confounds import confound_values
from voxaudit.corpora.formats import label_of
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables import read_json, write_table
from voxaudit.workflow.job import job

with job(snakemake):
    settings, listed = snakemake.params.settings, read_recordings(snakemake.input.recordings)
    label, split_by = label_of(settings["corpus"]), settings["split_by"]
    lists = read_json(snakemake.input.corpus)["cohort_lists"]
    cohorts = [draw_cohorts(listed, label, lists, settings["balance_seed"], split_by)]
    if on := snakemake.params.matching:
        alike = confound_values(
            listed, on.get("confounds"), label, on["age_cutoff"], symptoms=on["symptoms"]
        )
        cohorts.append(matched_cohort(listed, label, alike, split_by))
    write_table(pd.concat(cohorts), snakemake.output.cohorts)
