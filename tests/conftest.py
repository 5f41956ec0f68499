import gc
from pathlib import Path

import pytest


def pytest_collection_finish():
    # What was imported stays, and searching torch's objects for garbage is slow.
    gc.freeze()


@pytest.fixture
def unrendered(monkeypatch):
    """Figures are built but not rendered, which is most of a report's time."""
    monkeypatch.setattr(
        "matplotlib.figure.Figure.savefig", lambda _, path, **__: Path(path).write_text("a figure")
    )
