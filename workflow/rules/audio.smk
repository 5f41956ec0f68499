"""Cutting, cleaning and storing the audio, a shard at a time."""


localrules:
    decoding_faults,


rule prepare_audio:
    input:
        shards=lambda wildcards: shard_plan_file(wildcards.study),
        plan=wait_for_plan,
    output:
        store="results/{study}/work/audio/{shard}.f32",
        recordings="results/{study}/work/audio/{shard}.tsv",
    params:
        audio=lambda wildcards: shard_plan(wildcards.study)["shards"][wildcards.shard]["digest"],
        cleaning=lambda wildcards: settings(wildcards.study, *CLEANING_KEYS),
        code=code("prepare_audio.py"),
    log:
        "logs/{study}/audio/{shard}.log",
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
        stores=lambda wildcards: audio_stores(wildcards.study),
        shards=lambda wildcards: shard_plan_file(wildcards.study),
    output:
        faults="results/{study}/decoding_faults.tsv",
        warnings="results/{study}/decoding_warnings.tsv",
    params:
        exclude=excludes_bad_recordings,
        code=code("decoding_faults.py"),
    log:
        "logs/{study}/decoding_faults.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=need(500),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/decoding_faults.py"
