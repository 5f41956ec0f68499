"""The headline beside the clinical measures: which it follows, and whether it beats them."""


rule hears:
    input:
        predictions="<results>/{study}/work/by_recording.parquet",
        measures="<results>/{study}/features/clinical/all.parquet",
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        code=code("hears.py"),
    output:
        hears="<results>/{study}/tables/hears.tsv",
    params:
        settings=judged_by_study,
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(STUDIES),
    log:
        "<logs>/{study}/tables/hears.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/hears.py"


rule clinical_baseline:
    input:
        headline="<results>/audit/work/by_recording.parquet",
        measures="<results>/audit/features/clinical/all.parquet",
        members=EVERYONE,
        their_headlines=expand("<results>/{study}/work/by_recording.parquet", study=BASELINE_EXTERNAL),
        their_measures=expand("<results>/{study}/features/clinical/all.parquet", study=BASELINE_EXTERNAL),
        their_recordings=expand("<results>/{study}/recordings.tsv", study=BASELINE_EXTERNAL),
        their_faults=expand("<results>/{study}/decoding_faults.tsv", study=BASELINE_EXTERNAL),
        their_shared=expand("<results>/{study}/shared.tsv", study=BASELINE_EXTERNAL),
        code=code("clinical_baseline.py"),
    output:
        baseline="<results>/audit/tables/clinical_baseline.tsv",
        external=only_if(BASELINE_EXTERNAL, "<results>/audit/tables/external_clinical_baseline.tsv"),
        predictions="<results>/audit/clinical_baseline.tsv",
    params:
        folding=fitting([])["folding"],
        labels={Path(place).name: label_of(CORPORA[place]) for place in BASELINE_EXTERNAL},
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/clinical_baseline.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/clinical_baseline.py"
