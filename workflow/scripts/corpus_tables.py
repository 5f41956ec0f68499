from dataclasses import replace

from voxaudit.corpora.formats import NO_AUDIO
from voxaudit.corpora.problems import flow_table, read_problems
from voxaudit.corpora.recordings import read_left_out, read_tested
from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import corpus_tables, read_covariates, suspects
from voxaudit.shortcuts.conditions import condition_table
from voxaudit.shortcuts.models import read_measures
from voxaudit.tables import read_table
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    recordings, index = read_tested(given), read_result(given.audio_index)
    results["settings"] = settings
    left_out = read_left_out(given), read_table(given.faults)
    results["flow"] = flow_table(recordings, *left_out, index, read_problems(given.problems))

    known = read_covariates(given, settings)
    results["conditions"] = Skipped(NO_AUDIO)
    if given.measures:
        measures = read_measures(given.measures)
        results["conditions"] = condition_table(known.labelled, index, measures)
        known = replace(known, conditions=results["conditions"])
    results |= corpus_tables(known, suspects(known, index, settings["age_cutoff"]))
