description: The fairness audit.
type: object
additionalProperties: false
required: [corpus]
properties:
  corpus: &corpus
    description: Where the corpus is, and in which format.
    type: object
    additionalProperties: false
    required: [format]
    properties:
      format:
        description: "`pitt`, `adress` or `adresso` for those downloads, `manifest` for any other corpus."
        type: string
      transcripts: {type: string, description: "Pitt: the folder of CHAT transcripts."}
      media: {type: string, description: "Pitt: the folder of MP3 or WAV files."}
      metadata: {type: string, description: "Pitt: the clinical spreadsheet."}
      cohort_lists:
        description: "Pitt, optional: the paper's `dataset_filenames.xlsx`, for its exact cohorts."
        type: string
      path: {type: string, description: "The manifest, a folder of audio, or the folder of ADReSS or ADReSSo."}
      test_labels: {type: string, description: "ADReSS and ADReSSo, optional: the test set's labels."}
      label: {type: string, minLength: 1, description: "The column to predict. With `gender`, female is 1."}
      target:
        type: string
        minLength: 1
        description: >-
          A score to predict, in place of `label`. A `label` beside it then says who is a patient.
      audio:
        description: >-
          The folder of audio, in which each recording is found by its ID or its `path`. `false`
          says that there is none.
        anyOf: [{type: string, not: {enum: ["false", "False"]}}, {const: false}]
      join:
        description: >-
          More tables, joined on the columns that they share. Each is a path, or such as `{path:
          people.xlsx, sheet: All, keys: {Participant: ID}}`.
        type: array
        items:
          type: [string, object]
          additionalProperties: false
          required: [path]
          properties:
            path: {type: string, description: The table.}
            sheet: {type: [string, integer], description: "Its sheet, in a workbook."}
            keys:
              description: The columns to join on, or the manifest's with this table's name for each.
              type: [array, object]
              minItems: 1
              minProperties: 1
              items: {type: string}
              additionalProperties: {type: string}
      pattern:
        description: >-
          Takes columns from each recording's name and folders, such as `"{speaker}_{task}.wav"`.
        type: string
      feature_tables:
        description: "External corpora only: its own table for each name in `feature_tables`."
        type: object
        additionalProperties: {type: string, minLength: 1}
      sheet:
        description: >-
          The workbook's sheet. By default it is the one visible sheet that has the columns.
        type: [string, integer]
      columns:
        description: >-
          Your headers for our columns, such as `{recording: Sample_ID, speaker: Patient}`. Other
          keys then use our names.
        type: object
        additionalProperties: {type: string, minLength: 1}
      positive:
        description: >-
          The patients' values of the label, such as `[PD]`, or a range such as `{at_least: 10}` or
          `{under: 24}`.
        anyOf: &values
          - type: [string, number, boolean]
          - {type: array, minItems: 1, items: {type: [string, number, boolean]}}
          - type: object
            minProperties: 1
            propertyNames: {enum: [at_least, under]}
            additionalProperties: {type: [number, string], pattern: '^-?[0-9]+([.][0-9]+)?$'}
      negative:
        description: >-
          The controls' values or range, if the label has a third value, which is then left out and
          counted.
        anyOf: *values
      female:
        description: "The value of `gender` or `sex` that means a woman, such as `2`."
        anyOf: *values
      male:
        description: The value that means a man. Give it together with `female`.
        anyOf: *values
      where:
        description: "Keeps the rows with these values or ranges, such as `{task: vowel}`."
        type: object
        propertyNames: {type: string}
        additionalProperties: {anyOf: *values}
      same_ids:
        description: >-
          External corpora only: whether a speaker with an ID of the main corpus is that person, and
          so is left out. By default they are, unless gender and age show otherwise.
        type: boolean
      synthetic:
        description: Marks every table and figure as synthetic. The demo's corpus always is.
        type: boolean
  on_bad_recording:
    description: Overrides the top-level key for this study.
    enum: [fail, exclude]
  keep_pauses:
    description: >-
      With a transcript's times: keep everything from the participant's first utterance to their last, less other
      speakers. `false` keeps the participant's utterances only.
    type: boolean
    default: true
  denoise:
    description: >-
      Apply spectral gating, which changes a held vowel's jitter and shimmer. By default only the
      format `pitt` is denoised, as in the paper.
    type: boolean
  denoise_strength:
    description: The share of amplitude that gating takes off what it holds to be noise.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.9
  normalise: {type: boolean, default: true, description: "Bring each recording to −23 LUFS."}
  age_cutoff:
    description: The highest age, in completed years, of the younger age group.
    type: integer
    minimum: 0
    default: 65
  replication:
    description: >-
      Also fit the fairness paper's grid, and give its tables and figures. The default is true for
      Pitt, ADReSS and ADReSSo, and where the config gives `seeds`, `split_by`, `balance_seed` or a
      balanced cohort, which only the grid uses.
    type: boolean
  dataset_configs:
    description: The cohorts. `imbalanced` is everyone, and `matched` pairs speakers on `confounds`.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [imbalanced, balanced, gender_balanced, matched]}
    default: [imbalanced, balanced, gender_balanced]
  balance_seed:
    description: Seeds the one draw of speakers for the balanced cohorts.
    type: integer
    minimum: 0
    default: 0
  features:
    description: >-
      `mfcc`, `egemaps`, `clinical`, any name in `encoders`, or such a name with `_fusion` for a
      learned weighting of its layers. Every name in `feature_tables` is added. For a manifest,
      the default has `clinical` too.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string}
    default: [mfcc, egemaps, wav2vec2]
  encoders:
    description: >-
      Names for `features`, each with a name on the Hugging Face hub or a folder that holds the model.
    type: object
    default: {}
    propertyNames: &name {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"}
    additionalProperties:
      type: string
      minLength: 1
      description: Any other encoder, by hub name or folder, under a name for `features`.
    properties:
      wav2vec2:
        description: The paper's encoder, by its name on the Hugging Face hub or as a folder.
        type: string
        default: facebook/wav2vec2-base-960h
  feature_tables:
    description: Features of your own, each as a name and a table.
    type: object
    default: {}
    propertyNames: *name
    additionalProperties:
      type: string
      minLength: 1
      description: A CSV, TSV, xlsx or ARFF table with a row of numbers for each recording, to add to the grid.
  keep_columns:
    description: >-
      Columns of the feature tables to use even if they look like an ID, a row number, the label or
      a column of the manifest.
    type: array
    uniqueItems: true
    items: {type: string, minLength: 1}
    default: []
  models:
    description: Trained models of your own. Unless `audited` names a cell, the first is the headline.
    type: object
    default: {}
    propertyNames: *name
    additionalProperties:
      description: A `source`, or a mapping with one.
      type: [string, object]
      minLength: 1
      additionalProperties: false
      required: [source]
      properties:
        source:
          type: string
          minLength: 1
          description: >-
            `FILE.py:FUNCTION`, or an audio classifier's name on the Hugging Face hub, or its folder.
            With no other key, it can stand alone, as in `models: {mine: "my_model.py:score"}`.
        threshold:
          anyOf: [{type: number}, {const: fitted}]
          description: >-
            The score above which the model says yes, or `fitted` to set it on other speakers. By
            default it is 0.5 if every score lies between 0 and 1 and the model is no regression, and
            otherwise `fitted`.
        positive:
          type: [string, integer]
          description: A classifier's class that means the condition. It is needed unless the names of two classes make that plain.
        files:
          type: array
          items: {type: string, minLength: 1}
          description: Further files or folders that the function reads, to mount and to watch for changes.
        conda:
          type: string
          minLength: 1
          description: The model's own conda environment, by its YAML file, folder or name, for `--sdm conda`.
        container:
          type: string
          minLength: 1
          description: The model's own image, for `--sdm apptainer`.
  external:
    description: Other corpora, on which the headline is tested once.
    type: object
    default: {}
    propertyNames: *name
    additionalProperties:
      <<: *corpus
      description: Another corpus to test the headline on, with the keys of `corpus` and in any format.
  perturbations:
    description: >-
      Changes to the audio under which the headline is tested again: any of `noise`, `telephone`,
      `codec`, `reverberation` and `level`. Without the key, they are those of `augment`.
    type: array
    uniqueItems: true
    items: {enum: [noise, telephone, codec, reverberation, level]}
    default: []
  augment:
    description: >-
      Train on degraded copies of each recording too, with a random mix of any of `noise`,
      `telephone`, `codec`, `reverberation` and `level`.
    type: array
    uniqueItems: true
    items: {enum: [noise, telephone, codec, reverberation, level]}
    default: []
  augment_copies:
    description: How many degraded copies each recording gets.
    type: integer
    minimum: 1
    maximum: 20
    default: 3
  augment_seed:
    description: Seeds the degraded copies.
    type: integer
    minimum: 0
    maximum: 4294967295
    default: 0
  noise_snrs:
    description: The signal-to-noise ratios of the perturbation `noise`, in dB.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: number, minimum: -20, maximum: 80}
    default: [20, 10]
  precision:
    description: >-
      The arithmetic of wav2vec2-base. `bf16` is faster, and moves the features: by about 1% for
      speech, and by several for some sustained vowels.
    enum: [fp32, bf16]
    default: fp32
  layers:
    description: >-
      An encoder runs those of these that it has. A number is an index into transformers'
      `hidden_states`, and `latent` comes before them.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: [integer, string], minimum: 0, pattern: "^(latent|0|[1-9][0-9]*)$"}
    default: [latent, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
  classifiers:
    description: >-
      Any of `svm`, `rf`, `mlp` and `logistic`. The default is the paper's first three with
      `replication`. Otherwise it is `logistic`, and any that `audited` or `classifier_settings`
      names. For a `target`, `ridge` takes the place of `logistic`.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string}
    default: [svm, rf, mlp]
  classifier_settings:
    description: Each classifier's settings, under scikit-learn's names.
    type: object
    additionalProperties: false
    default: {}
    properties:
      svm:
        description: The RBF-SVM's search grid. Ties go to the earlier value, in `C` first.
        type: object
        additionalProperties: false
        default: {}
        properties:
          C:
            description: Penalties to try.
            type: array
            minItems: 1
            items: {type: number, exclusiveMinimum: 0}
            default: [0.01, 0.1, 1, 10, 100, 1000]
          gamma:
            description: Kernel coefficients to try.
            type: array
            minItems: 1
            items: {type: number, exclusiveMinimum: 0}
            default: [1, 0.1, 0.01, 0.001, 0.0001]
      rf:
        description: The random forest.
        type: object
        additionalProperties: false
        default: {}
        properties:
          n_estimators: {type: integer, minimum: 1, default: 100, description: Trees.}
          random_state: {type: integer, minimum: 0, default: 42, description: The forest's seed.}
      mlp:
        description: The multi-layer perceptron.
        type: object
        additionalProperties: false
        default: {}
        properties:
          hidden_layer_sizes:
            description: Units in each hidden layer.
            type: array
            minItems: 1
            items: {type: integer, minimum: 1}
            default: [150, 100, 50]
          learning_rate_init:
            {type: number, exclusiveMinimum: 0, default: 0.001, description: Adam's learning rate.}
          max_iter: {type: integer, minimum: 1, default: 1000, description: The most epochs.}
          random_state: {type: integer, minimum: 0, default: 42, description: The network's seed.}
      logistic:
        description: Logistic regression with class weights.
        type: object
        additionalProperties: false
        default: {}
        properties:
          C:
            description: Inverse penalties to try, for the best UAR. Ties go to the earlier value.
            type: array
            minItems: 1
            items: {type: number, exclusiveMinimum: 0}
            default: [0.001, 0.01, 0.1, 1]
      ridge:
        description: Ridge regression, for a `target`.
        type: object
        additionalProperties: false
        default: {}
        properties:
          alpha:
            description: Penalties to try, for the least squared error. Ties go to the earlier value.
            type: array
            minItems: 1
            items: {type: number, exclusiveMinimum: 0}
            default: [10000, 3000, 1000, 300, 100, 30, 10, 3, 1]
  fuse_tasks:
    description: >-
      Where the column `task` shows that people did several, make one decision a person and visit.
      It is on unless there is a `mitigation`.
    type: boolean
  seeds:
    description: One stratified 70/30 split for each.
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: integer, minimum: 0, maximum: 4294967295}
    default: [0, 50, 100, 150, 200]
  split_by:
    description: >-
      `speaker` keeps each person on one side of a split. `recording` is the paper's way, which
      lets a person with two recordings into both. `official` is the corpus's own split, and the
      default for ADReSS and ADReSSo.
    enum: [speaker, recording, official]
    default: speaker
  subgroups:
    description: >-
      The attributes to compare: any manifest column, `a*b` for an intersection, or the defaults, used
      where the corpus has them.
    type: array
    uniqueItems: true
    items: {type: string}
    default: [gender, age_group, depression, site]
  confounds:
    description: >-
      The columns that the verdict adjusts for. By default they are `age`, `gender`, and any other
      whose name is a usual confound's, such as a site, a microphone or education.
    type: array
    uniqueItems: true
    items: {type: string}
  symptoms:
    description: >-
      Columns that are part of the condition, and so are neither adjusted for nor tried. A `*` in a
      name stands for any text.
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
    description: >-
      A column that says how ill a patient is, such as `mmse`. It gives sensitivity by severity, and
      gaps adjusted for it.
    type: string
  prevalence:
    description: >-
      The share of people with the condition where the test would be used, for the predictive values
      and the decision curve. By default it is the corpus's own.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  specificity:
    description: The fixed specificity at which sensitivity is also given.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 0.9
  exact_model:
    description: >-
      Whether the target `model` saves the fit itself, which can hold participants' own features. By
      default it saves a form that holds none.
    type: boolean
    default: false
  audited:
    description: >-
      Cells to examine in detail, named before any result, as `[{feature: wav2vec2, layer: 8,
      classifier: svm}]`. The first is the headline, fitted as in the fairness paper.
    type: array
    minItems: 1
    uniqueItems: true
    items:
      type: object
      additionalProperties: false
      required: [feature, classifier]
      properties:
        feature: {type: string}
        layer: {type: [integer, string], default: all}
        classifier: {type: string}
  cross_validation:
    description: The repeated, speaker-grouped cross-validation behind every interval and test.
    type: object
    additionalProperties: false
    default: {}
    properties:
      folds: {type: integer, minimum: 2, default: 5, description: Folds in a repeat.}
      repeats: {type: integer, minimum: 1, default: 5, description: How often everyone is tested.}
      seed: {type: integer, minimum: 0, default: 0, description: Seeds the folds.}
      hold_out:
        type: string
        minLength: 1
        description: A column such as `site`. Each of its values is then left out in turn, in place of random folds.
  primary_contrast:
    description: >-
      One gap, named before the results are seen, that is tested apart from the others and so
      with more power.
    type: object
    additionalProperties: false
    required: [attribute, metric]
    properties:
      attribute: {type: string, description: "With `metric`: one gap to test outside Holm's correction. It is one of `subgroups`."}
      metric: {enum: [sensitivity, specificity, uar, auc], description: "`sensitivity`, `specificity`, `uar` or `auc`."}
  mitigation:
    description: Cures to try on the headline, and on the first audited cell.
    type: object
    additionalProperties: false
    default: {}
    properties:
      methods:
        description: Any of `reweighting`, `thresholds` and `erasure`.
        type: array
        uniqueItems: true
        items: {type: string}
        default: []
      attributes:
        description: Those of `subgroups` whose gaps to close, each on its own.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string}
        default: [gender]
  pieces:
    description: The disjoint pieces of each recording that the privacy attackers get.
    type: object
    additionalProperties: false
    default: {}
    properties:
      count:
        type: integer
        minimum: 2
        default: 8
        description: The most disjoint pieces that the privacy attackers get from one recording.
      seconds: {type: number, minimum: 0.5, default: 1, description: The length of each.}
