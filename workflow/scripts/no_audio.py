from voxaudit.corpora.problems import exclusions, problem_table
from voxaudit.shortcuts.conditions import FORMAT
from voxaudit.tables import read_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    names = read_table(snakemake.input.recordings)[["recording"]]
    results["index"] = names.reindex(columns=["recording", *FORMAT, "level_db"])
    results |= {"faults": exclusions([]), "warnings": problem_table([])}
