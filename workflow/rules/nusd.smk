"""Training, a job for each model, setting and seed, and reading each trained network's layers."""


localrules:
    nusd_check,
    nusd_cohort,
    nusd_demo_corpus,


rule nusd_demo_corpus:
    output:
        directory("results/demo/daic-woz"),
    params:
        code=code("nusd_demo_corpus.py"),
    log:
        "logs/nusd/demo_corpus.log",
    threads: 1
    resources:
        mem_mb=need(500),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_demo_corpus.py"


rule nusd_check:
    input:
        recordings="results/nusd/recordings.tsv",
    output:
        problems=STUDY_PROBLEMS["nusd"],
    params:
        label=lambda _: NUSD_LABEL,
        settings=settings("nusd", "subgroups", "age_cutoff", "segment_seconds"),
        code=code("nusd_check.py"),
    log:
        "logs/nusd/check.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=need(500),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_check.py"


# It refuses a cohort that cannot be trained on once, before any job waits for a GPU.
checkpoint nusd_cohort:
    input:
        recordings="results/nusd/recordings.tsv",
        faults="results/nusd/decoding_faults.tsv",
    output:
        cohort="results/nusd/work/cohort.tsv",
    params:
        label=lambda _: NUSD_LABEL,
        code=code("nusd_cohort.py"),
    log:
        "logs/nusd/cohort.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=need(500),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_cohort.py"


# The state to resume from is no output, since Snakemake deletes those when a job fails.
rule nusd_train:
    input:
        cohort=cohort_file,
        stores=lambda _: audio_stores("nusd"),
    output:
        weights=f"{NUSD_RUN}/weights.safetensors",
        last_weights=f"{NUSD_RUN}/weights_last.safetensors",
        predictions=f"{NUSD_RUN}/predictions.tsv",
        last_predictions=f"{NUSD_RUN}/predictions_last.tsv",
        history=f"{NUSD_RUN}/history.tsv",
        facts=f"{NUSD_RUN}/facts.json",
    params:
        recipe=training_recipe,
        cohort=cohort_digest,
        checkpoint="results/nusd/work/checkpoints/{model}/{beta}/{seed}.safetensors",
        gpu_graphs=NUSD["gpu_graphs"],
        code=code("nusd_train.py", network_module, objective_module),
    log:
        "logs/nusd/train/{model}/{beta}/{seed}.log",
    threads: 1
    resources:
        gpu=one_gpu,
        mem_mb=need(2500, "nusd", hours=25, longest=10),
        runtime=training_minutes,
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_train.py"


rule nusd_embed:
    input:
        weights=rules.nusd_train.output.weights,
        cohort=cohort_file,
        stores=lambda _: audio_stores("nusd"),
    output:
        embeddings=f"{NUSD_RUN}/embeddings.parquet",
        gdv=f"{NUSD_RUN}/gdv.tsv",
    params:
        network=lambda wildcards: MODELS[wildcards.model].network,
        segment_samples=sweep.segment_samples(NUSD),
        per_speaker=NUSD["probe_segments"],
        code=code("nusd_embed.py", network_module),
    log:
        "logs/nusd/embed/{model}/{beta}/{seed}.log",
    threads: 1
    resources:
        mem_mb=need(1500, "nusd", hours=10, longest=10, recordings=0.025 * NUSD["probe_segments"]),
        runtime=need(5, "nusd", hours=0.1, recordings=0.0005 * NUSD["probe_segments"]),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nusd_embed.py"
