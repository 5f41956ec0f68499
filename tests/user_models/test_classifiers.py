"""Supplied classifiers and their checkpoints, with small random weights and synthetic audio."""

import json
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from transformers.integrations import hub_kernels

from encoder_fixtures import small_classifier, small_encoder
from voxaudit.errors import InputError
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.fetch import fetch_model
from voxaudit.features.trial import trial_clip
from voxaudit.user_models.classifier import load_classifier
from voxaudit.user_models.description import describe_model
from workflows import ROOT

CLIP = trial_clip()[:8000]
THEIR_CODE = """
import torch, transformers

class TheirClassifier(transformers.Wav2Vec2ForSequenceClassification):
    def __init__(self, config):
        super().__init__(config)
        self.last = torch.nn.Linear(2, 2)
        self.post_init()

    def forward(self, input_values):
        output = super().forward(input_values)
        output.logits = self.last(output.logits)
        return output
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return small_classifier(tmp_path_factory.mktemp("classifier"), ["control", "ill"])


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def edit(folder, file="config.json", **changes):
    path = Path(folder, file)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def add_weight(folder, name):
    path = Path(folder, "model.safetensors")
    save_file(load_file(path) | {name: torch.ones(2)}, path)


def facts(folder, **model):
    return describe_model("m", {"source": str(folder), **model}, [])["facts"]


def plain_logits(folder, samples):
    network = transformers.AutoModelForAudioClassification.from_pretrained(folder)
    preprocessor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    with torch.inference_mode():
        return network(**preprocessor(samples, sampling_rate=16_000, return_tensors="pt")).logits[0]


def test_a_classifier_gives_the_named_classs_probability_as_transformers_does(tmp_path):
    folder = small_classifier(tmp_path, ["ill", "_silence_", "unsure"])
    with pytest.raises(InputError, match="`positive`, as one of ill, _silence_, unsure"):
        facts(folder)
    plain = transformers.pipeline("audio-classification", folder, device="cpu")(trial_clip())
    expected = {each["label"]: each["score"] for each in plain}
    assert len({round(score, 3) for score in expected.values()}) == 3
    score = load_classifier(folder, facts(folder, positive="unsure")["output"])(trial_clip())
    assert score == pytest.approx(expected["unsure"], abs=1e-5)


@pytest.mark.parametrize(
    ("labels", "output"),
    [
        (["dementia", "nodementia"], 0),
        (["Non-depressed", "Depressed"], 1),
        (["AD", "HC"], 0),
        (["not healthy", "healthy"], 0),
        (["1", "0"], 0),
        (["LABEL_0", "LABEL_1"], 1),
    ],
)
def test_the_condition_is_the_class_that_is_no_control(folder, labels, output):
    edit(folder, id2label=dict(enumerate(labels)))
    assert (facts(folder)["output"], facts(folder)["positive"]) == (output, labels[output])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id2label": {0: "krank", 1: "gesund"}}, "`positive`, as one of krank, gesund"),
        ({"id2label": {0: "normal", 1: "control"}}, "`positive`"),
        ({"id2label": None, "num_labels": 3}, "`positive`, as one of LABEL_0, LABEL_1, LABEL_2"),
        ({"id2label": None, "problem_type": "regression"}, "`positive`"),
        ({"id2label": {0: "control", 1: "ill", 2: "ill"}}, "a name of its own"),
        ({"id2label": {1: "control", 2: "ill"}}, "number the outputs from 0"),
    ],
)
def test_a_class_in_doubt_is_asked_for(folder, changes, message):
    edit(folder, **changes)
    with pytest.raises(InputError, match=message):
        facts(folder)


def test_a_lone_output_is_a_quantity_unless_the_config_calls_it_a_label(tmp_path):
    folder = small_classifier(tmp_path, ["phq"])
    output = plain_logits(folder, CLIP)[0]
    assert load_classifier(folder, 0)(CLIP) == pytest.approx(output.item(), abs=1e-5)
    assert facts(folder)["regression"]
    edit(folder, problem_type="multi_label_classification")
    assert load_classifier(folder, 0)(CLIP) == pytest.approx(output.sigmoid().item(), abs=1e-5)
    assert not facts(folder)["regression"]


def padding_classifier(folder, kind):
    """One whose window is a second long. Returns that in samples."""
    torch.manual_seed(0)
    if kind == "whisper":
        sizes = {"d_model": 24, "encoder_layers": 1, "encoder_ffn_dim": 32, "init_std": 0.2}
        config = transformers.WhisperConfig(max_source_positions=50, **sizes)
        preprocessor = transformers.WhisperFeatureExtractor(chunk_length=1, dither=0.01)
    else:
        sizes = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 32}
        config = transformers.ASTConfig(
            max_length=96, num_mel_bins=40, initializer_range=0.2, **sizes
        )
        preprocessor = transformers.ASTFeatureExtractor(max_length=96, num_mel_bins=40)
    transformers.AutoModelForAudioClassification.from_config(config).save_pretrained(folder)
    preprocessor.save_pretrained(folder)
    return 16_000 if kind == "whisper" else 15_600


@pytest.mark.parametrize("kind", ["whisper", "ast"])
def test_a_steady_sound_gets_one_score_at_any_length_past_a_window(tmp_path, kind):
    window = padding_classifier(tmp_path, kind)
    score = load_classifier(str(tmp_path), 1)
    steady = np.tile(CLIP[4000:4080], 500)
    found = [score(steady[: window + more]) for more in (0, 80, 8000, window, window + 80)]
    assert found == pytest.approx([found[0]] * 5, abs=1e-6)
    assert abs(score(steady[: window // 2]) - found[0]) > 0.01  # so padding would have shown

    edit(tmp_path, "preprocessor_config.json", dither=0.0)
    speech = trial_clip()[: window + window // 4]
    first, last = (
        plain_logits(tmp_path, x).softmax(0)[1] for x in (speech[:window], speech[-window:])
    )
    assert score(speech) == pytest.approx((0.8 * first + 0.2 * last).item(), abs=1e-5)


def test_a_custom_head_is_refused_and_the_manuals_function_scores_it(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    monkeypatch.syspath_prepend(folder.parent)
    Path("their_code.py").write_text(THEIR_CODE)
    from their_code import TheirClassifier

    network = TheirClassifier.from_pretrained(folder)
    preprocessor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    for part in (network, preprocessor):
        part.save_pretrained("their_model")
    with pytest.raises(InputError, match=r"class TheirClassifier.*FILE\.py:FUNCTION"):
        facts("their_model")
    edit("their_model", architectures=None)
    with pytest.raises(InputError, match=r"holds 2 weights.*last\.bias.*FILE\.py:FUNCTION"):
        load_classifier("their_model", 1)

    manual = (ROOT / "docs/your-model.md").read_text(encoding="utf-8")
    (code,) = [b for b in re.findall(r"```python\n(.*?)```", manual, re.S) if "their_code" in b]
    Path("mine.py").write_text(code)
    inputs = preprocessor(CLIP, sampling_rate=16_000, return_tensors="pt")
    expected = network(**inputs).logits.softmax(-1)[0, 1].item()
    assert runpy.run_path("mine.py")["probability"](CLIP).item() == pytest.approx(expected)
    assert abs(expected - load_classifier(str(folder), 1)(CLIP)) > 0.01


def test_an_encoder_is_no_classifier(tmp_path):
    folder = small_encoder(tmp_path, "wav2vec2", 1)
    with pytest.raises(InputError, match="saved from the class Wav2Vec2Model"):
        facts(folder)
    edit(folder, architectures=None)
    with pytest.raises(InputError, match=r"lacks 4 of the weights.*classifier\.bias"):
        load_classifier(folder, 1)


@pytest.mark.parametrize("bare", [True, False])
@pytest.mark.parametrize("weight", ["encoder.layers.1.layer_norm.bias", "encoder.lora_A.weight"])
def test_an_encoder_may_drop_a_head_and_nothing_of_its_own(folder, tmp_path, bare, weight):
    model = small_encoder(tmp_path / "bare", "wav2vec2", 1) if bare else str(folder)
    add_weight(model, "head.weight")
    assert isinstance(load_checkpoint(model)[0], transformers.Wav2Vec2Model)
    add_weight(model, weight if bare else f"wav2vec2.{weight}")
    with pytest.raises(InputError, match=f"holds 1 weights.*{weight}, so they would be dropped"):
        load_checkpoint(model)


def test_an_adapter_is_not_left_out_in_silence(folder):
    (folder / "adapter_config.json").write_text("{}")
    for encoder in (True, False):
        with pytest.raises(InputError, match=r"PEFT adapter.*merge_and_unload"):
            fetch_model(str(folder), encoder=encoder)


@pytest.fixture
def fetched_code(monkeypatch):
    """Stands where transformers would download a kernel, and lists what it was asked for."""
    asked = []

    def refuse(name, *_, **__):
        asked.append(name)
        raise FileNotFoundError(name)

    monkeypatch.setattr(hub_kernels, "get_kernel_hub", refuse)
    monkeypatch.setattr(hub_kernels, "_kernels_kernelize", refuse)
    return asked


@pytest.mark.parametrize("classifier", [True, False])
@pytest.mark.parametrize(
    "changes",
    [
        {"attn_implementation": "publisher/kernel"},
        {"attn_implementation": {"": "publisher/kernel"}},
        {"attn_implementation": "flash_attention_2", "experts_implementation": "publisher/kernel"},
        {"_attn_implementation_internal": "publisher/kernel"},
        {"per_layer_config": {"0": {"_attn_implementation": "publisher/kernel"}}},
        {"configuration_files": ["config.4.0.0.json"]},
    ],
)
def test_a_config_chooses_no_code(folder, fetched_code, classifier, changes):
    expected = load_checkpoint(str(folder), classifier=classifier)[0](torch.tensor(CLIP)[None])[0]
    shutil.copy(folder / "config.json", folder / "config.4.0.0.json")
    edit(folder, "config.4.0.0.json", attn_implementation="publisher/kernel")
    edit(folder, **changes)
    network = load_checkpoint(str(folder), classifier=classifier)[0]
    assert torch.equal(network(torch.tensor(CLIP)[None])[0], expected)
    assert not fetched_code


def test_transformers_alone_would_fetch_that_code(folder, fetched_code):
    edit(folder, attn_implementation="publisher/kernel")
    with pytest.raises((ValueError, FileNotFoundError)):
        transformers.AutoModel.from_pretrained(folder)
    assert fetched_code == ["publisher/kernel"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"auto_map": {"AutoModelForAudioClassification": "code.Net"}}, "the class code.Net"),
        ({"auto_map": {"AutoConfig": "code.Net"}, "model_type": "theirs"}, "a theirs model"),
        ({"quantization_config": {"quant_method": "eetq"}}, "is quantised"),
    ],
)
def test_a_model_that_needs_other_code_is_refused_unrun(folder, fetched_code, changes, message):
    (folder / "code.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    edit(folder, **changes)
    with pytest.raises(InputError, match=rf"{message}.*FILE\.py:FUNCTION"):
        load_classifier(str(folder), 1)
    assert not (folder / "ran").exists() and not fetched_code


def test_pickled_weights_run_nothing(folder):
    class Marker:
        def __reduce__(self):
            return Path.touch, (folder / "ran",)

    weights = load_file(folder / "model.safetensors")
    torch.save(weights | {"marker": Marker()}, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="whose loading would run code"):
        load_classifier(str(folder), 1)
    assert not (folder / "ran").exists()
