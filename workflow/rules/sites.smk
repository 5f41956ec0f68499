"""The headline elsewhere: at a site that is left out, on another corpus, and on changed audio."""


rule hold_out_table:
    localrule: True
    input:
        headline="<results>/audit/headline.tsv",
        code=code("hold_out_table.py"),
    output:
        sites="<results>/audit/tables/hold_out.tsv",
    params:
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/hold_out.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/hold_out_table.py"


rule external_problems:
    localrule: True
    input:
        corpora=["<results>/audit/work/corpus.json", "<results>/audit/external/{external}/work/corpus.json"],
        recordings="<results>/audit/recordings.tsv",
        tables=lambda wildcards: corpus_state("audit"),
        code=code("external_problems.py"),
    output:
        problems="<results>/audit/external/{external}/work/cohort_problems.tsv",
    params:
        kinds=corpus_kinds,
        tables=table_settings() if TRAINED else None,
    log:
        "<logs>/audit/external/{external}/cohort_problems.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/external_problems.py"


# Who is in both corpora, and how their recordings differ.
rule compare_corpora:
    localrule: True
    input:
        corpora=["<results>/audit/work/corpus.json", "<results>/audit/external/{external}/work/corpus.json"],
        ours=all_audio("audit"),
        theirs=lambda wildcards: all_audio(f"audit/external/{wildcards.external}"),
        code=code("compare_corpora.py"),
    output:
        shared="<results>/audit/external/{external}/shared.tsv",
        differences="<results>/audit/external/{external}/work/differences.tsv",
    params:
        kinds=corpus_kinds,
    log:
        "<logs>/audit/external/{external}/shared.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/compare_corpora.py"


# The headline is fitted on the main corpus, and nothing of this one's is used.
rule external_predictions:
    input:
        recordings="<results>/audit/external/{external}/recordings.tsv",
        faults="<results>/audit/external/{external}/decoding_faults.tsv",
        shared="<results>/audit/external/{external}/shared.tsv",
        members=EVERYONE,
        choices=only_if(TRAINED, headline_file("choices.tsv", "{plain}")),
        facts=only_if(not TRAINED, FIRST_MODELS_FACTS),
        ours=lambda wildcards: headline_inputs(fitted_on(wildcards.plain)),
        theirs=lambda wildcards: headline_inputs(f"audit/external/{wildcards.external}"),
        code=code("external_predictions.py"),
    output:
        headline_tsv="<results>/audit/external/{external}/{plain}headline.tsv",
        predictions="<results>/audit/external/{external}/{plain}work/predictions.parquet",
        headline="<results>/audit/external/{external}/{plain}work/headline.parquet",
        by_recording="<results>/audit/external/{external}/{plain}work/by_recording.parquet",
    params:
        headline=headline_settings(),
        label=lambda wildcards: label_of(AUDIT["external"][wildcards.external]),
    log:
        "<logs>/audit/external/{external}/{plain}headline.log",
    threads: fit_threads(1)
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(1)),
    conda:
        ENVIRONMENT
    script:
        "../scripts/external_predictions.py"


rule external_tables:
    localrule: True
    input:
        overall=expand("<results>/{study}/tables/overall.tsv", study=EXTERNAL),
        adjusted=expand("<results>/{study}/tables/adjusted.tsv", study=EXTERNAL),
        differences=expand("<results>/{study}/work/differences.tsv", study=EXTERNAL),
        flow=expand("<results>/{study}/tables/flow.tsv", study=EXTERNAL),
        calibration=only_if(not SCORED, expand("<results>/{study}/tables/reliability.tsv", study=EXTERNAL)),
        gaps=expand("<results>/{study}/tables/gaps.tsv", study=EXTERNAL),
        subgroups=expand("<results>/{study}/tables/subgroups.tsv", study=EXTERNAL),
        confounds=expand("<results>/{study}/tables/confounds.tsv", study=EXTERNAL),
        code=code("external_tables.py"),
    output:
        overall="<results>/audit/tables/external.tsv",
        adjusted="<results>/audit/tables/external_adjusted.tsv",
        differences="<results>/audit/tables/external_differences.tsv",
        flow="<results>/audit/tables/external_flow.tsv",
        calibration=only_if(not SCORED, "<results>/audit/tables/external_calibration.tsv"),
        gaps="<results>/audit/tables/external_gaps.tsv",
        subgroups="<results>/audit/tables/external_subgroups.tsv",
        confounds="<results>/audit/tables/external_confounds.tsv",
    params:
        corpora=list(AUDIT["external"]),
        outcome={"scored": SCORED},
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/external.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/external_tables.py"


# Each fold's fit scores its held-out speakers again, under each change to their audio.
rule perturbed_predictions:
    input:
        members=EVERYONE,
        folds=only_if(TRAINED, headline_file("tsv", "{plain}")),
        facts=only_if(not TRAINED, FIRST_MODELS_FACTS),
        ours=lambda wildcards: headline_inputs(fitted_on(wildcards.plain)),
        changed=[headline_inputs(place) for place in CHANGES],
        code=code("perturbed_predictions.py"),
    output:
        predictions="<results>/audit/{plain}perturbed.tsv",
    params:
        headline=headline_settings(),
        changes=[Path(place).name for place in CHANGES],
    log:
        "<logs>/audit/{plain}perturbed.log",
    threads: fit_threads(FOLD_FITS)
    resources:
        mem_mb=memory(fit_mb),
        runtime=minutes(fit_minutes(FOLD_FITS)),
    conda:
        ENVIRONMENT
    script:
        "../scripts/perturbed_predictions.py"


rule perturbation_tables:
    input:
        headline="<results>/audit/headline.tsv",
        perturbed="<results>/audit/perturbed.tsv",
        recordings="<results>/audit/recordings.tsv",
        code=code("perturbation_tables.py"),
    output:
        perturbations="<results>/audit/tables/perturbations.tsv",
        perturbation_gaps="<results>/audit/tables/perturbation_gaps.tsv",
    params:
        settings=judged_by("audit"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/perturbations.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/perturbation_tables.py"
