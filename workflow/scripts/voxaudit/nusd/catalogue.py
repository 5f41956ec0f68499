"""The networks and objectives that a config may name. It imports no torch, for the Snakefile.

`networks.NETWORKS` and `objectives.OBJECTIVES` lead from each name to its code.
"""

from typing import NamedTuple

# The epoch whose weights voted, and the file in a run's folder that holds those votes.
EPOCH_FILES = {"selected": "predictions.tsv", "last": "predictions_last.tsv"}


class Entry(NamedTuple):
    architecture: str
    input_feature: str
    blocks: tuple[str, ...] = ()  # those that can have a λ of their own
    baseline_only: bool = False

    @property
    def title(self) -> str:
        return f"{self.architecture} ({self.input_feature})"


MODELS = {
    "depaudionet_mel": Entry("DepAudioNet", "mel", baseline_only=True),
    "depaudionet": Entry("DepAudioNet", "raw", ("conv1", "conv2", "lstm1", "lstm2")),
    "ecapa": Entry(
        "ECAPA-TDNN", "raw", ("stem", "block1", "block2", "block3", "mix", "pooling", "embedding")
    ),
}
OBJECTIVE_NAMES = ("maximise", "adversary", "equalise", "equalise_variance", "confuse")
