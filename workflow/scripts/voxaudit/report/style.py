"""The look that all figures share, and saving them."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from voxaudit.errors import Skipped
from voxaudit.report.output import quoted

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DIVERGING = "PuOr_r"
COLUMN_WIDTH, PAGE_WIDTH = 3.5, 7.2  # inches
SYNTHETIC = "Synthetic data: not a finding about any person or corpus"

matplotlib.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 8,
        "figure.titlesize": 9,
        "legend.fontsize": 7,
        "legend.frameon": False,
        "xtick.labelsize": 7,
        "ytick.labelsize": 7,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "text.parse_math": False,  # a `$` in a user's label stays a `$`
    }
)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def write_drawing(
    draw: Callable[[], Any], paths: Sequence[str | Path], *, synthetic: bool, many: bool = False
) -> None:
    """`draw` gives a figure, or `many` named ones for a folder. A skipped one shows its reason."""
    try:
        made = draw()
    except Skipped as reason:
        text = f"This figure is skipped: {quoted(reason)}"
        made = [] if many else new_figure(PAGE_WIDTH, 0.5).text(0, 0.5, text).figure
    if many:
        save_figures(made, paths[0], synthetic=synthetic)
    else:
        save_figure(made, paths, synthetic=synthetic)


def save_figure(figure: Figure, paths: Iterable[str | Path], *, synthetic: bool) -> None:
    """Save to each path, PDF or PNG, with no date in it, so that reruns give the same bytes."""
    if synthetic:
        figure.text(0.5, 1, SYNTHETIC, ha="center", va="bottom", color=PALETTE[1], weight="bold")
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        metadata = {"CreationDate": None} if path.suffix == ".pdf" else {}
        figure.savefig(path, dpi=200, bbox_inches="tight", metadata=metadata)


def save_figures(
    figures: Iterable[tuple[str, Figure]], folder: str | Path, *, synthetic: bool
) -> None:
    """Save named figures in a folder, as PDF and PNG. The names may be users' text."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    used: set[str] = set()
    for name, figure in figures:
        stem = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_").lower()[:100]
        while stem in used:
            stem += "_"
        used.add(stem)
        paths = [Path(folder, f"{stem}.{kind}") for kind in ("pdf", "png")]
        save_figure(figure, paths, synthetic=synthetic)


def figures_in(folder: Path) -> list[Path]:
    """Snakemake empties such a folder for each run, and our figures come as PDF and PNG."""
    pairs = [(pdf, pdf.with_suffix(".png")) for pdf in sorted(folder.glob("[!.]*.pdf"))]
    return [path for pair in pairs if pair[1].is_file() for path in pair]
