"""Cutting, cleaning and storing the audio, a shard at a time, and measuring its pauses."""


localrules:
    decoding_faults,


rule prepare_audio:
    input:
        shards=lambda wildcards: shard_plan_file(wildcards.study),
        plan=wait_for_plan,
    output:
        store=f"{STUDY}/work/audio/{{shard}}.f32",
        recordings=f"{STUDY}/work/audio/{{shard}}.tsv",
    params:
        audio=shard_digest,
        cleaning=lambda wildcards: settings(wildcards.study, *CLEANING_KEYS),
    log:
        f"{LOGS}/{{study}}/audio/{{shard}}.log",
    threads: 1
    resources:
        mem_mb=need(1600, longest=100),
        runtime=need(5, hours=3),
    conda:
        ENVIRONMENT
    script:
        "../scripts/prepare_audio.py"


rule decoding_faults:
    input:
        indexes=lambda wildcards: each_shard(wildcards.study, "audio/{shard}.tsv"),
        shards=rules.accept_corpus.output.shards,
    output:
        faults=f"{STUDY}/decoding_faults.tsv",
        warnings=f"{STUDY}/decoding_warnings.tsv",
    params:
        exclude=excludes_bad_recordings,
    log:
        f"{LOGS}/{{study}}/decoding_faults.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=need(500),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/decoding_faults.py"


rule side_measures:
    input:
        store=rules.prepare_audio.output.store,
        recordings=rules.prepare_audio.output.recordings,
        shards=lambda wildcards: shard_plan_file(wildcards.study),
    output:
        measures=f"{STUDY}/work/side_measures/{{shard}}.parquet",
    params:
        audio=shard_digest,
    log:
        f"{LOGS}/{{study}}/side_measures/{{shard}}.log",
    threads: 1
    resources:
        mem_mb=need(1000, longest=100),
        runtime=need(5, hours=2),
    conda:
        ENVIRONMENT
    script:
        "../scripts/side_measures.py"
