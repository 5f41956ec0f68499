"""The draft of a paper, and the table of participants that opens it."""


rule participants:
    localrule: True
    input:
        recordings="<results>/{study}/recordings.tsv",
        faults="<results>/{study}/decoding_faults.tsv",
        code=code("participants.py"),
    output:
        participants="<results>/{study}/tables/participants.tsv",
    params:
        settings=judged_by_study,
        synthetic=synthetic,
    wildcard_constraints:
        study=one_of(STUDIES),
    log:
        "<logs>/{study}/tables/participants.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/participants.py"


# Not the whole folder as one output, since Snakemake would delete an author's own files in it.
rule paper:
    localrule: True
    input:
        results=rules.report.input.results,
        rows=rules.render_audit.input.rows,
        problems=problem_files(STUDIES),
        large_enough=large_enough(STUDIES),
        encoders=rules.report.input.encoders,
        code=code("write_paper.py"),
    output:
        word="<results>/paper/paper.docx",
        latex="<results>/paper/paper.tex",
        references="<results>/paper/references.bib",
        tables=directory("<results>/paper/tables"),
        figures=directory("<results>/paper/figures"),
    params:
        studies=reported_studies(),
        words={study: words(study) for study in STUDIES},
    log:
        "<logs>/paper.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/write_paper.py"
