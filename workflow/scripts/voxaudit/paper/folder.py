"""Writing the paper's folder."""

import io
from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.transforms import Bbox

from voxaudit.paper.latex import latex_files
from voxaudit.paper.manuscript import Drawing, Study, write_up
from voxaudit.paper.methods import Encoders
from voxaudit.paper.word import word_file
from voxaudit.report.style import COLUMN_WIDTH, PAGE_WIDTH, PALETTE, SYNTHETIC

DPI = 300
BANNER = 0.16  # inches above a figure, for the line that marks synthetic data
UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def write_paper(studies: Mapping[str, Study], encoders: Encoders, folder: Path) -> dict[str, Path]:
    """Each file that it wrote, by its path in the `folder`."""
    paper = write_up(studies, encoders)
    files, images = {name: text.encode() for name, text in latex_files(paper).items()}, {}
    for n, (key, drawing) in enumerate(paper.figures.items(), 1):
        saved = _at_a_journals_width(drawing)
        images[key] = saved.pop("png")
        files |= {f"figures/figure{n}.{kind}": content for kind, content in saved.items()}
    files["paper.docx"] = word_file(paper, images)
    (folder / "tables").mkdir(parents=True, exist_ok=True)  # an archive may leave none
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return {name: folder / name for name in files}


def _at_a_journals_width(drawing: Drawing) -> dict[str, bytes]:
    """One column or two, with the type at its own size."""
    figure, saved = drawing.figure, {}
    width, height = figure.get_size_inches()
    if width < COLUMN_WIDTH:
        height *= COLUMN_WIDTH / width
    width = COLUMN_WIDTH if width <= COLUMN_WIDTH else PAGE_WIDTH
    figure.set_size_inches(width, height)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    if drawing.synthetic:
        figure.text(0.5, 1, SYNTHETIC, ha="center", va="bottom", color=PALETTE[1], fontsize=7)
    page = Bbox.from_bounds(0, 0, width, height + BANNER * drawing.synthetic)
    for kind, metadata in UNDATED.items():
        # Text stays text, which a publisher can edit and the archive can search.
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "voxaudit"}):
            figure.savefig(
                file := io.BytesIO(), format=kind, dpi=DPI, bbox_inches=page, metadata=metadata
            )
        saved[kind] = file.getvalue()
    return saved
