"""Table 1, and the diagram of who was left out."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxaudit.corpora.problems import ANALYSED, EXCLUDED, FAULTY
from voxaudit.evaluation.participants import CATEGORY, CLASSES, RECORDINGS, SCORE, SPEAKERS, THIRDS
from voxaudit.paper.text import capital
from voxaudit.report.cells import in_units, spread
from voxaudit.report.names import people, title
from voxaudit.report.output import MISSING, Display, number, quoted
from voxaudit.report.style import COLUMN_WIDTH

FLOW_CAPTION = "From the corpus to the analysis: what was left out, and why."
LINE, PAD, ARROW = 0.135, 0.07, 0.22  # inches
MOST_REASONS = 10


def among(names: pd.Series, label: str) -> pd.Series:
    return names.replace(dict(zip(CLASSES, people(label), strict=True)))


def mean_and_sd(row: pd.Series) -> tuple[str, str]:
    if row["attribute"] == "age":
        return number(row["mean"]), number(row["sd"])
    # By the SD's size, since a year or a sample rate would otherwise lose all its decimals.
    digits = len(in_units(10 * row["sd"]).partition(".")[2]) if row["sd"] > 0 else 0
    return number(row["mean"], max(1, digits)), number(row["sd"], max(1, digits))


def participants_display(table: pd.DataFrame, label: str) -> Display:
    sizes = table[table["kind"] == SPEAKERS].set_index("among")["n"]
    lines = []
    for (kind, _), rows in table.groupby(["kind", "attribute"], sort=False, dropna=False):
        name = capital(title(str(rows["attribute"].iloc[0])))
        for _, row in rows.sort_values("group", kind="stable").iterrows():
            if kind in (SPEAKERS, RECORDINGS):
                line, cell = capital(str(kind)), str(row["n"])
            elif kind == CATEGORY:
                line = f"{name}: {row['group']}"
                cell = f"{row['n']} ({row['n'] / sizes[row['among']]:.0%})"
            else:
                line = f"{name}{', years' * (row['attribute'] == 'age')}"
                cell = "{} ({})".format(*mean_and_sd(row)) if row["n"] else MISSING
            lines.append((line, row["among"], cell))
        if rows["n_missing"].any():
            lacking = rows.drop_duplicates("among").itertuples()
            lines += [(f"{name}: not recorded", r.among, number(r.n_missing, 0)) for r in lacking]
    line, column, cell = (pd.Series(each) for each in zip(*lines, strict=True))
    cells = spread({"Characteristic": line}, among(column, label).map(capital), cell)
    notes = [
        "Values are numbers of speakers (percent), or means (SD) at each speaker's first recording "
        "that has a value. A speaker who is in two columns or categories counts in each."
    ]
    if SCORE in set(table["kind"]):
        notes.append("A speaker's score is the mean over their recordings.")
    if table["among"].isin(THIRDS).any():
        notes.append("The thirds are of that score, as nearly as ties allow.")
    return Display("The participants.", cells, " ".join(notes))


def left_out(flow: pd.DataFrame) -> pd.DataFrame:
    return flow[flow["stage"].isin([EXCLUDED, FAULTY])]


def draw_flow(flow: pd.DataFrame, participants: pd.DataFrame, label: str) -> Figure:
    """`participants` has no rows where an archive withholds them."""
    count = flow.groupby("stage")["n"].sum()
    figure = Figure()
    panel = figure.add_axes((0, 0, 1, 1))
    y = _box(panel, 0.45, 2.6, -0.03, [f"{count['found']} recordings in the corpus"])

    lines = ["None was left out"]
    if len(lost := left_out(flow).sort_values("n", ascending=False, kind="stable")):
        words = lost["reason"].str.replace("^bad ", "no valid ", regex=True).map(quoted)
        reasons = [f"{n}: {reason}" for n, reason in zip(lost["n"], words, strict=True)][
            :MOST_REASONS
        ]
        reasons += [f"{lost['n'][MOST_REASONS:].sum()}: other reasons"] * (len(lost) > MOST_REASONS)
        wrapped = (textwrap.wrap(text, 34, subsequent_indent="   ") for text in reasons)
        lines = [f"{lost['n'].sum()} left out", *(line for each in wrapped for line in each)]
    end = _box(panel, 1.25, 2.2, y - ARROW, lines, centred=False)
    _arrow(panel, (0.9, (y - ARROW + end) / 2), (1.25, (y - ARROW + end) / 2))
    _arrow(panel, (0.9, y), (0.9, end - ARROW))
    analysed = [f"{count[ANALYSED]} recordings analysed,", f"of {count['speakers']} speakers"]
    y = _box(panel, 0.45, 2.6, end - ARROW, analysed)

    sizes = participants.reindex(columns=["among", "kind", "n"])
    sizes = sizes[sizes["among"].isin(CLASSES) & sizes["kind"].isin([SPEAKERS, RECORDINGS])]
    sides, bottom = sizes.groupby(among(sizes["among"], label), sort=False), y
    for left, (name, rows) in zip((0.25, 1.85), sides, strict=False):
        n = rows.set_index("kind")["n"]
        _arrow(panel, (left + 0.7, y), (left + 0.7, y - ARROW))
        lines = [f"{n[SPEAKERS]} {name}", f"{n[RECORDINGS]} recordings"]
        bottom = _box(panel, left, 1.4, y - ARROW, lines)
    # The axes count inches.
    figure.set_size_inches(COLUMN_WIDTH, 0.03 - bottom)
    panel.set(xlim=(0, COLUMN_WIDTH), ylim=(bottom - 0.03, 0))
    panel.set_axis_off()
    return figure


def _box(
    panel: Axes, left: float, width: float, top: float, lines: list[str], centred: bool = True
) -> float:
    """Gives its lower edge."""
    bottom, right = top - LINE * len(lines) - 2 * PAD, left + width
    panel.fill([left, right, right, left], [top, top, bottom, bottom], fill=False, linewidth=0.7)
    x, side = (left + width / 2, "center") if centred else (left + PAD, "left")
    for n, line in enumerate(lines):
        panel.text(x, top - PAD - LINE * (n + 0.55), line, ha=side, va="center")
    return bottom


def _arrow(panel: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    panel.annotate("", end, start, arrowprops=look)
