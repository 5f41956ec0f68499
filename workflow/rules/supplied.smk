"""Scoring the audio with a model that the user supplies."""

# A profile that does not know this rule sends it where it sends `encode`.
SET_RESOURCES = workflow.resource_settings._parsed_overwrite_resources
if "encode" in SET_RESOURCES:
    SET_RESOURCES.setdefault("score_model", SET_RESOURCES["encode"])

# Local, because compute nodes may have no network.
library_rule(
    "describe_model",
    description_call,
    {"facts": SUPPLIED_FACTS, "id": SUPPLIED_FACTS.removesuffix("json") + "id"},
    "audit/supplied/{supplied}/describe",
    priority=5,
)


# A supplied model hears the recording as it came. If the audit cleans its audio, that takes a copy.
CLEANED = AUDIT["denoise"] or AUDIT["normalise"]
AS_RECORDED = f"{STUDY}/work/audio/{'as_recorded/' if CLEANED else ''}{{shard}}"

if CLEANED and AUDIT["models"]:

    use rule prepare_audio as prepare_audio_as_recorded with:
        output:
            store=f"{AS_RECORDED}.f32",
            recordings=f"{AS_RECORDED}.tsv",
        params:
            cleaning={},
        log:
            f"{LOGS}/{{study}}/audio/as_recorded/{{shard}}.log",


rule score_model:
    input:
        store=f"{AS_RECORDED}.f32",
        recordings=f"{AS_RECORDED}.tsv",
        model=rules.describe_model.output.id,
        facts=ancient(SUPPLIED_FACTS),
    output:
        scores=f"{STUDY}/work/scored/{{supplied}}/{{shard}}.tsv",
    params:
        source=lambda wildcards: AUDIT["models"][wildcards.supplied]["source"],
        environment=environment_state,
    log:
        f"{LOGS}/{{study}}/supplied/{{supplied}}/{{shard}}.log",
    threads: 4
    resources:
        gpu=one_gpu,
        mem_mb=model_memory,
        runtime=need(10, hours=60),
    conda:
        own_environment("conda", ENVIRONMENT)
    container:
        own_environment("container", IMAGE)
    script:
        "../scripts/score_model.py"
