"""Writing a table for people to read: as LaTeX for a paper, and as HTML for the report."""

import html
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from voxaudit.errors import Skipped
from voxaudit.progress import log

MISSING = "–"
MAX_FLOAT_ROWS = 48  # a LaTeX float cannot break across pages
LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"${character}$" for character in "<>|"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",  # after a row's end, `[` and `*` would be read as its options
        "*": "{*}",
        "\n": " ",
        "–": "--",
        "−": "$-$",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "→": r"$\rightarrow$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "β": r"$\beta$",
        "δ": r"$\delta$",
        "ρ": r"$\rho$",
        "λ": r"$\lambda$",
        "Δ": r"$\Delta$",
    }
)


@dataclass(frozen=True)
class Display:
    """A table as people read it. Every cell is plain text, and is escaped on writing."""

    caption: str
    cells: pd.DataFrame
    note: str = ""
    number: str = ""  # a replicated table's, such as `Table II`. LaTeX numbers its own.
    label: str = ""  # for LaTeX's \ref


def number(value: float, digits: int = 1, *, signed: bool = False) -> str:
    """A number for a display table, or a dash for a missing one."""
    if pd.isna(value) or math.isinf(value):
        return MISSING
    rounded = round(value, digits) + 0.0  # no negative zero
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}".replace("-", "−")


def quoted(message: object) -> str:
    """One of our messages for the terminal, with quotation marks in place of its backticks."""
    return re.sub("`([^`]*)`", r"“\1”", str(message))


def write_displays(displays: Sequence[Display], paths: Iterable[Path], *, synthetic: bool) -> None:
    if synthetic:
        displays = [replace(d, caption=f"Synthetic data. {d.caption}") for d in displays]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        render = to_latex if path.suffix == ".tex" else to_html
        label = f"tab:{path.parent.parent.name}-{path.stem}"  # with the study's folder
        labelled = [replace(d, label=label + f"-{n}" * (n > 1)) for n, d in enumerate(displays, 1)]
        path.write_text("\n".join(map(render, labelled)), encoding="utf-8")


def write_layout(
    lay_out: Callable[[], Display | list[Display]],
    title: str,
    paths: Iterable[Path],
    *,
    synthetic: bool,
    quiet: bool,
) -> None:
    """A skipped table says why in each file, and unless `quiet` on the terminal."""
    try:
        made = lay_out()
    except Skipped as reason:
        (log.info if quiet else log.warning)("%s is skipped: %s", title, reason)
        made = Display(f"{title} is skipped: {quoted(reason)}", pd.DataFrame())
    write_displays(made if isinstance(made, list) else [made], paths, synthetic=synthetic)


def to_latex(display: Display) -> str:
    """Floats to `\\input` into a paper. They need the booktabs package and nothing else."""

    def line(cells: Iterable[object]) -> str:
        return " & ".join(str(cell).translate(LATEX) for cell in cells) + r" \\"

    caption, note = display.caption.translate(LATEX), display.note.translate(LATEX)
    if display.cells.empty:
        return f"\\emph{{{caption}}}\n"
    rows = [line(row) for row in display.cells.itertuples(index=False)]
    lines = ["% Needs \\usepackage{booktabs}."]
    for start in range(0, len(rows), MAX_FLOAT_ROWS):
        lines += [
            r"\begin{table*}[tp]",
            f"\\caption{{{caption}{' (continued)' if start else ''}}}",
            *([f"\\label{{{display.label}}}"] if display.label and not start else []),
            r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            f"\\begin{{tabular}}{{{'l' * display.cells.shape[1]}}}",
            *(r"\toprule", line(display.cells.columns), r"\midrule"),
            *rows[start : start + MAX_FLOAT_ROWS],
            *(r"\bottomrule", r"\end{tabular}"),
            f"\\par\\smallskip\\parbox{{\\linewidth}}{{{note}}}",
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def to_html(display: Display) -> str:
    """A fragment in ASCII, so that it reads the same opened alone and inside the report."""

    def line(cells: Iterable[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(c))}</{tag}>" for c in cells) + "</tr>"

    caption = ". ".join(filter(None, [display.number, display.caption]))
    lines = ['<figure class="table">', f"<figcaption>{html.escape(caption)}</figcaption>"]
    if not display.cells.empty:
        lines += ["<table>", f"<thead>{line(display.cells.columns, 'th')}</thead>"]
        lines += [line(row, "td") for row in display.cells.itertuples(index=False)]
        lines += ["</table>", f'<p class="note">{html.escape(display.note)}</p>']
    return "\n".join([*lines, "</figure>\n"]).encode("ascii", "xmlcharrefreplace").decode()
