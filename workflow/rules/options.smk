"""What the config can add to the audit: matching, features side by side, and mitigations."""


rule matched_tables:
    localrule: True
    input:
        recordings="<results>/audit/recordings.tsv",
        faults="<results>/audit/decoding_faults.tsv",
        cohorts="<results>/audit/cohorts.tsv",
        headline="<results>/audit/headline.tsv",
        members=f"<results>/audit/work/members/{MAIN_TASK}/matched.tsv",
        refitted=only_if(TRAINED, f"<results>/audit/work/validated/{MAIN_TASK}/matched/{HEADLINE}.tsv"),
        code=code("matched_tables.py"),
    output:
        balance="<results>/audit/tables/balance.tsv",
        matched="<results>/audit/tables/matched.tsv",
    params:
        settings=judged_by("audit"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/matched.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/matched_tables.py"


rule encoder_table:
    input:
        predictions=expand(
            "<results>/audit/work/validated/{task}/imbalanced/only_{feature}.tsv",
            task=MAIN_TASK,
            feature=AUDIT["features"],
        ),
        pieces=piece_shards(CELLS),
        fusions=feature_files(fusions(CELLS)),
        members=EVERYONE,
        recordings="<results>/audit/recordings.tsv",
        code=code("encoder_table.py"),
    output:
        encoders="<results>/audit/tables/encoders.tsv",
    params:
        settings=judged_by("audit"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/encoders.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/encoder_table.py"


rule fusion_weights:
    input:
        fusions=feature_files(fusions(CELLS)),
        members=EVERYONE,
        code=code("fusion_weights.py"),
    output:
        weights="<results>/audit/tables/fusion_weights.tsv",
    params:
        settings={"seeds": design.seeds(AUDIT), **settings("audit", "split_by")},
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/fusion_weights.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/fusion_weights.py"


# `of` is empty for the first audited cell, and `headline_` for the nested choice.
rule mitigate:
    input:
        before=mitigated_rows,
        features=lambda wildcards: feature_files(CELLS if wildcards.of else AUDITED[:1] or CELLS),
        members=EVERYONE,
        recordings="<results>/audit/recordings.tsv",
        code=code("mitigate.py"),
    output:
        predictions="<results>/audit/{of}mitigated/{method}.tsv",
    params:
        classifiers=fitting(CELLS)["classifiers"],
        settings={
            "label": TASKS[MAIN_TASK].label,
            "attributes": AUDIT["mitigation"]["attributes"],
            **settings("audit", "age_cutoff"),
        },
    wildcard_constraints:
        of="headline_|",
    log:
        "<logs>/audit/{of}mitigated/{method}.log",
    threads: 1
    resources:
        mem_mb=memory(2000, recordings=1),
        runtime=minutes(10, recordings=0.003 * FOLDS * len(AUDIT["mitigation"]["attributes"])),
    conda:
        ENVIRONMENT
    script:
        "../scripts/mitigate.py"


rule mitigation_table:
    input:
        before=mitigated_rows,
        after=expand(
            "<results>/audit/{{of}}mitigated/{method}.tsv", method=AUDIT["mitigation"]["methods"]
        ),
        gaps="<results>/audit/tables/gaps.tsv",
        recordings="<results>/audit/recordings.tsv",
        code=code("mitigation_table.py"),
    output:
        mitigation="<results>/audit/tables/{of}mitigation.tsv",
    params:
        settings=judged_by("audit") | AUDIT["mitigation"],
        synthetic=is_synthetic("audit"),
    wildcard_constraints:
        of="headline_|",
    log:
        "<logs>/audit/tables/{of}mitigation.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/mitigation_table.py"
