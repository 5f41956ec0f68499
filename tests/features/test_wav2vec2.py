"""Every path against plain transformers: on the real checkpoint, and on small random ones."""

import json
import subprocess
import sys
from threading import current_thread, main_thread

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from scipy.signal import resample_poly
from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model

from voxaudit.errors import InputError
from voxaudit.features import wav2vec2, wav2vec2_layers
from voxaudit.features.shards import write_shard

REAL = "facebook/wav2vec2-base-960h"
SMALL = {
    "conv_dim": [16] * 7,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_attention_heads": 4,
    "num_hidden_layers": 3,
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
}
needs_onednn = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
needs_bf16 = pytest.mark.skipif(
    not wav2vec2_layers.has_bf16(torch.device("cpu")), reason="needs a CPU with bf16"
)


@pytest.fixture
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def plain_frames(network, samples, normalise=True):
    if normalise:
        samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
    with torch.no_grad():
        output = network(torch.tensor(samples)[None], output_hidden_states=True)
    states = {"latent": output.extract_features} | dict(enumerate(output.hidden_states))
    return {str(layer): state[0].numpy() for layer, state in states.items()}


def plain(network, samples, normalise=True):
    frames = plain_frames(network, samples, normalise)
    return {layer: state.mean(axis=0) for layer, state in frames.items()}


def worst_error(layers, expected):
    assert list(layers) == list(expected)
    # Python's own max would pass over a NaN.
    return np.max(
        [np.linalg.norm(layers[name] - v) / np.linalg.norm(v) for name, v in expected.items()]
    )


def save_small(folder, normalise=True, **config):
    torch.manual_seed(0)
    network = Wav2Vec2Model(Wav2Vec2Config(**SMALL | config)).eval()
    with torch.no_grad():
        # Fresh biases are zero and fresh norms do nothing, which would hide their loss.
        for parameter in network.parameters():
            parameter += 0.15 * torch.randn_like(parameter)
    network.save_pretrained(folder)
    Wav2Vec2FeatureExtractor(do_normalize=normalise).save_pretrained(folder)
    return network


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture(scope="module")
def real_network():
    return Wav2Vec2Model.from_pretrained(REAL).eval()


@pytest.fixture(scope="module")
def real_cases(real_network, vowel):
    # A vowel recorded at 8 kHz is where the convolutions magnify rounding most.
    narrow = resample_poly(resample_poly(vowel(1.5, pitch=200), 1, 2), 2, 1)
    return [(samples, plain(real_network, samples)) for samples in (vowel(0.5), narrow)]


def test_real_weights_match_transformers_in_every_layer(real_cases):
    extract = wav2vec2.load(REAL)
    for samples, expected in real_cases:
        layers = extract(samples)
        assert list(layers) == ["latent", *map(str, range(13))]
        for name, vector in layers.items():
            assert (vector.dtype, vector.shape) == (np.float32, (512 if name == "latent" else 768,))
            np.testing.assert_allclose(vector, expected[name], rtol=0, atol=1e-4)
        assert worst_error(layers, expected) < 1e-4


@pytest.mark.parametrize("onednn", [False, pytest.param(True, marks=needs_onednn)])
def test_each_cpus_products_match_transformers(real_network, real_cases, monkeypatch, onednn):
    monkeypatch.setattr(wav2vec2_layers, "onednn_is_faster", lambda: onednn)
    extract = wav2vec2.extractor(real_network, Wav2Vec2FeatureExtractor())
    for samples, expected in real_cases:
        assert worst_error(extract(samples), expected) < 1e-4


@needs_bf16
def test_real_weights_in_bf16_stay_close(real_network, real_cases):
    extract = wav2vec2.extractor(real_network, Wav2Vec2FeatureExtractor(), "bf16")
    for samples, expected in real_cases:
        assert 1e-4 < worst_error(extract(samples), expected) < 0.015


def test_the_gpus_bf16_arithmetic_run_on_the_cpu_stays_close(real_network, real_cases):
    network = wav2vec2_layers.rearranged(real_network, "bf16")
    for block in network.encoder.layers[:-1]:
        block.set_submodule("attention", wav2vec2_layers.Bf16Attention(block.attention))
    samples, expected = real_cases[1]
    assert 1e-4 < worst_error(plain(network, samples), expected) < 0.015


# One frame, either side of a second frame and of a second tile, and several tiles of every kind.
@pytest.mark.parametrize("length", [400, 719, 720, 8_000, 20_879, 20_880, 340_001])
@pytest.mark.parametrize("threads", [1, 3])
def test_tiles_and_threads_change_nothing(tmp_path, vowel, request, length, threads):
    network = save_small(tmp_path)
    samples = vowel(length / 16_000) + np.float32(0.1)
    expected = plain(network, samples)
    before = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(before))
    torch.set_num_threads(threads)
    assert worst_error(wav2vec2.load(tmp_path)(samples), expected) < 1e-4
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize(
    "config",
    [
        {"conv_bias": True},
        {"num_conv_pos_embeddings": 15},
        {"layer_norm_eps": 0.1},
        {"num_attention_heads": 2},
        {"conv_dim": [8, 16, 24], "conv_kernel": [12, 5, 2], "conv_stride": [8, 3, 4],
         "num_feat_extract_layers": 3},
        {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True},
        {"feat_extract_norm": "layer"},
        {"do_stable_layer_norm": True},
        {"is_causal": True},
        {"hidden_act": "relu"},
        {"feat_extract_activation": "relu"},
    ],
    ids=lambda config: "-".join(config),
)  # fmt: skip
def test_other_architectures_match_transformers(tmp_path, vowel, config):
    network = save_small(tmp_path, **config)
    samples = vowel(0.7)
    assert worst_error(wav2vec2.load(tmp_path)(samples), plain(network, samples)) < 1e-4


def test_the_convolutions_never_hold_a_long_recording_whole(tmp_path, vowel):
    network = save_small(tmp_path)
    whole = 16 * (60 * 16_000 // 5) * 4  # the bytes of the first convolution's output
    with torch.profiler.profile(profile_memory=True) as plainly:
        network.feature_extractor.requires_grad_(False)(torch.tensor(vowel(60))[None])
    tiled = wav2vec2_layers.rearranged(network, "fp32").feature_extractor
    with torch.profiler.profile(profile_memory=True) as in_tiles:
        tiled(torch.tensor(vowel(60))[None])

    def largest_activation(profile):
        return max(each.cpu_memory_usage for each in profile.events() if each.name == "aten::gelu")

    assert largest_activation(plainly) > 0.99 * whole > 40 * largest_activation(in_tiles)


def test_the_network_that_was_given_keeps_its_own_layers(tmp_path):
    network = save_small(tmp_path)
    before = list(network.modules())
    wav2vec2.extractor(network, Wav2Vec2FeatureExtractor(), "bf16")
    assert list(network.modules()) == before


@pytest.mark.parametrize(("has_bf16", "config"), [(False, {}), (True, {"hidden_act": "relu"})])
def test_without_a_bf16_path_it_runs_in_fp32(tmp_path, vowel, monkeypatch, has_bf16, config):
    network, samples = save_small(tmp_path, **config), vowel(0.7)
    monkeypatch.setattr(wav2vec2_layers, "has_bf16", lambda _: has_bf16)
    extract = wav2vec2.load(tmp_path, "bf16")
    assert extract.precision == "fp32"
    assert worst_error(extract(samples), plain(network, samples)) < 1e-5


def test_short_clips_go_side_by_side_and_a_long_or_lone_one_gets_every_thread(
    tmp_path, vowel, three_threads
):
    network, calls = save_small(tmp_path), []
    lengths = [1, 0.3, 2, 0.5, 11, 0.4]
    clips = [vowel(seconds, pitch=100 + 20 * n) for n, seconds in enumerate(lengths)]
    expected = [plain(network, clip) for clip in clips]
    network.register_forward_hook(
        lambda *_: calls.append((current_thread() is main_thread(), torch.get_num_threads()))
    )
    encoder = wav2vec2.extractor(network, Wav2Vec2FeatureExtractor())
    for layers, reference in zip(encoder.each(clips), expected, strict=True):
        assert worst_error(layers, reference) < 1e-4
    assert (calls, torch.get_num_threads()) == ([(False, 1)] * 4 + [(True, 3)] * 2, 3)

    audio = {"a": clips[0], "b": clips[1], "scrap": clips[0][:9], "d": clips[3]}
    with pytest.raises(InputError, match="recording scrap: "):
        write_shard(encoder, audio, tmp_path / "shard.npz", title="")


@pytest.mark.parametrize("normalise", [True, False])
def test_follows_the_checkpoints_preprocessor(tmp_path, vowel, normalise):
    network = save_small(tmp_path, normalise)
    # Quiet enough that the first convolution's own normalisation can't undo the difference.
    samples = vowel(0.7, peak=0.002)
    layers = wav2vec2.load(tmp_path)(samples)
    assert worst_error(layers, plain(network, samples, normalise)) < 1e-4
    assert worst_error(layers, plain(network, samples, not normalise)) > 0.01


def test_a_result_ignores_other_recordings_and_leaves_the_samples_alone(tmp_path, vowel):
    save_small(tmp_path)
    extract = wav2vec2.load(tmp_path)
    samples = vowel(0.7)
    samples.flags.writeable = False
    first = extract(samples)
    extract(vowel(2, pitch=200))
    assert worst_error(extract(samples), first) == 0


def test_long_recordings_go_in_windows_weighted_by_frames(tmp_path, vowel, monkeypatch):
    network = save_small(tmp_path)
    monkeypatch.setattr(wav2vec2, "WHOLE_SECONDS", 2)
    monkeypatch.setattr(wav2vec2, "WINDOW_SECONDS", 1)
    extract = wav2vec2.load(tmp_path)
    samples = np.concatenate([vowel(1, pitch) for pitch in (100, 200, 300)])
    assert worst_error(extract(samples[:32_000]), plain(network, samples[:32_000])) < 1e-4

    # One sample over would leave a scrap; 32,878 gives windows of 34, 33 and 33 frames.
    for length in (32_001, 32_878):
        windows = [plain_frames(network, part) for part in np.array_split(samples[:length], 3)]
        expected = {
            layer: np.concatenate([window[layer] for window in windows]).mean(axis=0)
            for layer in windows[0]
        }
        assert worst_error(extract(samples[:length]), expected) < 1e-5


def test_silence_is_finite_and_a_scrap_is_refused(tmp_path):
    network = save_small(tmp_path)
    extract = wav2vec2.load(tmp_path)
    silence = np.zeros(8_000, np.float32)
    assert worst_error(extract(silence), plain(network, silence)) < 1e-4
    with pytest.raises(InputError, match=r"needs 0\.025 s"):
        extract(silence[:399])


def change_weights(folder, change):
    weights = load_file(folder / "model.safetensors")
    change(weights)
    save_file(weights, folder / "model.safetensors")


def truncate(path):
    path.write_bytes(path.read_bytes()[:5_000])


FAULTS = {
    "config.json of": lambda folder: (folder / "config.json").unlink(),
    "preprocessor_config.json of": lambda folder: (folder / "preprocessor_config.json").unlink(),
    "weights of.*no file named": lambda folder: (folder / "model.safetensors").unlink(),
    "weights of.*header": lambda folder: truncate(folder / "model.safetensors"),
    "at 8000 Hz": lambda folder: edit_json(folder / "preprocessor_config.json", sampling_rate=8000),
    "lacks 1 of.*encoder.layer_norm.bias": lambda folder: change_weights(
        folder, lambda weights: weights.pop("encoder.layer_norm.bias")
    ),
    "lacks 9 of.*random": lambda folder: edit_json(folder / "config.json", intermediate_size=64),
}


@pytest.mark.parametrize("message", FAULTS)
def test_refuses_a_faulty_checkpoint(tmp_path, message):
    save_small(tmp_path)
    FAULTS[message](tmp_path)
    with pytest.raises(InputError, match=message) as caught:
        wav2vec2.load(tmp_path)
    assert str(tmp_path) in str(caught.value)


def test_refuses_a_missing_folder_and_an_unknown_precision(tmp_path):
    with pytest.raises(InputError, match="absent"):
        wav2vec2.load(tmp_path / "absent")
    with pytest.raises(InputError, match="use fp32 or bf16"):
        wav2vec2.load(tmp_path, "int8")


def test_names_the_layer_that_broken_weights_spoil(tmp_path, vowel):
    save_small(tmp_path)
    name = "encoder.layers.1.final_layer_norm.bias"
    change_weights(tmp_path, lambda weights: weights[name].fill_(np.nan))
    with pytest.raises(InputError, match=r"not finite in layer 2.*weights"):
        wav2vec2.load(tmp_path)(vowel(0.5))


def test_runs_quietly_without_the_audio_and_table_libraries(tmp_path):
    save_small(tmp_path)
    # transformers reports this absent weight, as it does for the real checkpoint.
    change_weights(tmp_path, lambda weights: weights.pop("masked_spec_embed"))
    script = """
import sys
absent = "librosa opensmile pandas pyarrow scipy sklearn snakemake soundfile soxr torchaudio"
sys.modules.update(dict.fromkeys(absent.split()))
import numpy
from voxaudit.features import wav2vec2
assert len(wav2vec2.load(sys.argv[1])(numpy.ones(8000, "float32"))) == 5
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
