"""The target `model`: each study's headline, in a folder that `voxaudit score` takes."""


rule save_audit_model:
    input:
        choices=trained_choices,
        features=headline_inputs(fitted_on()),
        members=EVERYONE,
        recordings="<results>/audit/recordings.tsv",
        encoders=expand("<results>/audit/work/encoders/{feature}.json", feature=ENCODERS),
        corpus="<results>/audit/work/corpus.json",
        problems="<results>/audit/problems.tsv",
        audio=all_audio("audit"),
        overall="<results>/audit/tables/overall.tsv",
        adjusted="<results>/audit/tables/adjusted.tsv",
        code=code("save_audit_model.py"),
    output:
        facts="<results>/audit/model/model.json",
        weights="<results>/audit/model/weights.safetensors",
        card="<results>/audit/model/README.md",
    params:
        headline=headline_settings(),
        facts=lambda wildcards: model_facts("audit"),
        naming=lambda wildcards: {k: v for k, v in AUDIT["corpus"].items() if k in ("columns", "pattern")},
        augment=AUDIT["augment"],
        exact_model=AUDIT["exact_model"],
    log:
        "<logs>/audit/model.log",
    threads: 1
    resources:
        mem_mb=memory(saving_mb, recordings=0.5, longest=20),
        runtime=minutes(10, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/save_audit_model.py"


rule save_nusd_model:
    input:
        weights=run_files(runs(), "weights.safetensors"),
        last_weights=run_files(runs(), "weights_last.safetensors"),
        votes="<results>/nusd/work/votes.tsv",
        recordings="<results>/nusd/recordings.tsv",
        faults="<results>/nusd/decoding_faults.tsv",
        corpus="<results>/nusd/work/corpus.json",
        problems="<results>/nusd/problems.tsv",
        audio=all_audio("nusd"),
        adjusted="<results>/nusd/tables/adjusted.tsv",
        code=code("save_nusd_model.py"),
    output:
        facts="<results>/nusd/model/model.json",
        weights="<results>/nusd/model/weights.safetensors",
        card="<results>/nusd/model/README.md",
    params:
        runs=runs(),
        reported=sweep.reported_settings(NUSD),
        settings={"keep": sweep.kept_setting(NUSD), "segment_samples": sweep.segment_samples(NUSD)},
        facts=lambda wildcards: model_facts("nusd"),
        aim=settings("nusd", "specificity"),
    log:
        "<logs>/nusd/model.log",
    threads: 1
    resources:
        mem_mb=memory(2500, "nusd", recordings=0.5),
        runtime=minutes(10, "nusd", recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/save_nusd_model.py"
