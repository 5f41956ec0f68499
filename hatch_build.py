"""Puts the workflow inside the wheel, without a second copy of the library."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it runs the checkout's own workflow
            return
        root = Path(self.root)
        sources = runpy.run_path(str(root / "workflow/scripts/voxaudit/workflow/sources.py"))
        for name in [*sources["project_files"](root), *sources["EDITED_BY_USERS"]]:
            if (root / name).is_file():
                target = f"voxaudit/{sources['BUNDLE']}/{name}"
                build_data["force_include"][str(root / name)] = target
