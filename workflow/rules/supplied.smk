"""A model that the user supplies, from its scores to its predictions. It is never fitted."""


# Local, because compute nodes may have no network.
rule describe_model:
    localrule: True
    input:
        files=supplied_state,
        code=code("describe_model.py"),
    output:
        facts="<results>/audit/work/supplied/{supplied}.json",
        id="<results>/audit/work/supplied/{supplied}.id",
    params:
        model=lambda wildcards: AUDIT["models"][wildcards.supplied] | {"threshold": None},
    log:
        "<logs>/audit/supplied/{supplied}/describe.log",
    priority: 5
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/describe_model.py"


rule score_model:
    input:
        audio=audio_as_recorded,
        model="<results>/audit/work/supplied/{supplied}.id",
        facts="<results>/audit/work/supplied/{supplied}.json",
        code=code("score_model.py"),
    output:
        scores="<results>/{study}/work/scored/{supplied}/{shard}.tsv",
    params:
        source=lambda wildcards: AUDIT["models"][wildcards.supplied]["source"],
        environment=environment_state,
    log:
        "<logs>/{study}/supplied/{supplied}/{shard}.log",
    threads: 4
    resources:
        gpu=one_gpu,
        mem_mb=memory(model_mb, longest=20),
        runtime=minutes(10, hours=60),
    conda:
        own_environment("conda", ENVIRONMENT)
    container:
        own_environment("container", IMAGE)
    script:
        "../scripts/score_model.py"


rule supplied_predictions:
    localrule: True
    input:
        scores=score_files(AUDIT["models"]),
        facts=expand("<results>/audit/work/supplied/{supplied}.json", supplied=AUDIT["models"]),
        members=EVERYONE,
        code=code("supplied_predictions.py"),
    output:
        predictions="<results>/audit/models.tsv",
    params:
        thresholds=thresholds(),
        settings={"folding": fitting([])["folding"], **settings("audit", "specificity")},
    log:
        "<logs>/audit/models.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/supplied_predictions.py"


rule model_table:
    input:
        predictions="<results>/audit/work/predictions.parquet",
        scores=score_files(AUDIT["models"]),
        facts=expand("<results>/audit/work/supplied/{supplied}.json", supplied=AUDIT["models"]),
        recordings="<results>/audit/recordings.tsv",
        faults="<results>/audit/decoding_faults.tsv",
        conditions="<results>/audit/conditions.tsv",
        code=code("model_table.py"),
    output:
        models="<results>/audit/tables/models.tsv",
    params:
        thresholds=thresholds(),
        settings=judged_by("audit"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/models.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/model_table.py"
