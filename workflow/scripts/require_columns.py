from voxaudit.audit.cohorts import draw_cohorts
from voxaudit.audit.plan import plan_audit
from voxaudit.corpora.formats import label_of
from voxaudit.corpora.recordings import read_recordings
from voxaudit.workflow.job import job

AFFECTS_NO_RESULT = True

with job(snakemake):
    settings, listed = snakemake.params.settings, read_recordings(snakemake.input.recordings)
    plan_audit(listed, draw_cohorts(listed, label_of(settings["corpus"]), {}, 0), settings, {})
