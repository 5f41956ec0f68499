"""The tables of networks and objectives. They import none, so the Snakefile needs no torch."""

from typing import NamedTuple

PACKAGE = "voxaudit.nusd.models"
# The epoch whose weights voted, and the file in a run's folder that holds those votes.
EPOCH_FILES = {"selected": "predictions.tsv", "last": "predictions_last.tsv"}


class Entry(NamedTuple):
    network: str  # module:Class
    architecture: str
    input_feature: str
    blocks: tuple[str, ...] = ()  # those that can have a λ of their own
    baseline_only: bool = False

    @property
    def module(self) -> str:
        return self.network.partition(":")[0]

    @property
    def title(self) -> str:
        return f"{self.architecture} ({self.input_feature})"


MODELS = {
    "depaudionet_mel": Entry(
        f"{PACKAGE}.depaudionet_mel:MelDepAudioNet", "DepAudioNet", "mel", baseline_only=True
    ),
    "depaudionet": Entry(
        f"{PACKAGE}.depaudionet:DepAudioNet",
        "DepAudioNet",
        "raw",
        ("conv1", "conv2", "lstm1", "lstm2"),
    ),
    "ecapa": Entry(
        f"{PACKAGE}.ecapa:EcapaTdnn",
        "ECAPA-TDNN",
        "raw",
        ("stem", "block1", "block2", "block3", "mix", "pooling", "embedding"),
    ),
}


class Objective(NamedTuple):
    term: str  # module:function
    # Whether the speaker head learns to identify speakers, instead of minimising the term too.
    adversary: bool


OBJECTIVES = {
    "maximise": Objective("voxaudit.nusd.objectives:negated_loss", False),
    "adversary": Objective("voxaudit.nusd.objectives:negated_loss", True),
    "equalise": Objective("voxaudit.nusd.objectives:divergence_from_uniform", False),
    "equalise_variance": Objective("voxaudit.nusd.objectives:distance_from_uniform", False),
    "confuse": Objective("voxaudit.nusd.objectives:divergence_from_uniform", True),
}
