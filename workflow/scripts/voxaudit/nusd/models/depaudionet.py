"""DepAudioNet, a CNN-LSTM, on raw audio and, as the literature's baseline, on mel spectrograms.

On raw audio it has 445,313 parameters, or 459,116 with a head for 107 speakers, and on spectrograms
280,065. Its feature-extraction layers are the two convolutions, as the paper's text says. The
paper's code uses ECAPA-TDNN's boundary, which makes this network's NUSD uniform.
"""

import numpy as np
import torch
from torch import Tensor, nn

from voxaudit.nusd.models.base import Network

WIDTH = 128
BANDS = 40
WINDOW = 1024
HOP = 512
FRAMES_AT_ONCE = 4096


def initialised(layer: nn.Conv1d | nn.Linear) -> nn.Module:
    """Uniform weights in ±√(6 / fan-in), and no bias to begin with."""
    nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


def convolution(inputs: int, kernel: int, stride: int = 1, padding: int = 0) -> nn.Module:
    layer = initialised(nn.Conv1d(inputs, WIDTH, kernel, stride, padding))
    return nn.Sequential(layer, nn.BatchNorm1d(WIDTH), nn.ReLU(inplace=True))


class CnnLstm(Network):
    """Convolutions, which are the feature extraction, then pooling and two LSTM layers."""

    def __init__(self, convolutions: list[nn.Module], speakers: int) -> None:
        super().__init__()
        for name, layer in zip(self.extraction_blocks, convolutions, strict=True):
            self.add_module(name, layer)
        self.pool = nn.Sequential(nn.MaxPool1d(3), nn.Dropout(0.05))
        # The same function as one two-layer LSTM, which would hide its first layer from GDV.
        self.lstm1 = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.lstm2 = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.label_head = initialised(nn.Linear(WIDTH, 1))
        self.speaker_head = initialised(nn.Linear(WIDTH, speakers)) if speakers else None

    def encode(self, inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = [inputs]
        for name in self.extraction_blocks:
            outputs.append(self.get_submodule(name)(outputs[-1]))
        first, _ = self.lstm1(self.pool(outputs[-1]).transpose(1, 2))
        second, _ = self.lstm2(first)
        return (*outputs[1:], first.transpose(1, 2), second[:, -1])


class DepAudioNet(CnnLstm):
    extraction_blocks = ("conv1", "conv2")
    gdv_layers = ("conv1", "conv2", "lstm1", "embedding")

    def __init__(self, speakers: int = 0) -> None:
        super().__init__(
            [convolution(1, 1024, stride=512), convolution(WIDTH, 3, padding=1)], speakers
        )


def mel_power(samples: np.ndarray) -> np.ndarray:
    """Mel power, not its logarithm, of 16 kHz audio, with librosa's filters: (bands, frames)."""
    from torchaudio.transforms import MelSpectrogram  # the other networks need only torch

    transform = MelSpectrogram(
        16_000,
        WINDOW,
        hop_length=HOP,
        n_mels=BANDS,
        center=False,
        norm="slaney",
        mel_scale="slaney",
    )
    # Centred here and transformed in stretches: the whole STFT of an hour would take gigabytes.
    padded = torch.from_numpy(np.pad(np.asarray(samples, np.float32), WINDOW // 2, mode="reflect"))
    stride = FRAMES_AT_ONCE * HOP
    stretches = [
        transform(padded[start : start + stride + WINDOW - HOP])
        for start in range(0, len(samples) + 1, stride)
    ]
    return torch.cat(stretches, dim=1).numpy()


class MelDepAudioNet(CnnLstm):
    extraction_blocks = ("conv1",)
    gdv_layers = ("conv1", "lstm1", "embedding")
    input_channels = BANDS
    samples_per_step = HOP
    front_end = staticmethod(mel_power)

    def __init__(self, speakers: int = 0) -> None:
        super().__init__([convolution(BANDS, 3, padding=1)], speakers)
