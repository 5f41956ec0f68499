description: The speaker-disentanglement study.
type: object
additionalProperties: false
required: [corpus]
properties:
  corpus:
    description: Where the corpus is, and in which format.
    type: object
    additionalProperties: false
    required: [format]
    properties:
      format:
        description: "`daic-woz`, `adress` or `adresso` for those downloads, `manifest` for any other corpus."
        type: string
      path: {type: string, description: "The download's folder, or the manifest."}
      test_labels: {type: string, description: As for the audit.}
      label: {type: string, minLength: 1, description: As for the audit.}
      audio:
        description: As for the audit.
        type: string
      sheet:
        description: As for the audit.
        type: [string, integer]
      columns:
        description: As for the audit.
        type: object
        additionalProperties: {type: string, minLength: 1}
      positive:
        description: As for the audit.
        anyOf: &values
          - type: [string, number, boolean]
          - {type: array, minItems: 1, items: {type: [string, number, boolean]}}
          - type: object
            minProperties: 1
            propertyNames: {enum: [at_least, under]}
            additionalProperties: {type: [number, string], pattern: '^-?[0-9]+([.][0-9]+)?$'}
      negative:
        description: As for the audit.
        anyOf: *values
      female:
        description: As for the audit.
        anyOf: *values
      male:
        description: As for the audit.
        anyOf: *values
      where:
        description: As for the audit.
        type: object
        propertyNames: {type: string}
        additionalProperties: {anyOf: *values}
      synthetic:
        description: As for the audit.
        type: boolean
  on_bad_recording:
    description: As for the audit.
    enum: [fail, exclude]
  models:
    description: >-
      The networks: `ecapa` and `depaudionet` on raw audio, and `depaudionet_mel`, which runs as a
      baseline only.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string}
    default: [ecapa, depaudionet]
  lambdas:
    description: The speaker loss's weights, for each model.
    type: object
    additionalProperties: false
    default: {}
    properties:
      ecapa:
        description: ECAPA-TDNN's weights.
        type: object
        additionalProperties: false
        default: {}
        properties:
          usd: {type: number, minimum: 0, default: 3.0e-3, description: "USD's λ, in every layer."}
          fp: {type: number, minimum: 0, default: 8.0e-6, description: "NUSD's λ2, after the boundary."}
      depaudionet:
        description: DepAudioNet's weights.
        type: object
        additionalProperties: false
        default: {}
        properties:
          usd: {type: number, minimum: 0, default: 3.0e-4, description: "USD's λ, in every layer."}
          fp: {type: number, minimum: 0, default: 4.0e-4, description: "NUSD's λ2, after the boundary."}
  betas:
    description: NUSD's ratios. The feature-extraction layers get λ1 = β × `fp`.
    type: array
    uniqueItems: true
    items: {type: number, exclusiveMinimum: 0}
    default: [0.1, 0.2, 0.5, 1, 2, 5, 10]
  keep:
    description: The setting that the target `model` saves. By default it is the headline.
    type: object
    additionalProperties: false
    required: [model, setting]
    properties:
      model: {type: string, description: "With `setting`: what the target `model` saves in place of the headline."}
      setting: {type: [string, number], description: "`baseline`, `usd`, one of `betas`, or a variant's name."}
  report_beta:
    description: >-
      The β of Table 2 and Figure 2. If `betas` lacks it, they show the nearest one and name it.
    type: number
    exclusiveMinimum: 0
    default: 5
  variants:
    description: Further settings, by name, that go beyond the paper. Each is run and reported.
    type: object
    default: {}
    propertyNames: {pattern: "^[a-z][a-z0-9_]*$"}
    additionalProperties:
      description: One variant.
      type: object
      additionalProperties: false
      required: [model]
      properties:
        model: {type: string, description: One of `models`.}
        objective:
          description: "`adversary`, `confuse`, `equalise`, `equalise_variance`, or the paper's `maximise`."
          type: string
          default: adversary
        lambda: {type: number, minimum: 0, default: 0, description: The speaker term's weight.}
        blocks:
          description: >-
            A λ for each named block, in place of `lambda`. `ecapa` has `stem`, `block1` to
            `block3`, `mix`, `pooling` and `embedding`, and `depaudionet` has `conv1`, `conv2`,
            `lstm1` and `lstm2`.
          type: object
          additionalProperties: {type: number, minimum: 0}
          default: {}
        dimensions:
          description: Narrow the embedding to this many of its 128 numbers, in training and after.
          type: integer
          minimum: 1
          maximum: 128
        components:
          description: After training, keep this many principal components of the embedding.
          type: integer
          minimum: 1
          maximum: 128
        noise:
          description: >-
            After training, add Gaussian noise of this many standard deviations to each number of
            the embedding.
          type: number
          minimum: 0
  gpu_graphs:
    description: >-
      On a GPU, keep the segments on the device and run each step as one CUDA graph. It agrees with
      the CPU, but its speed is unmeasured.
    type: boolean
    default: false
  epochs:
    description: How long each run trains.
    type: integer
    minimum: 1
    default: 100
  seeds:
    description: One run of each setting for each seed. A setting's score averages their votes.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: integer, minimum: 0, maximum: 4294967295}
    default: [1000, 1100, 1200, 1300, 1400]
  learning_rates:
    description: Adam's first rate for each model. It falls by a tenth after every second epoch.
    type: object
    additionalProperties: false
    default: {}
    properties:
      ecapa: {type: number, exclusiveMinimum: 0, default: 5.0e-3, description: The paper's rate.}
      depaudionet:
        description: The paper gives none. This is the rate of the DepAudioNet that it builds on.
        type: number
        exclusiveMinimum: 0
        default: 1.0e-3
      depaudionet_mel:
        description: As for `depaudionet`.
        type: number
        exclusiveMinimum: 0
        default: 1.0e-3
  segment_seconds:
    description: A segment's length, rounded to 32 ms. Shorten it for a corpus of short clips.
    type: number
    minimum: 0.25
    maximum: 30
    default: 3.84
  segments_per_class:
    description: >-
      The most training segments that a run draws from each class. Left empty, it is 468 on
      DAIC-WOZ, and elsewhere as many as the smaller class has.
    type: [integer, "null"]
    minimum: 1
    default: null
  probe_segments:
    description: >-
      The most segments of each dev and test speaker that the attackers and GDV get. The paper
      gives no number.
    type: integer
    minimum: 2
    default: 20
  subgroups:
    description: As for the audit.
    type: array
    uniqueItems: true
    items: {type: string}
    default: [gender, age_group, site]
  age_cutoff:
    description: As for the audit.
    type: integer
    minimum: 0
    default: 65
  confounds:
    description: As for the audit.
    type: array
    uniqueItems: true
    items: {type: string}
  symptoms:
    description: As for the audit.
    type: array
    uniqueItems: true
    items: {type: string}
    default: []
  condition:
    description: >-
      What the model detects or estimates, in words for the report's title, such as `Parkinson's
      disease`. By default it is the column's name.
    type: string
    minLength: 1
    maxLength: 100
  task:
    description: What the speakers did, in words for the report's title, such as `a sustained vowel`.
    type: string
    minLength: 1
    maxLength: 100
  severity:
    description: As for the audit.
    type: string
  prevalence:
    description: As for the audit.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  specificity:
    description: As for the audit.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 0.9
