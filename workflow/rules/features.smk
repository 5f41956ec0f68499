"""Features: extracted a shard at a time, then joined into one file for each layer.

The `extent` is `whole` recordings, or the `pieces` of them that the privacy attackers get.
"""


localrules:
    fetch_model,
    stack_layers,


# Local, because compute nodes may have no network.
rule fetch_model:
    output:
        model="results/audit/work/models/{feature}.json",
    params:
        name=model_name,
        files=model_state,
        code=code("fetch_model.py"),
    log:
        "logs/audit/fetch_model/{feature}.log",
    priority: 5
    threads: 1
    resources:
        mem_mb=need(1000),
        runtime=need(60),
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_model.py"


rule extract_baseline:
    input:
        store="results/audit/work/audio/{shard}.f32",
    output:
        features="results/audit/work/extracted/{extent}/{feature}/{shard}.npz",
    params:
        pieces=pieces,
        code=code("extract_baseline.py", lambda wildcards: BASELINES[wildcards.feature]),
    log:
        "logs/audit/features/{feature}/{extent}_{shard}.log",
    threads: 1
    resources:
        mem_mb=need(1000, "audit", longest=60),
        runtime=need(5, "audit", hours=5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/extract_baseline.py"


rule encode:
    input:
        store="results/audit/work/audio/{shard}.f32",
        model=rules.fetch_model.output.model,
    output:
        features="results/audit/work/encoded/{extent}/{feature}/{shard}.npz",
    params:
        precision=AUDIT["precision"],
        pieces=pieces,
        code=code("encode.py", encoder_module),
    log:
        "logs/audit/features/{feature}/{extent}_{shard}.log",
    threads: 8
    resources:
        gpu=one_gpu,
        mem_mb=encoding_memory,
        runtime=need(10, "audit", hours=20),
    conda:
        ENVIRONMENT
    script:
        "../scripts/encode.py"


# One job writes every layer, so that a change to `layers` joins nothing again.
for feature in [*BASELINES, *AUDIT["encoders"]]:
    encoded = [feature] if feature in AUDIT["encoders"] else []

    rule:
        name:
            f"join_{feature}"
        localrule: True
        input:
            shards=lambda _, feature=feature: feature_shards(feature, "whole"),
            plan=lambda _: shard_plan_file("audit"),
            model=expand(rules.fetch_model.output.model, feature=encoded),
        output:
            features=expand(FEATURES, feature=feature, layer=design.stored_layers(AUDIT, feature)),
            encoder=expand(ENCODER_AS_RUN, feature=encoded),
        params:
            order=lambda _: shard_plan("audit")["order"],
            code=code("join_features.py"),
        log:
            f"logs/audit/features/{feature}/join.log",
        threads: 1
        resources:
            mem_mb=need(500, "audit", recordings=0.05),
            runtime=need(5),
        conda:
            ENVIRONMENT
        script:
            "../scripts/join_features.py"


rule stack_layers:
    input:
        lambda wildcards: expand(
            FEATURES, feature=wildcards.encoder, layer=design.fused_layers(AUDIT, wildcards.encoder)
        ),
    output:
        features=FEATURES.format(feature=f"{{encoder}}{FUSION}", layer="all"),
    params:
        code=code("stack_layers.py"),
    log:
        "logs/audit/features/{encoder}/stack.log",
    threads: 1
    resources:
        mem_mb=need(800, "audit", recordings=0.5),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/stack_layers.py"
