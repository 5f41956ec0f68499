"""The audit: whom it tests, its cross-validation, and its predictions in one table."""


rule audit_cohorts:
    localrule: True
    input:
        recordings="<results>/audit/recordings.tsv",
        corpus="<results>/audit/work/corpus.json",
        code=code("audit_cohorts.py"),
    output:
        cohorts="<results>/audit/cohorts.tsv",
    params:
        settings={"corpus": corpus_keys(), **settings("audit", "balance_seed", "split_by")},
        matching=settings("audit", "confounds", "symptoms", "age_cutoff") if MATCHING else None,
    log:
        "<logs>/audit/cohorts.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_cohorts.py"


rule audit_plan:
    localrule: True
    input:
        recordings="<results>/audit/recordings.tsv",
        cohorts="<results>/audit/cohorts.tsv",
        code=code("audit_plan.py"),
    output:
        refusal="<results>/audit/work/refusal.json",
        problems="<results>/audit/work/cohort_problems.tsv",
    params:
        settings=plan_settings(),
        lacking_layers=design.lacking_layers(AUDIT),
    log:
        "<logs>/audit/plan.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_plan.py"


# The audio waits for this, so that an unknown subgroup or confound costs no long work.
rule require_columns:
    localrule: True
    input:
        recordings="<results>/audit/recordings.tsv",
        code=code("require_columns.py"),
    output:
        touch("<results>/audit/work/columns_known"),
    params:
        # Snakemake does not compare a param that takes `input`, so new settings redo no audio.
        settings=lambda wildcards, input: plan_settings() | {"replication": False},
    log:
        "<logs>/audit/require_columns.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/require_columns.py"


# `check` only warns of a cohort that is too small. This refuses it, ahead of the features.
rule require_cohort:
    localrule: True
    input:
        refusal="<results>/audit/work/refusal.json",
        code=code("require_cohort.py"),
    output:
        touch("<results>/audit/work/large_enough"),
    log:
        "<logs>/audit/require_cohort.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/require_cohort.py"


rule audit_members:
    localrule: True
    input:
        recordings="<results>/audit/recordings.tsv",
        faults="<results>/audit/decoding_faults.tsv",
        cohorts="<results>/audit/cohorts.tsv",
        code=code("audit_members.py"),
    output:
        members="<results>/audit/work/members/{task}/{dataset_config}.tsv",
    params:
        settings={"corpus": corpus_keys(), **AUDIT["cross_validation"], **settings("audit", "fuse_tasks")},
    log:
        "<logs>/audit/members/{task}/{dataset_config}.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_members.py"


# The inner fits of the nested choice, for every classifier on one layer.
rule audit_trials:
    input:
        features=lambda wildcards: f"<results>/{fitted_on(wildcards.plain)}/features/{wildcards.feature}/{wildcards.layer}.parquet",
        members="<results>/audit/work/members/{task}/{dataset_config}.tsv",
        code=code("audit_trials.py"),
    output:
        scores="<results>/audit/{plain}work/trials/{task}/{dataset_config}/{feature}/{layer}.parquet",
    params:
        fitting=fitting(CELLS),
    log:
        "<logs>/audit/{plain}trials/{task}/{dataset_config}/{feature}/{layer}.log",
    threads: fit_threads(TRIAL_FITS)
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(TRIAL_FITS)),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_trials.py"


# Each fold takes the cell that did best in its trials, `among` the candidates.
rule cross_validate:
    input:
        features=lambda wildcards: feature_files(candidates(wildcards.among), fitted_on(wildcards.plain)),
        members="<results>/audit/work/members/{task}/{dataset_config}.tsv",
        trials=trial_files,
        code=code("cross_validate.py"),
    output:
        predictions="<results>/audit/{plain}work/validated/{task}/{dataset_config}/{among}.tsv",
        choices="<results>/audit/{plain}work/validated/{task}/{dataset_config}/{among}.choices.tsv",
    params:
        fitting=lambda wildcards: fitting(candidates(wildcards.among)),
        settings=settings("audit", "specificity"),
        cells=lambda wildcards: [list(cell) for cell in candidates(wildcards.among)],
    wildcard_constraints:
        among=one_of(["nested", "named", *(f"only_{name}" for name in AUDIT["features"])]),
    log:
        "<logs>/audit/{plain}validated/{task}/{dataset_config}/{among}.log",
    threads: fit_threads(FOLD_FITS)
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(FOLD_FITS)),
    conda:
        ENVIRONMENT
    script:
        "../scripts/cross_validate.py"


# The cells that `audited` names, or the default ones, or else the grid's best.
rule audit_cells:
    input:
        features=feature_files(AUDITED or CELLS, fitted_on(plain=HEADLINE != "named")),
        members=EVERYONE,
        grid=only_if(not AUDITED, "<results>/audit/tables/grid.tsv"),
        code=code("audit_cells.py"),
    output:
        predictions="<results>/audit/cross_validation.tsv",
    params:
        fitting=fitting(AUDITED or CELLS),
        settings={"task": MAIN_TASK, "headline": HEADLINE},
        cells=[list(cell) for cell in AUDITED],
    log:
        "<logs>/audit/cross_validation.log",
    threads: fit_threads(FOLD_FITS * max(1, len(AUDITED)))
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(FOLD_FITS * max(1, len(AUDITED)))),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_cells.py"


rule audit_predictions:
    localrule: True
    input:
        trained=only_if(TRAINED, HEADLINE_ROWS),
        choices=only_if(TRAINED, HEADLINE_CHOICES),
        cells=only_if(AUDITS_CELLS, "<results>/audit/cross_validation.tsv"),
        supplied=only_if(AUDIT["models"], "<results>/audit/models.tsv"),
        code=code("audit_predictions.py"),
    output:
        headline_tsv="<results>/audit/headline.tsv",
        predictions="<results>/audit/work/predictions.parquet",
        headline="<results>/audit/work/headline.parquet",
        by_recording="<results>/audit/work/by_recording.parquet",
        choices=only_if(TRAINED, "<results>/audit/tables/choices.tsv"),
    params:
        headline=HEADLINE,
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/predictions.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_predictions.py"


rule audit_checks:
    input:
        features=feature_files(CELLS),
        members=EVERYONE,
        recordings="<results>/audit/recordings.tsv",
        headline="<results>/audit/headline.tsv",
        cells=only_if(AUDITS_CELLS, "<results>/audit/cross_validation.tsv"),
        overall=only_if(AUDITS_CELLS, "<results>/audit/tables/overall.tsv"),
        code=code("audit_checks.py"),
    output:
        signal="<results>/audit/tables/signal.tsv",
        tasks="<results>/audit/tables/tasks.tsv",
        retest=only_if(not SCORED, "<results>/audit/tables/retest.tsv"),
        cross_validation=only_if(AUDITS_CELLS, "<results>/audit/tables/cross_validation.tsv"),
    params:
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/checks.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_checks.py"


# Attacks on the audited cells' features, and on those that the headline picks on everyone.
rule audit_privacy:
    input:
        pieces=piece_shards(attacked_cells()),
        fusions=feature_files(fusions(attacked_cells())),
        tables=feature_files(from_tables(attacked_cells())),
        cells=only_if(AUDITS_CELLS, "<results>/audit/cross_validation.tsv"),
        choices=only_if(TRAINED, HEADLINE_CHOICES),
        members=EVERYONE,
        recordings="<results>/audit/recordings.tsv",
        code=code("audit_privacy.py"),
    output:
        privacy="<results>/audit/tables/privacy.tsv",
    params:
        settings={"label": diagnosis_of(AUDIT["corpus"]) if SCORED else TASKS[MAIN_TASK].label},
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/privacy.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_privacy.py"
