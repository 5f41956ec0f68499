"""Reading and checking the corpora."""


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
        settings=settings_by_study("corpus", "keep_pauses", "feature_tables"),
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
