from voxaudit.audio.store import read_index
from voxaudit.corpora.problems import decoding_problems
from voxaudit.corpora.shards import read_sources
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    results["index"] = read_index(snakemake.input.audio)
    sources, exclude = read_sources(snakemake.input.shards), snakemake.params.exclude
    results |= decoding_problems(snakemake.wildcards.study, results["index"], sources, exclude)
