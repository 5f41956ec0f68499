"""The paper as LaTeX and BibTeX. It needs only packages that come with a basic TeX."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from voxaudit.paper import checklist
from voxaudit.paper.manuscript import Manuscript
from voxaudit.paper.references import REFERENCES
from voxaudit.paper.sizes import GUTTER, column_widths, lines_of
from voxaudit.paper.text import CITE, OPEN, SEE, printable
from voxaudit.report.output import LATEX, Display
from voxaudit.report.style import COLUMN_WIDTH, PAGE_WIDTH

MOST_LINES = 54  # a float cannot break across pages
MARKUP = {code: text for code, text in LATEX.items() if code < 128} | {ord("`"): "{`}"}
ACCENTS = {
    **{"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"},
    **{"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c"},
}
SIGNS = {
    **{chr(code): text for code, text in LATEX.items() if code >= 128},
    **{"“": "``", "”": "''", "‘": "`", "’": "'", "—": "---", "…": r"\dots{}", "\xa0": "~"},
    **{"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ø": r"\o{}", "Ø": r"\O{}", "œ": r"\oe{}"},
    **{"ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "µ": r"$\mu$", "°": r"$^\circ$"},
}
TABLE_TYPE = rf"\scriptsize\setlength{{\tabcolsep}}{{{GUTTER / 2}in}}\extrarowheight=1pt"
PREAMBLE = rf"""% Compile with: pdflatex paper; bibtex paper; pdflatex paper; pdflatex paper
\documentclass[11pt,a4paper]{{article}}
\usepackage[textwidth={PAGE_WIDTH}in,vmargin=22mm]{{geometry}}
\usepackage{{array,booktabs,graphicx,iftex,longtable,xcolor}}
\usepackage[font=small,labelfont=bf,labelsep=period]{{caption}}
\setcounter{{secnumdepth}}{{0}}
\setlength{{\emergencystretch}}{{3em}}
\newcommand{{\forauthors}}[1]{{\textcolor{{red!70!black}}{{[For the authors: #1]}}}}"""


def escaped(text: object) -> str:
    """Letters beyond ASCII stay as they are, and the preamble tells pdflatex how to set them."""
    return re.sub("-(?=-)", "-{}", printable(text).translate(MARKUP))


def latex_files(paper: Manuscript) -> dict[str, str]:
    """By their paths in the paper's folder."""
    tables = {
        f"tables/table{n}.tex": _floats(display, f"table{n}")
        for n, display in enumerate(paper.tables.values(), 1)
    }
    body = [r"\begin{document}", rf"\section*{{\LARGE {escaped(paper.title)}}}"]
    body += [_paragraph(paper, text) for text in paper.front]
    for part, sections in paper.parts.items():
        body.append(rf"\section{{{part}}}")
        for section in sections:
            body += [rf"\subsection{{{escaped(section.title)}}}"] * bool(section.title)
            body += [_paragraph(paper, text) for text in section.paragraphs]
    body += [r"\bibliographystyle{unsrt}" "\n" r"\bibliography{references}", r"\clearpage"]
    body += [*(rf"\input{{{name}}}" for name in tables), r"\clearpage"]
    body += [_figure(drawing.caption, n) for n, drawing in enumerate(paper.figures.values(), 1)]
    body += [r"\clearpage", r"\section{TRIPOD+AI checklist}", _paragraph(paper, checklist.NOTE)]
    body += [*map(_long_table, paper.checklists), r"\end{document}"]
    text, references = "\n\n".join(body) + "\n", _bibtex(paper.references)
    letters = _declarations([text, references, *tables.values()])
    return {"paper.tex": f"{PREAMBLE}\n{letters}\n\n{text}", "references.bib": references, **tables}


def _paragraph(paper: Manuscript, text: str) -> str:
    pieces = []
    for kind, content in paper.resolved(text):
        if kind == CITE:
            pieces.append(rf"~\cite{{{','.join(content)}}}")
        elif kind == SEE:
            pieces.append(", ".join(_pointer(*number.split()) for number in content))
        else:
            pieces.append(
                rf"\forauthors{{{escaped(content)}}}" if kind == OPEN else escaped(content)
            )
    return "".join(pieces)


def _pointer(word: str, number: str) -> str:
    return rf"{word}~\ref{{{word.lower()}{number}}}"


def _row(cells: Iterable[object]) -> str:
    """A long name may break after a sign in it."""
    line = " & ".join(map(escaped, cells))
    return re.sub(r"\\[_{]|\\textbackslash\{\}", r"\g<0>\\allowbreak{}", line) + r" \\"


def _columns(widths: list[float]) -> str:
    return "".join(
        rf">{{\raggedright\arraybackslash}}p{{{w - GUTTER - 0.001:.3f}in}}" for w in widths
    )


def _floats(display: Display, label: str) -> str:
    widths, rows = column_widths(display.cells), [*map(_row, display.cells.to_numpy())]
    kind = "table" if sum(widths) < COLUMN_WIDTH + 0.01 else "table*"
    lines = [r"% Needs \usepackage{array,booktabs}."]
    page = (lines_of(display.cells, widths).cumsum() - 1) // MOST_LINES
    for start, own in pd.Series(rows).groupby(page):
        caption = rf"\caption{{{escaped(display.caption)}}}\label{{{label}}}"
        lines += [
            rf"\begin{{{kind}}}[!tp]\centering",
            r"\addtocounter{table}{-1}\caption{Continued.}" if start else caption,
            TABLE_TYPE,
            rf"\begin{{tabular}}{{{_columns(widths)}}}",
            *(r"\toprule", _row(display.cells.columns), r"\midrule"),
            *own,
            *(r"\bottomrule", r"\end{tabular}"),
            rf"\par\smallskip\parbox{{{sum(widths):.1f}in}}{{{escaped(display.note)}}}",
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def _long_table(display: Display) -> str:
    lines = [rf"\subsection{{{escaped(display.caption)}}}"] * bool(display.caption)
    lines += [
        rf"{{{TABLE_TYPE}\begin{{longtable}}{{{_columns(column_widths(display.cells))}}}",
        *(r"\toprule", _row(display.cells.columns), r"\midrule\endhead"),
        *map(_row, display.cells.to_numpy()),
        r"\bottomrule\end{longtable}}",
    ]
    return "\n".join(lines)


def _figure(caption: str, number: int) -> str:
    """At its own size, which is that of one column or of two."""
    return (
        f"\\begin{{figure}}[!htp]\\centering\n\\includegraphics{{figures/figure{number}.pdf}}\n"
        f"\\caption{{{escaped(caption)}}}\\label{{figure{number}}}\n\\end{{figure}}"
    )


def _bibtex(keys: Iterable[str]) -> str:
    entries = []
    for key in keys:
        work = REFERENCES[key]
        kind, source = ("article", "journal") if work.volume else ("inproceedings", "booktitle")
        kind, source = (kind, source) if work.year else ("misc", "howpublished")
        fields = {
            "author": "".join(c if c.isascii() else f"{{{_letter(c)}}}" for c in work.authors),
            "title": f"{{{work.title}}}",  # so that no style changes its capitals
            source: work.source,
            "year": work.year,
            "volume": work.volume,
            "pages": work.pages.replace("–", "--"),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@{kind}{{{key},\n{lines}}}\n")
    return "\n".join(entries)


def _declarations(texts: Iterable[str]) -> str:
    letters = sorted({letter for text in texts for letter in text if not letter.isascii()})
    lines = (rf"\DeclareUnicodeCharacter{{{ord(c):04X}}}{{{_letter(c)}}}" for c in letters)
    return "\n".join([r"\ifPDFTeX", *lines, r"\fi"])


def _letter(letter: str) -> str:
    """One that pdflatex's fonts lack is printed as its code, since it would stop the run."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if letter in SIGNS:
        return SIGNS[letter]
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return rf"\{ACCENTS[marks[0]]}{{{base}}}"
    return rf"\allowbreak[U+{ord(letter):04X}]"
