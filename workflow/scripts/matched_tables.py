from voxaudit.audit.checks import balance_table, performance_by
from voxaudit.audit.cohorts import FULL_COHORT
from voxaudit.audit.design import MATCHED
from voxaudit.corpora.recordings import read_tested
from voxaudit.evaluation.covariates import read_covariates
from voxaudit.tables import read_table
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    known, cohorts = read_covariates(given, snakemake.params.settings), read_table(given.cohorts)
    results["balance"] = balance_table(read_tested(given), cohorts, known.label, known.confounds)

    headline, paired = read_result(given.headline), read_result(given.members)["recording"]
    # A supplied model cannot be fitted afresh on the matched speakers.
    matched = (
        read_result(given.refitted)
        if given.refitted
        else headline[headline["recording"].isin(paired)]
    )
    results["matched"] = performance_by("dataset_config", {FULL_COHORT: headline, MATCHED: matched})
