"""Features: extracted a shard at a time, then joined into one file for each layer.

The `extent` is `whole` recordings, or the `pieces` of them that the privacy attackers get.
"""


# Local, because compute nodes may have no network.
rule fetch_model:
    localrule: True
    input:
        files=encoder_state,
        code=code("fetch_model.py"),
    output:
        model="<results>/audit/work/models/{feature}.json",
        weights="<results>/audit/work/models/{feature}.id",
    params:
        model=lambda wildcards: AUDIT["encoders"][wildcards.feature],
    log:
        "<logs>/audit/fetch_model/{feature}.log",
    priority: 5
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_model.py"


rule extract_baseline:
    input:
        audio=rules.prepare_audio.output,
        code=code("extract_baseline.py"),
    output:
        features="<results>/{study}/work/extracted/{extent}/{feature}/{shard}.npz",
    params:
        pieces=pieces,
    log:
        "<logs>/{study}/features/{feature}/{extent}_{shard}.log",
    threads: 1
    resources:
        mem_mb=memory(1000, longest=60),
        runtime=minutes(5, hours=5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/extract_baseline.py"


# Praat takes the audio as it came. Decoding that again saves a second copy of the corpus.
rule measure_clinical:
    input:
        shards=shard_plan,
        columns=known_columns,
        code=code("measure_clinical.py"),
    output:
        features="<results>/{study}/work/extracted/{extent}/clinical/{shard}.npz",
    params:
        pieces=pieces,
        change=change_of_study,
    log:
        "<logs>/{study}/features/clinical/{extent}_{shard}.log",
    threads: 1
    resources:
        mem_mb=memory(1600, longest=100),
        runtime=minutes(5, hours=13),
    conda:
        ENVIRONMENT
    script:
        "../scripts/measure_clinical.py"


ruleorder: measure_clinical > extract_baseline


rule encode:
    input:
        audio=rules.prepare_audio.output,
        weights="<results>/audit/work/models/{feature}.id",
        model="<results>/audit/work/models/{feature}.json",
        code=code("encode.py"),
    output:
        features="<results>/{study}/work/encoded/{extent}/{feature}/{shard}.npz",
    params:
        precision=AUDIT["precision"],
        pieces=pieces,
    log:
        "<logs>/{study}/features/{feature}/{extent}_{shard}.log",
    threads: 8
    resources:
        gpu=one_gpu,
        mem_mb=memory(encoding_mb, longest=20),
        runtime=minutes(10, hours=20),
    conda:
        ENVIRONMENT
    script:
        "../scripts/encode.py"


rule join_features:
    localrule: True
    input:
        features=lambda wildcards: feature_shards(wildcards.study, wildcards.feature, "whole"),
        shards=shard_plan,
        code=code("join_features.py"),
    output:
        features="<results>/{study}/features/{feature}/{layer}.parquet",
    wildcard_constraints:
        feature=one_of([*BASELINES, *AUDIT["encoders"]]),
    log:
        "<logs>/{study}/features/{feature}/join_{layer}.log",
    threads: 1
    resources:
        mem_mb=memory(500, recordings=0.05),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/join_features.py"


rule describe_encoder:
    localrule: True
    input:
        features=lambda wildcards: feature_shards(wildcards.study, wildcards.feature, "whole"),
        model="<results>/audit/work/models/{feature}.json",
        code=code("describe_encoder.py"),
    output:
        encoder="<results>/{study}/work/encoders/{feature}.json",
    log:
        "<logs>/{study}/features/{feature}/describe.log",
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/describe_encoder.py"


rule stack_layers:
    localrule: True
    input:
        layers=fused_layers,
        code=code("stack_layers.py"),
    output:
        features="<results>/{study}/features/{encoder}_fusion/all.parquet",
    wildcard_constraints:
        encoder=one_of(AUDIT["encoders"]),
    log:
        "<logs>/{study}/features/{encoder}_fusion/all.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/stack_layers.py"


rule join_feature_table:
    localrule: True
    input:
        tables=lambda wildcards: corpus_state("audit"),
        main="<results>/audit/work/corpus.json",
        recordings="<results>/audit/recordings.tsv",
        corpus="<results>/{study}/work/corpus.json",
        shared=shared_recordings,
        code=code("join_feature_table.py"),
    output:
        features="<results>/{study}/features/{feature}/all.parquet",
    params:
        tables=table_settings(),
    wildcard_constraints:
        feature=one_of(AUDIT["feature_tables"]),
    log:
        "<logs>/{study}/features/{feature}/join.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/join_feature_table.py"


rule table_problems:
    localrule: True
    input:
        tables=lambda wildcards: corpus_state("audit"),
        recordings="<results>/audit/recordings.tsv",
        corpora=expand("<results>/{study}/work/corpus.json", study=["audit", *EXTERNAL]),
        excluded=expand("<results>/{study}/excluded.tsv", study=["audit", *EXTERNAL]),
        code=code("table_problems.py"),
    output:
        problems="<results>/audit/work/table_problems.tsv",
    params:
        tables=table_settings(),
        corpora=["main", *AUDIT["external"]],
    log:
        "<logs>/audit/table_problems.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/table_problems.py"
