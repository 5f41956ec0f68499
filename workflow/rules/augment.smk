"""Training on degraded copies too, and what that gains over the plain model.

Each copy has a folder like a perturbation's. The rules that fit the headline also fit its plain
twin, under the wildcard `plain`.
"""


rule stack_copies:
    localrule: True
    input:
        features="<results>/audit/features/{feature}/{layer}.parquet",
        copies=expand("<results>/{study}/features/{{feature}}/{{layer}}.parquet", study=COPIES),
        code=code("stack_copies.py"),
    output:
        features="<results>/audit/augmented/features/{feature}/{layer}.parquet",
    log:
        "<logs>/audit/augmented/features/{feature}/{layer}.log",
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.3 * (1 + len(COPIES))),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/stack_copies.py"


# In each pair, the plain model's predictions come first.
rule augmentation_table:
    input:
        clean=[headline_file("tsv", "plain/"), HEADLINE_ROWS],
        perturbed=only_if(CHANGES, expand("<results>/audit/{plain}perturbed.tsv", plain=["plain/", ""])),
        their_plain=expand("<results>/{study}/plain/headline.tsv", study=EXTERNAL),
        their_headlines=expand("<results>/{study}/headline.tsv", study=EXTERNAL),
        code=code("augmentation_table.py"),
    output:
        augmentation="<results>/audit/tables/augmentation.tsv",
    params:
        corpora=list(AUDIT["external"]),
        synthetic=is_synthetic("audit"),
    log:
        "<logs>/audit/tables/augmentation.log",
    threads: 1
    resources:
        mem_mb=memory(1500, recordings=1),
        runtime=minutes(10, recordings=0.05),
    conda:
        ENVIRONMENT
    script:
        "../scripts/augmentation_table.py"
