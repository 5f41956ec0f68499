"""Reading and checking the corpora."""

from voxaudit.workflow.table_config import reading_keys


rule demo_corpus:
    localrule: True
    input:
        code=code("demo_corpus.py"),
    output:
        directory("results/demo/{format}"),
    wildcard_constraints:
        format="pitt|daic-woz",
    log:
        "<logs>/demo/{format}.log",
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/demo_corpus.py"


# It records bad input instead of failing on it, so that one run lists both studies' problems.
rule read_corpus:
    input:
        demo=lambda wildcards: demo_corpus(wildcards.study),
        files=lambda wildcards: corpus_state(wildcards.study),
        code=code("read_corpus.py"),
    output:
        corpus="<results>/{study}/work/corpus.json",
        problems="<results>/{study}/problems.tsv",
    params:
        settings=lambda wildcards: settings(wildcards.study, *reading_keys(section(wildcards.study))),
        exclude=excludes_bad_recordings,
    wildcard_constraints:
        study=one_of(CORPORA),
    log:
        "<logs>/{study}/read_corpus.log",
    priority: 20
    threads: 4
    resources:
        mem_mb=memory(2000, files=0.02),
        runtime=minutes(10, files=0.02),
    conda:
        ENVIRONMENT
    script:
        "../scripts/read_corpus.py"


rule accept_corpus:
    localrule: True
    input:
        corpus="<results>/{study}/work/corpus.json",
        problems="<results>/{study}/problems.tsv",
        code=code("accept_corpus.py"),
    output:
        recordings="<results>/{study}/recordings.tsv",
        excluded="<results>/{study}/excluded.tsv",
        shards="<results>/{study}/work/shards.json",
    params:
        settings={"shards": config["shards"]},
        exclude=excludes_bad_recordings,
    log:
        "<logs>/{study}/accept_corpus.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/accept_corpus.py"


# For a corpus of tables, this stands in for the rule `decoding_faults`, so that no audio rule runs.
rule no_audio:
    localrule: True
    input:
        recordings="<results>/{study}/recordings.tsv",
        columns=known_columns,
        code=code("no_audio.py"),
    output:
        faults="<results>/{study}/decoding_faults.tsv",
        warnings="<results>/{study}/decoding_warnings.tsv",
        index="<results>/{study}/work/audio_index.parquet",
    wildcard_constraints:
        study=one_of(WITHOUT_AUDIO),
    log:
        "<logs>/{study}/no_audio.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/no_audio.py"


# A table that is made from audio then says why it is skipped.
rule needs_audio:
    localrule: True
    input:
        code=code("needs_audio.py"),
    output:
        table="<results>/{study}/tables/{name}.tsv",
    params:
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(WITHOUT_AUDIO),
        name="shortcuts|hears",
    log:
        "<logs>/{study}/tables/{name}.log",
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/needs_audio.py"


ruleorder: no_audio > decoding_faults
ruleorder: needs_audio > shortcuts
ruleorder: needs_audio > hears


# With no output, it lists the problems every time that it is asked for.
rule check:
    localrule: True
    input:
        recordings=expand("<results>/{study}/recordings.tsv", study=CORPORA),
        problems=problem_files(CORPORA),
        code=code("check.py"),
    params:
        studies=list(CORPORA),
    log:
        "<logs>/check.log",
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/check.py"
