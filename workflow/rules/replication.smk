"""The fairness paper's protocol: the grid, its tables, and how much its best cell flatters."""


# One job fits every cell in one split, since most single fits are shorter than Python's start.
rule audit_fit:
    input:
        features=feature_files(CELLS),
        recordings="<results>/audit/recordings.tsv",
        faults="<results>/audit/decoding_faults.tsv",
        cohorts="<results>/audit/cohorts.tsv",
        settings=fit_state,
        code=code("audit_fit.py"),
    output:
        expand(
            "<results>/audit/predictions/{task}/{dataset_config}/{feature}/{layer}/{classifier}/{seed}.tsv",
            zip,
            **dict(zip(design.CELL, zip(*CELLS))),
            allow_missing=True,
        ),
    params:
        cells=[list(cell) for cell in CELLS],
        classifiers=fitting(CELLS)["classifiers"],
        settings={"corpus": corpus_keys(), **settings("audit", "split_by")},
    log:
        "<logs>/audit/fit/{task}/{dataset_config}/{seed}.log",
    threads: fit_threads(len(CELLS))
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(len(CELLS))),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_fit.py"


rule grid_tables:
    localrule: True
    input:
        predictions=grid_files(),
        recordings="<results>/audit/recordings.tsv",
        code=code("grid_tables.py"),
    output:
        predictions="<results>/audit/work/grid_predictions.parquet",
        grid="<results>/audit/tables/grid.tsv",
        table2="<results>/audit/tables/table2_performance.tsv",
        table3="<results>/audit/tables/table3_depression.tsv",
        table5="<results>/audit/tables/table5_cross_condition.tsv",
    params:
        settings={"corpus": corpus_keys()},
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/grid.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/grid_tables.py"


rule grid_subgroups:
    localrule: True
    input:
        predictions="<results>/audit/work/grid_predictions.parquet",
        grid="<results>/audit/tables/grid.tsv",
        recordings="<results>/audit/recordings.tsv",
        faults="<results>/audit/decoding_faults.tsv",
        cohorts="<results>/audit/cohorts.tsv",
        code=code("grid_subgroups.py"),
    output:
        rates="<results>/audit/tables/grid_subgroups.tsv",
        table1="<results>/audit/tables/table1_cohorts.tsv",
        table4="<results>/audit/tables/table4_subgroups.tsv",
        table6="<results>/audit/tables/table6_subgroups.tsv",
        audited_rows="<results>/audit/work/audited_rows.parquet",
        attributes="<results>/audit/work/attributes.parquet",
    params:
        settings={
            "corpus": corpus_keys(),
            "headline": HEADLINE,
            **settings("audit", "dataset_configs", "subgroups", "age_cutoff"),
        },
        cells=[list(cell) for cell in AUDITED],
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/grid_subgroups.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/grid_subgroups.py"


rule selection_table:
    input:
        features=feature_files(CELLS),
        grid="<results>/audit/tables/grid.tsv",
        recordings="<results>/audit/recordings.tsv",
        faults="<results>/audit/decoding_faults.tsv",
        cohorts="<results>/audit/cohorts.tsv",
        code=code("selection_table.py"),
    output:
        selection="<results>/audit/tables/selection.tsv",
    params:
        settings={"corpus": corpus_keys(), "seeds": design.seeds(AUDIT), **settings("audit", "split_by")},
        cohorts=lambda _: [[task, name] for task, name in GRID_COHORTS if task in REPORTED_TASKS],
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/selection.log",
    threads: fit_threads(len(GRID_COHORTS) * len(feature_files(CELLS)))
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(len(GRID_COHORTS) * len(feature_files(CELLS)))),
    conda:
        ENVIRONMENT
    script:
        "../scripts/selection_table.py"


rule nested_table:
    localrule: True
    input:
        predictions=expand(
            "<results>/audit/{plain}work/validated/{task}/imbalanced/nested.tsv",
            plain="plain/" if COPIES else "",  # as the grid is, which it stands beside
            task=REPORTED_TASKS,
        ),
        code=code("nested_table.py"),
    output:
        nested="<results>/audit/tables/nested.tsv",
    params:
        tasks=REPORTED_TASKS,
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/nested.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/nested_table.py"
