"""The NUSD study: a job to train each model, setting and seed, then their votes and tables."""


rule nusd_check:
    localrule: True
    input:
        recordings="<results>/nusd/recordings.tsv",
        code=code("nusd_check.py"),
    output:
        problems="<results>/nusd/work/cohort_problems.tsv",
    params:
        settings=judged_by("nusd") | settings("nusd", "segment_seconds"),
    log:
        "<logs>/nusd/cohort_problems.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_check.py"


# It refuses a cohort that cannot be trained on once, before any job waits for a GPU.
rule nusd_cohort:
    localrule: True
    input:
        recordings="<results>/nusd/recordings.tsv",
        faults="<results>/nusd/decoding_faults.tsv",
        code=code("nusd_cohort.py"),
    output:
        cohort="<results>/nusd/work/cohort.tsv",
    params:
        settings={"label": label_of(NUSD["corpus"])},
    log:
        "<logs>/nusd/cohort.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_cohort.py"


# The state to resume from is no output, since Snakemake deletes those when a job fails. The time
# is enough for a CPU, in case the job is given no GPU.
rule nusd_train:
    input:
        cohort="<results>/nusd/work/cohort.tsv",
        audio=all_audio("nusd"),
        code=code("nusd_train.py"),
    output:
        weights="<results>/nusd/runs/{model}/{beta}/{seed}/weights.safetensors",
        last_weights="<results>/nusd/runs/{model}/{beta}/{seed}/weights_last.safetensors",
        predictions="<results>/nusd/runs/{model}/{beta}/{seed}/predictions.tsv",
        last_predictions="<results>/nusd/runs/{model}/{beta}/{seed}/predictions_last.tsv",
        history="<results>/nusd/runs/{model}/{beta}/{seed}/history.tsv",
        facts="<results>/nusd/runs/{model}/{beta}/{seed}/facts.json",
    params:
        recipe=lambda wildcards: sweep.recipe(NUSD, wildcards.model, wildcards.beta, int(wildcards.seed)),
        gpu_graphs=NUSD["gpu_graphs"],
        checkpoint=checkpoint_file,
    log:
        "<logs>/nusd/train/{model}/{beta}/{seed}.log",
    threads: 1
    resources:
        gpu=one_gpu,
        mem_mb=memory(2500, "nusd", hours=25, longest=10),
        runtime=minutes(10 + 0.2 * NUSD["epochs"], "nusd", hours=0.03 * NUSD["epochs"]),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_train.py"


rule nusd_embed:
    input:
        weights="<results>/nusd/runs/{model}/{beta}/{seed}/weights.safetensors",
        cohort="<results>/nusd/work/cohort.tsv",
        audio=all_audio("nusd"),
        code=code("nusd_embed.py"),
    output:
        embeddings="<results>/nusd/runs/{model}/{beta}/{seed}/embeddings.parquet",
        gdv="<results>/nusd/runs/{model}/{beta}/{seed}/gdv.tsv",
    params:
        settings={"segment_samples": sweep.segment_samples(NUSD), "per_speaker": NUSD["probe_segments"]},
    log:
        "<logs>/nusd/embed/{model}/{beta}/{seed}.log",
    threads: 1
    resources:
        mem_mb=memory(1500, "nusd", hours=10, longest=10, recordings=0.025 * NUSD["probe_segments"]),
        runtime=minutes(5, "nusd", hours=0.1, recordings=0.0005 * NUSD["probe_segments"]),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_embed.py"


# Each setting's votes, averaged over its seeds, and the headline among them.
rule nusd_predictions:
    localrule: True
    input:
        votes=[run_file(run, EPOCH_FILES[run["epoch"]]) for run in VOTES],
        recordings="<results>/nusd/recordings.tsv",
        code=code("nusd_predictions.py"),
    output:
        ensembles=[f"<results>/nusd/predictions/{'/'.join(keys)}.tsv" for keys in ENSEMBLES],
        votes="<results>/nusd/work/votes.tsv",
        predictions="<results>/nusd/work/predictions.parquet",
        headline="<results>/nusd/work/headline.parquet",
        by_recording="<results>/nusd/work/by_recording.parquet",
        scores="<results>/nusd/tables/scores.tsv",
        comparisons="<results>/nusd/tables/comparisons.tsv",
    params:
        runs=VOTES,
        reported=sweep.reported_settings(NUSD),
        settings=judged_by("nusd") | settings("nusd", "specificity"),
        synthetic=is_synthetic("nusd"),
    log:
        "<logs>/nusd/predictions.log",
    threads: 1
    resources:
        mem_mb=memory(1000, "nusd", recordings=1),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_predictions.py"


rule nusd_tables:
    input:
        histories=run_files(runs(), "history.tsv"),
        facts=run_files(runs(), "facts.json"),
        gdvs=run_files(runs(), "gdv.tsv"),
        embeddings=run_files(runs(control=True), "embeddings.parquet"),
        scores="<results>/nusd/tables/scores.tsv",
        recordings="<results>/nusd/recordings.tsv",
        code=code("nusd_tables.py"),
    output:
        history="<results>/nusd/tables/history.tsv",
        runs="<results>/nusd/tables/runs.tsv",
        gdv="<results>/nusd/tables/gdv.tsv",
        privacy="<results>/nusd/tables/privacy.tsv",
        table2="<results>/nusd/tables/table2.tsv",
    params:
        runs={"trained": runs(), "attacked": runs(control=True)},
        reported=sweep.reported_settings(NUSD),
        settings={"label": label_of(NUSD["corpus"]), "format": NUSD["corpus"]["format"]},
        synthetic=is_synthetic("nusd"),
    log:
        "<logs>/nusd/tables/runs.log",
    threads: 1
    resources:
        mem_mb=memory(1000, "nusd", recordings=1 + 0.001 * len(runs(True)) * NUSD["probe_segments"]),
        runtime=minutes(5, "nusd", recordings=0.001 * len(runs(True))),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_tables.py"
