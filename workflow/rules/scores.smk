"""The evaluation where the outcome is a score. evaluate.smk has that of a label."""


rule evaluate_scores:
    input:
        predictions="<results>/{study}/work/predictions.parquet",
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        shared=shared_recordings,
        conditions="<results>/{study}/conditions.tsv",
        code=code("evaluate_scores.py"),
    output:
        overall="<results>/{study}/tables/overall.tsv",
        agreement="<results>/{study}/tables/agreement.tsv",
        bands="<results>/{study}/tables/bands.tsv",
        baselines="<results>/{study}/tables/baselines.tsv",
        adjusted="<results>/{study}/tables/adjusted.tsv",
        other_columns="<results>/{study}/tables/other_columns.tsv",
        delivery="<results>/{study}/tables/delivery.tsv",
        sites="<results>/{study}/tables/sites.tsv",
        patients="<results>/{study}/tables/patients.tsv",
        change="<results>/{study}/tables/change.tsv",
        gaps="<results>/{study}/tables/gaps.tsv",
        subgroups="<results>/{study}/tables/subgroups.tsv",
    params:
        settings=judged_by_study,
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(WITH_SCORES),
    log:
        "<logs>/{study}/tables/evaluate.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/evaluate_scores.py"
