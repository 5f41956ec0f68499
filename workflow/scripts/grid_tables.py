from voxaudit.audit.paper import performance
from voxaudit.audit.paper.tables import performance_table, read_grid
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables.results import attempt, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    pitt = snakemake.params.settings["corpus"]["format"] == "pitt"
    results["predictions"], unfitted = read_grid(snakemake.input.predictions)
    crossed = performance.crossed_labels(read_recordings(snakemake.input.recordings), pitt)
    scores = performance.split_scores(performance.evaluations(results["predictions"], crossed))
    results["grid"] = performance.summarise(scores)
    for output, name in (("table2", "Table II"), ("table3", "Table III"), ("table5", "Table V")):
        results[output] = attempt(performance_table, name, scores, unfitted, pitt)
