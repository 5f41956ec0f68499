"""Audits of speech screening models: accuracy, subgroup gaps and speaker leakage."""

import sys

from voxaudit.moved import OldNames

__version__ = "0.1.0"

sys.meta_path.append(OldNames())
