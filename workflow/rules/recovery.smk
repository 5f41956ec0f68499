"""How the headline's rates recover at another site, once a few local people set its threshold."""


rule external_recovery:
    localrule: True
    input:
        headlines=expand("<results>/{study}/headline.tsv", study=EXTERNAL),
        code=code("external_recovery.py"),
    output:
        recovery="<results>/audit/tables/external_recovery.tsv",
    params:
        corpora=list(AUDIT["external"]),
        aim=settings("audit", "specificity"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/external_recovery.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/external_recovery.py"


rule hold_out_recovery:
    localrule: True
    input:
        headline="<results>/audit/headline.tsv",
        code=code("hold_out_recovery.py"),
    output:
        recovery="<results>/audit/tables/hold_out_recovery.tsv",
    params:
        aim=settings("audit", "specificity"),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/hold_out_recovery.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/hold_out_recovery.py"
