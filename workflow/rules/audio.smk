"""Cutting, cleaning and storing the audio, a shard at a time, and measuring its pauses."""


# Users may delete work/audio to save room. The digest stays, to show when the audio last changed.
rule prepare_audio:
    input:
        shards=shard_plan,
        columns=known_columns,
        code=code("prepare_audio.py"),
    output:
        store="<results>/{study}/work/audio/{shard}.f32",
        recordings="<results>/{study}/work/audio/{shard}.tsv",
        digest="<results>/{study}/work/audio_digests/{shard}.txt",
    params:
        cleaning=settings_by_study(*CLEANING),
        change=change_of_study,
    log:
        "<logs>/{study}/audio/{shard}.log",
    threads: 1
    resources:
        mem_mb=memory(1600, longest=100),
        runtime=minutes(5, hours=3),
    conda:
        ENVIRONMENT
    script:
        "../scripts/prepare_audio.py"


rule prepare_audio_as_recorded:
    input:
        shards=shard_plan,
        columns=known_columns,
        code=code("prepare_audio.py"),
    output:
        store="<results>/{study}/work/audio/as_recorded/{shard}.f32",
        recordings="<results>/{study}/work/audio/as_recorded/{shard}.tsv",
        digest="<results>/{study}/work/audio_digests/as_recorded/{shard}.txt",
    params:
        cleaning={},
        change=change_of_study,
    log:
        "<logs>/{study}/audio/as_recorded/{shard}.log",
    threads: 1
    resources:
        mem_mb=memory(1600, longest=100),
        runtime=minutes(5, hours=3),
    conda:
        ENVIRONMENT
    script:
        "../scripts/prepare_audio.py"


rule decoding_faults:
    localrule: True
    input:
        audio=lambda wildcards: all_audio(wildcards.study),
        shards=shard_plan,
        code=code("decoding_faults.py"),
    output:
        faults="<results>/{study}/decoding_faults.tsv",
        warnings="<results>/{study}/decoding_warnings.tsv",
        index="<results>/{study}/work/audio_index.parquet",
    params:
        exclude=excludes_bad_recordings,
    log:
        "<logs>/{study}/decoding_faults.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=memory(1000, recordings=0.5),
        runtime=minutes(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/decoding_faults.py"


rule side_measures:
    input:
        audio=rules.prepare_audio.output,
        shards=shard_plan,
        code=code("side_measures.py"),
    output:
        measures="<results>/{study}/work/side_measures/{shard}.parquet",
    log:
        "<logs>/{study}/side_measures/{shard}.log",
    threads: 1
    resources:
        mem_mb=memory(1000, longest=100),
        runtime=minutes(5, hours=2),
    conda:
        ENVIRONMENT
    script:
        "../scripts/side_measures.py"
