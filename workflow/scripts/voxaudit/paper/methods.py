"""The Methods, for the paper and for the report: the data, the model and how it was validated.

`analyses` has those of the statistics.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from voxaudit import __version__
from voxaudit.audit import design
from voxaudit.features.names import CLINICAL, FUSION
from voxaudit.paper import analyses
from voxaudit.paper.text import Section, cite, for_the_authors, sections_of, was_done
from voxaudit.report import about
from voxaudit.report.answers.audit import describe_model
from voxaudit.report.answers.augmentation import augmentation_methods
from voxaudit.report.catalogue import TABLE
from voxaudit.report.names import listed, model_name, model_title, people, title
from voxaudit.report.results import Results

Sentences = Iterator[str]
Encoders = Mapping[str, Mapping[str, str]]
FAIRNESS_PAPER = (
    "“Bias and Fairness in Self-Supervised Acoustic Representations for Cognitive Impairment "
    "Detection”"
)
FEATURES = {
    "mfcc": f"the time means of 40 mel-frequency cepstral coefficients (MFCC){cite('mcfee2015')}",
    "egemaps": f"the 88 eGeMAPS functionals, from openSMILE{cite('eyben2016', 'eyben2010')}",
    CLINICAL: "the clinical measures that are described below",
}
LEARNERS = {
    "svm": "a support vector machine (SVM) with a radial kernel",
    "rf": "a random forest (RF)",
    "mlp": "a multi-layer perceptron (MLP)",
    "logistic": "logistic regression on standardised features",
    "ridge": "ridge regression on standardised features",
}
NETWORKS = {"ecapa": "desplanques2020", "depaudionet": "ma2016", "depaudionet_mel": "ma2016"}


def methods(results: Results, encoders: Encoders) -> list[Section]:
    data, model, validation = [_data(results)], [], []
    if results.study == "audit":
        data.append(_audio(results))
        model = [_features(results, encoders), _learners(results), _headline(results)]
        model += [_fused(results), _augmented(results)]
        validation = [_folds(results), _replication(results)]
    elif results.study == "nusd":
        data.append(_segments(results.settings))
        model, validation = [_networks(results.settings)], [_sets(results)]
    return sections_of(
        results.study,
        ("data", "Participants and data", [*data]),
        ("model", "Predictors and model", [*model]),
        ("validation", "Validation", [*validation]),
        *analyses.outline(results),
        ("software", "Software and sharing", [_software(results), _withholding(results)]),
    )


def _data(results: Results) -> Sentences:
    count = results.table("flow").groupby("stage")["n"].sum()
    size = f"{count['analysed']} recordings of {count['speakers']} speakers"
    if results.study == TABLE:
        yield f"We evaluated a model's predictions for {size}."
    else:
        yield f"We analysed {size}."
    if results.synthetic:
        yield "The data were synthetic, wholly or in part."
    if results.study != TABLE:
        yield from _corpus(results)
    yield for_the_authors(
        "Give the source, dates and setting of the data, who was eligible, what they said and how "
        "it was recorded, how the outcome was assessed and by whom, why the sample is large "
        "enough, and the ethical approval. Cite each corpus."
    )


def _corpus(results: Results) -> Sentences:
    corpus, layout = results.settings["corpus"], "in the layout of " * results.synthetic
    if corpus["format"] == "pitt":
        visit = "each person's earliest visit that qualified"
        if "cohort_lists" in corpus:
            visit = "as listed by the authors of the replicated study"
        yield (
            f"They were Cookie Theft descriptions {layout or 'from '}the DementiaBank Pitt corpus, "
            f"{visit}. Cognitive impairment (CI) was an MMSE under 24, and depression a HAM-D of 8 "
            "or more."
        )
    elif corpus["format"] in ("adress", "adresso"):
        yield "They were from a challenge set that was drawn from the DementiaBank Pitt corpus."
    elif corpus["format"] == "daic-woz":
        yield f"They were interviews {layout or 'from '}the DAIC-WOZ corpus."
    if corpus.get("where"):
        yield f"Rows of the corpus were selected by {listed(map(str, corpus['where']))}."
    if results.is_scored:
        yield f"The outcome was a score, {about.condition(results)}."
    else:
        yield (
            f"The outcome was a label, {about.condition(results)}, which divided the speakers into "
            f"{listed(people(results.label))}."
        )
    yield "Any recording that could not be used was left out, and counted with its reason."


def _audio(results: Results) -> Sentences:
    s = results.settings
    if not results.has_audio:
        yield (
            "We had tables of features and no audio, so recording conditions, shortcuts in the "
            "sound and changes to it were not tested."
        )
        return
    if s["corpus"]["format"] != "manifest":
        pauses = "kept" if s["keep_pauses"] else "dropped"
        yield f"Other speakers were cut out by the corpus's times, and pauses were {pauses}."
    denoised = f"denoised by spectral gating at strength {s['denoise_strength']:g}"
    yield (
        f"Audio was made 16 kHz mono, {denoised if s['denoise'] else 'not denoised'}, and "
        f"{'normalised to −23 LUFS' if s['normalise'] else 'not normalised'}."
    )
    if s["models"] and (s["denoise"] or s["normalise"]):
        yield "A supplied model heard it neither denoised nor normalised."


def _features(results: Results, encoders: Encoders) -> Sentences:
    s = results.settings

    def described(name: str) -> str:
        if name in s["feature_tables"]:
            return f"the columns of the table “{name}”"
        if not (model := encoders.get(encoder := name.removesuffix(FUSION))):
            return FEATURES.get(name, name)
        what = "the encoder" if name == encoder else "a fusion of the layers of the encoder"
        source = cite("baevski2020") * ("wav2vec2" in model["name"])
        return (
            f"{what} {encoder}{source}, which was {model['name']} (revision {model['revision']}, "
            f"run in {model['precision']})"
        )

    sets = "; ".join(map(described, s["features"]))
    yield (
        f"The features were {sets}."
        if len(s["features"]) < 2
        else f"The feature sets were: {sets}."
    )
    if encoders:
        layers = listed(map(str, s["layers"]))
        yield f"An encoder gave the time mean of each of the layers {layers} that it has."
    if results.has("fusion_weights"):
        yield (
            "A fusion was a weighted sum of an encoder's standardised layers, with weights from "
            "stacked ridge regressions on the training speakers."
        )
    yield "Each feature was scaled by its minimum and maximum in the training set."
    if s["feature_tables"] or CLINICAL in s["features"]:
        yield "A missing value was replaced by its median in the training set."
    if s["feature_tables"]:
        yield for_the_authors("Say how each table's features were measured.")


def _learners(results: Results) -> Sentences:
    s = results.settings

    def described(name: str) -> str:
        given = s["classifier_settings"].get(name, {})
        settings = "; ".join(f"{key} = {_values(value)}" for key, value in given.items())
        return LEARNERS.get(name, title(name)) + f" ({settings})" * bool(settings)

    noun = "learners were" if len(s["classifiers"]) > 1 else "learner was"
    yield f"The {noun} {listed(map(described, s['classifiers']))}{cite('pedregosa2011')}."
    if {"svm", "logistic", "ridge"} & {*s["classifiers"]}:
        yield (
            "Any choice among the values of a penalty or a kernel's width was made by "
            "cross-validation in up to five folds of the training speakers."
        )
    if results.is_scored:
        yield (
            "Each speaker weighed the same in every fit, and estimates were kept within the range "
            "of the training scores, rounded outwards."
        )


def _values(value: object) -> str:
    each = value if isinstance(value, list) else [value]
    return ", ".join(f"{v:g}" if isinstance(v, float) else str(v) for v in each)


def _headline(results: Results) -> Sentences:
    s = results.settings
    if not results.has("choices"):
        yield "Those were fitted only for comparison, since the results describe a supplied model."
        yield describe_model(results)
        if not results.is_scored:
            yield (
                "Unless its scores were probabilities, they were turned into risks by Platt's "
                f"method{cite('platt1999')}. That, and a second threshold for "
                f"{100 * s['specificity']:g}% specificity, were fitted on other speakers than "
                "those who were tested."
            )
        yield for_the_authors("Describe the supplied model, and the data that it was trained on.")
        return
    picked, named = model_name(results.table("choices").query("picked").iloc[0]), "audited" in s
    if named or len(design.cells(s)) == 1:
        yield f"The results describe one model, which the settings named: {picked}."
    else:
        merit = "the least RMSE" if results.is_scored else "the best unweighted average recall"
        yield (
            "The results describe one model, the nested choice. In each fold, it was the feature "
            f"set, layer and learner with {merit} in a cross-validation within the training "
            "speakers, so the test speakers had no part in the choice."
        )
    if results.is_scored:
        return
    if named:
        yield "Of the learners, only logistic regression had class weights."
    else:
        yield "The classes weighed the same in fitting and in tuning."
    yield (
        f"Scores were turned into risks by Platt's method{cite('platt1999')}, on held-out scores "
        "of the training speakers."
    )
    if named and not was_done(results, "tasks"):
        yield "The decision was the learner's own."
    else:
        yield "A risk above the training set's share of positives counted as positive."
    yield f"A second threshold was set on those scores for {100 * s['specificity']:g}% specificity."


def _fused(results: Results) -> Sentences:
    if not was_done(results, "tasks"):
        return
    yield "Each person's tasks at one visit gave one result."
    if results.has("choices"):
        yield (
            "Each task with enough training speakers had a model of its own, and any other task "
            "went to a model of all tasks. Their outputs were averaged, with weights from stacked "
            f"regression{cite('breiman1996')} on held-out training speakers."
        )
    else:
        yield "The model's outputs were averaged over the tasks."
    yield (
        "A task that someone lacked was left out of their average. What a task adds was measured "
        "by leaving it out, with Holm's correction over the tasks."
    )


def _augmented(results: Results) -> Sentences:
    if results.settings.get("augment"):
        yield augmentation_methods(results.settings, results.is_scored)


def _folds(results: Results) -> Sentences:
    folding = results.settings["cross_validation"]
    if not results.has("choices"):
        yield "The supplied model scored every speaker once."
    models = "Models" if results.has("choices") else "The other models"
    if site := folding.get("hold_out"):
        yield (
            f"{models} were validated by leaving out each value of “{site}” in turn. Nobody who "
            "was recorded there trained the model that was tested there."
        )
        if not results.is_scored:
            yield (
                "A trained model's score was then its log likelihood ratio, which does not move "
                "with the training set's share of positives."
            )
    else:
        repeats = "one round" if folding["repeats"] == 1 else f"{folding['repeats']} repeats"
        yield (
            f"{models} were validated by {repeats} of {folding['folds']}-fold cross-validation "
            f"(seed {folding['seed']}), stratified by the outcome. All of a speaker's recordings "
            "stayed in one fold."
        )
    if results.has("choices"):
        yield "Scaling, tuning and every other fit were done afresh within each training set."


def _replication(results: Results) -> Sentences:
    if not (s := results.settings)["replication"]:
        return
    splits = f"stratified 70/30 splits by {s['split_by']}, with seeds {_values(s['seeds'])}"
    if s["split_by"] == design.OFFICIAL:
        splits = "the corpus's official split"
    cohorts = listed(title(name).lower() for name in s["dataset_configs"])
    yield (
        f"Apart from that, we repeated the protocol of {FAIRNESS_PAPER}. It used {splits}, in each "
        f"of these cohorts that could be drawn: {cohorts}."
    )
    if "svm" in s["classifiers"]:
        yield "Its SVM had no class weights, and was tuned for accuracy."
    yield for_the_authors("Cite that paper if you use the replication's tables.")


def _segments(s: Mapping[str, Any]) -> Sentences:
    if s["corpus"]["format"] != "manifest":
        yield "Other speakers were cut out by the corpus's times."
    yield (
        "Each recording was made 16 kHz mono and standardised. Those for training were cropped at "
        f"random to one length and cut into segments of {s['segment_seconds']:g} s, and as many "
        "segments were drawn from each class."
    )


def _networks(s: Mapping[str, Any]) -> Sentences:
    networks = listed(
        model_title(m) + (cite(NETWORKS[m]) if m in NETWORKS else "") for m in s["models"]
    )
    yield (
        f"We trained {networks} from scratch, with Adam, for {s['epochs']} epochs, once for each "
        f"seed ({_values(s['seeds'])})."
    )
    if any(model in s["lambdas"] for model in s["models"]):
        yield (
            "Networks on raw audio were trained with no speaker loss (baseline), with uniform "
            "speaker disentanglement (USD), and with non-uniform disentanglement "
            f"(NUSD){cite('wang2023')} at β = {_values(s['betas'])}."
        )
    for model in s["models"]:
        text = f"{model_title(model)} began at a learning rate of {s['learning_rates'][model]:g}"
        if weights := s["lambdas"].get(model):
            text += f", with λ = {weights['usd']:g} for USD and λ2 = {weights['fp']:g} for NUSD"
        yield f"{text}."
    for name, variant in s["variants"].items():
        yield from _variant(name, variant)
    yield (
        "A recording's score was the share of its segments that were called positive, averaged "
        "over the seeds. A speaker's was the mean over their recordings, and counted as positive "
        "above one half."
    )


def _variant(name: str, v: Mapping[str, Any]) -> Sentences:
    parts = [f"the objective {v['objective']} at λ = {v['lambda']:g}"]
    parts += [f"λ = {weight:g} in {block}" for block, weight in v["blocks"].items()]
    if "dimensions" in v:
        parts.append(f"an embedding of {v['dimensions']} dimensions")
    yield f"The variant {name} was {model_title(v['model'])} with {listed(parts)}."
    if "components" in v:
        yield f"After training, its embedding was cut to {v['components']} principal components."
    if v.get("noise"):
        yield f"Gaussian noise of {v['noise']:g} standard deviations was added to its embedding."
    if "components" in v or v.get("noise"):
        yield "A logistic regression on the training segments then replaced its label head."


def _sets(results: Results) -> Sentences:
    yield (
        "No speaker was in more than one of the training, development and test sets. Each run's "
        f"epoch was chosen on the development set, by the rule of Wang et al.{cite('wang2023')}. "
        "The results are for the test set or, where there was none, for the development set at the "
        "last epoch. They describe the best of the networks and methods on those speakers, and the "
        "test beyond the confounds was corrected for their number. Methods were compared in macro "
        "F1 by swapping their predictions within speakers, with Holm's correction. An interval for "
        "F1 came from a Bayesian bootstrap over speakers."
    )
    if was_done(results, "reliability"):
        yield (
            f"Risks came from Platt's method{cite('platt1999')} on the development set, which also "
            f"set a second threshold, for {100 * results.settings['specificity']:g}% specificity."
        )
    yield (
        "How far each layer separates speakers and classes was measured by the generalised "
        "discrimination value."
    )


def _software(results: Results) -> Sentences:
    workflow = f", a Snakemake workflow{cite('molder2021')}" * (results.study != TABLE)
    yield f"The analysis was made with voxaudit {__version__}{cite('voxaudit')}{workflow}."
    yield for_the_authors("Say where the code, the model and the data can be had.")


def _withholding(results: Results) -> Sentences:
    if results.withheld:
        yield (
            "To protect participants, we withhold each rate, mean or size of a group that rests on "
            f"fewer than {results.min_speakers} speakers, or would give such a group away by "
            "subtraction. Counts of lost or missing data are given however small they are."
        )
