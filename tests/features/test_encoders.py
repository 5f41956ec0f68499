"""Each architecture against plain transformers: Whisper with real weights, the rest with random."""

import numpy as np
import pytest
import torch
import transformers

from voxaudit.audit import design
from voxaudit.errors import InputError
from voxaudit.features import whisper
from voxaudit.features.fetch import fetch_model
from voxaudit.features.loading import load_pretrained
from voxaudit.features.names import ARCHITECTURES, describe
from voxaudit.features.shards import precision_of, write_shard

WHISPER = "openai/whisper-tiny"
BLOCKS = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
CONVOLUTIONS = {"conv_dim": [16] * 7, "num_conv_pos_embedding_groups": 4}
WAVEFORM_MODELS = sorted(set(ARCHITECTURES) - {"whisper", "wav2vec2-bert"})


def load(model):
    """The encoder and its layers, found the way the workflow finds them."""
    fetched = fetch_model(str(model))
    return load_pretrained(fetched["folder"]), describe(fetched["folder"]).layers


def save(folder, kind, preprocessor, **sizes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, num_hidden_layers=2, **BLOCKS, **sizes)
    network = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    network.save_pretrained(folder)
    preprocessor.save_pretrained(folder)
    return network


def assert_means(layers, states):
    for number, state in enumerate(states):
        np.testing.assert_allclose(layers[str(number)], state.mean(dim=0), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", WAVEFORM_MODELS)
def test_waveform_encoders_give_the_layers_that_their_config_promises(tmp_path, vowel, kind):
    network = save(tmp_path, kind, transformers.Wav2Vec2FeatureExtractor(), **CONVOLUTIONS)
    samples = vowel(0.7)
    scaled = torch.tensor((samples - samples.mean()) / samples.std())
    output = network(scaled[None], output_hidden_states=True)
    encoder, promised = load(tmp_path)
    layers = encoder(samples)
    assert list(layers) == promised == [*["latent"] * (kind != "hubert"), "0", "1", "2"]
    assert_means(layers, [state[0] for state in output.hidden_states])


@pytest.mark.parametrize(("length", "frames"), [(8_240, 25), (8_400, 25), (8_560, 26)])
def test_w2v_bert_leaves_out_a_frame_that_is_half_padding(tmp_path, vowel, length, frames):
    preprocessor = transformers.SeamlessM4TFeatureExtractor()
    network = save(tmp_path, "wav2vec2-bert", preprocessor)
    samples = vowel(length / 16_000)
    inputs = preprocessor(samples, sampling_rate=16_000, return_tensors="pt")
    states = network(**inputs, output_hidden_states=True).hidden_states
    encoder, promised = load(tmp_path)
    assert promised == ["0", "1", "2"]
    assert_means(encoder(samples), [state[0, :frames] for state in states])


def test_whisper_averages_real_frames_only_and_weighs_its_windows(vowel):
    network = transformers.WhisperModel.from_pretrained(WHISPER).encoder.requires_grad_(False)
    preprocessor = transformers.WhisperFeatureExtractor.from_pretrained(WHISPER)

    def states(samples):
        inputs = preprocessor(samples, sampling_rate=16_000, return_tensors="pt").input_features
        return torch.cat(network(inputs, output_hidden_states=True).hidden_states)

    encoder, promised = load(WHISPER)
    padded, layers = states(vowel(2)), encoder(vowel(2))
    assert list(layers) == promised == ["0", "1", "2", "3", "4"]
    assert_means(layers, padded[:, :100])
    assert not np.allclose(layers["4"], padded[4].mean(dim=0), atol=0.1)

    halves = vowel(16, pitch=100), vowel(16, pitch=250)
    both = torch.cat([states(half)[:, :800] for half in halves], dim=1)
    long = np.concatenate(halves)
    assert_means(whisper.load(WHISPER, equal_windows=True)(long), both)
    assert_means(encoder(long), (30 * states(long[:480_000]) + 2 * states(long[-480_000:])) / 32)


def test_whisper_with_a_classification_head_has_no_decoder_and_needs_none(tmp_path, vowel):
    sizes = {"d_model": 24, "encoder_layers": 2, "decoder_layers": 1, "encoder_ffn_dim": 32}
    torch.manual_seed(0)
    whole = transformers.WhisperForAudioClassification(transformers.WhisperConfig(**sizes))
    preprocessor = transformers.WhisperFeatureExtractor()
    for part in (whole, preprocessor):
        part.save_pretrained(tmp_path)
    inputs = preprocessor(vowel(2), sampling_rate=16_000, return_tensors="pt").input_features
    states = whole.encoder.eval().requires_grad_(False)(inputs, output_hidden_states=True)
    assert_means(load(tmp_path)[0](vowel(2)), [state[0, :100] for state in states.hidden_states])


def test_xls_rs_top_layer_comes_before_its_last_layer_norm(tmp_path, vowel):
    """Older versions of transformers put it after."""
    large = {"do_stable_layer_norm": True, "feat_extract_norm": "layer", **CONVOLUTIONS}
    network = save(tmp_path, "wav2vec2", transformers.Wav2Vec2FeatureExtractor(), **large)
    samples, before = vowel(0.7), []
    network.encoder.layer_norm.register_forward_pre_hook(lambda _, given: before.append(given[0]))
    network(torch.tensor((samples - samples.mean()) / samples.std())[None])
    np.testing.assert_allclose(load(tmp_path)[0](samples)["2"], before[0][0].mean(0), atol=1e-4)


def test_an_encoder_runs_the_layers_that_it_has(tmp_path):
    transformers.WhisperConfig(encoder_layers=4).save_pretrained(tmp_path)
    study = {"encoders": {"w": str(tmp_path)}, "features": ["w"], "layers": [9, "latent", 4, 0]}
    assert design.layers(study, "w") == ["0", "4"]
    assert design.lacking_layers(study) == {"w": ["latent", "9"]}


def test_a_model_that_is_no_speech_encoder_is_refused(tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"holds a bert model; name one of .*whisper"):
        fetch_model(str(tmp_path))


def test_shards_of_two_precisions_are_never_joined(tmp_path):
    paths = {precision: tmp_path / f"{precision}.npz" for precision in ("fp32", "bf16")}
    for precision, path in paths.items():
        write_shard(lambda x: {"0": x}, {"a": np.ones(2)}, path, title="", precision=precision)
    assert precision_of([paths["bf16"]]) == "bf16"
    with pytest.raises(InputError, match="some shards were encoded in bf16"):
        precision_of(paths.values())
