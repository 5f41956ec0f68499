"""Features: extracted a shard at a time, then joined into one file for each layer.

The `extent` is `whole` recordings, or the `pieces` of them that the privacy attackers get.
"""

MODEL = f"{RESULTS}/audit/work/models/{{feature}}"

# Local, because compute nodes may have no network.
library_rule(
    "fetch_model",
    lambda wildcards: call("features.fetch:fetch_with_digest", model=model_name(wildcards)),
    {"model": f"{MODEL}.json", "weights": f"{MODEL}.id"},
    "audit/fetch_model/{feature}",
    priority=5,
    files=model_state,
)


rule extract_baseline:
    input:
        store=f"{STUDY}/work/audio/{{shard}}.f32",
        recordings=f"{STUDY}/work/audio/{{shard}}.tsv",
    output:
        features=f"{STUDY}/work/extracted/{{extent}}/{{feature}}/{{shard}}.npz",
    params:
        pieces=pieces,
    log:
        f"{LOGS}/{{study}}/features/{{feature}}/{{extent}}_{{shard}}.log",
    threads: 1
    resources:
        mem_mb=need(1000, longest=60),
        runtime=need(5, hours=5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/extract_baseline.py"


rule encode:
    input:
        store=f"{STUDY}/work/audio/{{shard}}.f32",
        recordings=f"{STUDY}/work/audio/{{shard}}.tsv",
        weights=f"{MODEL}.id",
        model=ancient(f"{MODEL}.json"),  # where they lie changes nothing
    output:
        features=f"{STUDY}/work/encoded/{{extent}}/{{feature}}/{{shard}}.npz",
    params:
        precision=AUDIT["precision"],
        pieces=pieces,
    log:
        f"{LOGS}/{{study}}/features/{{feature}}/{{extent}}_{{shard}}.log",
    threads: 8
    resources:
        gpu=one_gpu,
        mem_mb=encoding_memory,
        runtime=need(10, hours=20),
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
            shards=lambda wildcards, feature=feature: feature_shards(feature, "whole", wildcards.study),
            plan=lambda wildcards: shard_plan_file(wildcards.study),
            model=expand(f"{MODEL}.json", feature=encoded),
        output:
            features=expand(FEATURES, feature=feature, layer=design.stored_layers(AUDIT, feature), allow_missing=True),
            encoder=[f"{STUDY}/work/encoders/{name}.json" for name in encoded],
        params:
            layers=design.stored_layers(AUDIT, feature),
            order=lambda wildcards: shard_plan(wildcards.study)["order"],
        log:
            f"{LOGS}/{{study}}/features/{feature}/join.log",
        threads: 1
        resources:
            mem_mb=need(500, recordings=0.05),
            runtime=need(5),
        conda:
            ENVIRONMENT
        script:
            "../scripts/join_features.py"


library_rule(
    "audit_fusion",
    lambda wildcards: call(
        "audit.ingredients:stacked",
        fused_layers=features_of(
            [(wildcards.encoder, layer) for layer in design.fused_layers(AUDIT, wildcards.encoder)],
            wildcards.study,
        ),
    ),
    [f"{STUDY}/features/{{encoder}}{FUSION}/all.parquet"],
    f"{{study}}/features/{{encoder}}{FUSION}/all",
)

library_rule(
    "join_feature_table",
    lambda wildcards: planned(
        wildcards.study,
        wildcards,
        "audit.sources:table_features",
        tables=read_tables([wildcards.table]),
        name=wildcards.table,
    ),
    [f"{STUDY}/features/{{table}}/all.parquet"],
    "{study}/features/{table}/join",
    only={"table": one_of(TABLES)},
    state=lambda wildcards: RECORDS.content(TABLES[wildcards.table]),
)
