"""The archive for a paper: the workflow, its settings and its aggregate results."""


# Declared outputs, never a listing of the results' folder, which may hold older or foreign files.
rule publish:
    localrule: True
    input:
        results=rules.report.input.results,
        pages=[rules.report.output.page, *rules.report.output.linked],
        users=users_aggregates,
        problems=problem_files(STUDIES),
        people=people_files,
        corpora=expand("<results>/{study}/work/corpus.json", study=CORPORA),
        encoders=expand("<results>/audit/work/encoders/{feature}.json", feature=ENCODERS),
        supplied=expand("<results>/audit/work/supplied/{supplied}.json", supplied=AUDIT["models"]),
        sources=source_state,
        code=code("publish.py"),
    output:
        archive="<results>/publication.zip",
    params:
        config={key: value for key, value in config.items() if key not in ("results", "replace")},
        studies=reported_studies(),
        corpora={place: judged_by(place) | words(place) for place in CORPORA},
        synthetic=[place for place in CORPORA if is_synthetic(place)],
    message:
        "Packing the workflow, the tables and the figures into {output.archive}"
    log:
        "<logs>/publish.log",
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/publish.py"
