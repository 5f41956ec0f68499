"""The one evaluation, of each study's predictions and of each external corpus's."""


rule corpus_tables:
    localrule: True
    input:
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        excluded="<results>/{study}/excluded.tsv",
        shared=shared_recordings,
        problems="<results>/{study}/problems.tsv",
        audio_index="<results>/{study}/work/audio_index.parquet",
        measures=side_measures,
        code=code("corpus_tables.py"),
    output:
        settings="<results>/{study}/settings.json",
        conditions="<results>/{study}/conditions.tsv",
        flow="<results>/{study}/tables/flow.tsv",
        quality="<results>/{study}/tables/quality.tsv",
        confounds="<results>/{study}/tables/confounds.tsv",
        confound_counts="<results>/{study}/tables/confound_counts.tsv",
    params:
        settings=judged_by_study,
        synthetic=synthetic,
    log:
        "<logs>/{study}/tables/corpus.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/corpus_tables.py"


rule verdict:
    input:
        predictions="<results>/{study}/work/by_recording.parquet",
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        shared=shared_recordings,
        conditions="<results>/{study}/conditions.tsv",
        code=code("verdict.py"),
    output:
        adjusted="<results>/{study}/tables/adjusted.tsv",
        overlap="<results>/{study}/tables/overlap.tsv",
        other_columns="<results>/{study}/tables/other_columns.tsv",
        delivery="<results>/{study}/tables/delivery.tsv",
        sites="<results>/{study}/tables/sites.tsv",
        added="<results>/{study}/tables/added.tsv",
    params:
        settings=judged_by_study,
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(WITH_LABELS),
    log:
        "<logs>/{study}/tables/verdict.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/verdict.py"


# Every model's rates, overall and by subgroup, and what a clinician asks of the headline.
rule evaluate:
    input:
        predictions="<results>/{study}/work/predictions.parquet",
        headline="<results>/{study}/work/headline.parquet",
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        shared=shared_recordings,
        code=code("evaluate_study.py"),
    output:
        overall="<results>/{study}/tables/overall.tsv",
        gaps="<results>/{study}/tables/gaps.tsv",
        gaps_by_severity="<results>/{study}/tables/gaps_by_severity.tsv",
        diagnosis="<results>/{study}/tables/diagnosis.tsv",
        subgroups="<results>/{study}/tables/subgroups.tsv",
        delta="<results>/{study}/tables/delta.tsv",
        calibration="<results>/{study}/tables/calibration.tsv",
        calibration_curves="<results>/{study}/tables/calibration_curves.tsv",
        confusion="<results>/{study}/tables/confusion.tsv",
        clinical="<results>/{study}/tables/clinical.tsv",
        severity="<results>/{study}/tables/severity.tsv",
        roc="<results>/{study}/tables/roc.tsv",
        reliability="<results>/{study}/tables/reliability.tsv",
        decision_curve="<results>/{study}/tables/decision_curve.tsv",
    params:
        settings=judged_by_study,
        aim=settings_by_study("specificity"),
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(WITH_LABELS),
    log:
        "<logs>/{study}/tables/evaluate.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(5, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/evaluate_study.py"


rule shortcuts:
    input:
        predictions="<results>/{study}/work/by_recording.parquet",
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        measures=expand("<results>/{{study}}/work/side_measures/{shard}.parquet", shard=SHARDS),
        code=code("shortcuts.py"),
    output:
        shortcuts="<results>/{study}/tables/shortcuts.tsv",
    params:
        label=lambda wildcards: label_of(CORPORA[wildcards.study]),
        cleaning=settings_by_study("denoise"),
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(STUDIES),
    log:
        "<logs>/{study}/tables/shortcuts.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/shortcuts.py"
