"""The headline beside the clinical measures: which it follows, and whether it beats them."""


rule hears:
    input:
        predictions="<results>/{study}/work/by_recording.parquet",
        measures="<results>/{study}/features/clinical/all.parquet",
        recordings="<results>/{study}/recordings.tsv",
        code=code("hears.py"),
    output:
        hears="<results>/{study}/tables/hears.tsv",
    params:
        label=lambda wildcards: label_of(CORPORA[wildcards.study]),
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
        their_headlines=expand("<results>/{study}/work/by_recording.parquet", study=EXTERNAL),
        their_measures=expand("<results>/{study}/features/clinical/all.parquet", study=EXTERNAL),
        code=code("clinical_baseline.py"),
    output:
        baseline="<results>/audit/tables/baseline.tsv",
        external=only_if(EXTERNAL, "<results>/audit/tables/external_baseline.tsv"),
        predictions="<results>/audit/baseline.tsv",
    params:
        folding=fitting([])["folding"],
        corpora=[Path(place).name for place in EXTERNAL],
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/baseline.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/clinical_baseline.py"
