"""Drawing what was computed: tables for people to read, figures, and the report.

outputs.smk names the tables and figures of each part.
"""

LINKED_PAGES = ["accuracy", "subgroups", "corpus", "methods"]
LINKED_PAGES += only_if("nusd" in STUDIES or AUDIT["replication"], ["replication"])


rule render_audit:
    localrule: True
    input:
        tables=AUDIT_PART.tables(),
        rows=only_if(SCORED, ["<results>/audit/work/headline.parquet"]),
        code=code("render.py"),
    output:
        layouts=AUDIT_PART.layouts(),
        pdfs=AUDIT_PART.drawings(".pdf"),
        pngs=report(AUDIT_PART.drawings(".png"), category="audit"),
        galleries=report(directory(AUDIT_PART.galleries()), category="audit", patterns=["{name}.png"]),
    params:
        words=words("audit"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/render.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/render.py"


rule render_replication:
    localrule: True
    input:
        tables=REPLICATION_PART.tables(),
        rows=["<results>/audit/work/audited_rows.parquet", "<results>/audit/work/attributes.parquet"],
        code=code("render.py"),
    output:
        layouts=REPLICATION_PART.layouts(),
        pdfs=REPLICATION_PART.drawings(".pdf"),
        pngs=report(REPLICATION_PART.drawings(".png"), category="audit"),
        galleries=report(directory(REPLICATION_PART.galleries()), category="audit", patterns=["{name}.png"]),
    params:
        words={"task": MAIN_TASK},
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/render_replication.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/render.py"


rule render_nusd:
    localrule: True
    input:
        tables=NUSD_PART.tables(),
        code=code("render.py"),
    output:
        layouts=NUSD_PART.layouts(),
        pdfs=NUSD_PART.drawings(".pdf"),
        pngs=report(NUSD_PART.drawings(".png"), category="nusd"),
    params:
        words=words("nusd"),
        synthetic=is_synthetic("nusd"),
    log:
        "<logs>/nusd/render.log",
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/render.py"


rule report:
    localrule: True
    input:
        results=result_files(STUDIES),
        problems=problem_files(STUDIES),
        large_enough=large_enough(STUDIES),
        encoders=expand("<results>/audit/work/encoders/{feature}.json", feature=ENCODERS),
        templates=template_state,
        code=code("report.py"),
    output:
        page="<results>/report.html",
        linked=expand("<results>/report/{page}.html", page=LINKED_PAGES),
        answers="<results>/answers.txt",
    params:
        studies=reported_studies(),
    log:
        "<logs>/report.log",
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/report.py"
