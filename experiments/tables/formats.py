"""A table as Markdown, CSV or LaTeX. In each, whatever a cell holds stays text."""

import csv
import io
import re
from collections.abc import Sequence

from experiments.scoring.estimates import Interval
from experiments.tables import Cell, Table

_LATEX = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {each: f"{{{each}}}" for each in "[]*"}  # any of these would be an argument of \\
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"α": r"$\alpha$", "λ": r"$\lambda$", "×": r"$\times$", "±": r"$\pm$"}
    | {"▲": r"$\blacktriangle$", "▼": r"$\blacktriangledown$"}
    | {"△": r"$\vartriangle$", "▽": r"$\triangledown$"}
)
_CSV_SUFFIXES = ("", " low", " high", " deviation", " quoted", " quoted for", " remark")
_WIDEST_UNWRAPPED = 45  # characters in a LaTeX column


def is_numeric(table: Table) -> list[bool]:
    """Whether each column holds `Cell`s."""
    columns = range(len(table.header))
    return [any(isinstance(row[column], Cell) for row in table.rows) for column in columns]


def markdown_text(text: str | Cell) -> str:
    if isinstance(text, Cell):
        return str(text)
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))


def markdown(table: Table) -> str:
    lines = [f"### {markdown_text(table.title)}"]
    if table.rows:
        rule = ["--:" if numeric else "---" for numeric in is_numeric(table)]
        rows = [table.header, rule, *table.rows]
        lines += ["", *(f"| {' | '.join(map(markdown_text, row))} |" for row in rows)]
    for note in table.notes:
        lines += ["", markdown_text(note)]
    return "\n".join(lines) + "\n"


def comma_separated(table: Table) -> str:
    """A column of `Cell`s becomes several: ours, its spread, the paper's and any remark."""
    columns: list[Sequence[str]] = []
    for index, name in enumerate(table.header):
        cells = [row[index] for row in table.rows]
        parts = zip(*map(_fields, cells), strict=True) if cells else [()]
        for suffix, part in zip(_CSV_SUFFIXES, parts, strict=False):
            if not suffix or any(part):
                columns.append([name + suffix, *part])
    file = io.StringIO()
    csv.writer(file).writerows(zip(*columns, strict=True))
    return file.getvalue()


def _fields(cell: str | Cell) -> list[str]:
    if isinstance(cell, str):
        # A spreadsheet would run such a cell as a formula.
        return ["'" + cell if cell.lstrip().startswith(tuple("=+-@")) else cell]
    ours = cell.value[:3] if isinstance(cell.value, Interval) else (cell.value, None, None)
    figures = (*ours, cell.deviation, cell.quoted)
    numbers = ("" if x is None else f"{round(float(x), 4):.10g}" for x in figures)
    return [*numbers, cell.corpus if cell.theirs else "", cell.text]


def latex(table: Table) -> str:
    def text(content: str) -> str:
        return " ".join(content.split()).translate(_LATEX).replace("--", "-{}-")

    def cell(content: str | Cell) -> str:
        if isinstance(content, str):
            return text(content)
        first, *rest = map(text, (content.ours, content.interval, content.theirs))
        parts = filter(None, [first, *(rf"\scriptsize {part}" for part in rest if part)])
        return r"\shortstack[r]{" + r"\\".join(parts) + "}"

    def line(row: Sequence[str | Cell]) -> str:
        return " & ".join(map(cell, row)) + r" \\"

    def alignment(column: int, numeric: bool) -> str:
        widest = max(len(str(row[column])) for row in [table.header, *table.rows])
        return "r" if numeric else r"p{0.45\linewidth}" if widest > _WIDEST_UNWRAPPED else "l"

    columns = "".join(alignment(*each) for each in enumerate(is_numeric(table)))
    lines = [r"% Needs \usepackage{amssymb,booktabs}.", r"\begin{table}", r"\centering\small"]
    lines += [rf"\caption{{{text(table.title)}}}", rf"\begin{{tabular}}{{{columns}}}"]
    lines += [r"\toprule", line(table.header), r"\midrule", *map(line, table.rows), r"\bottomrule"]
    lines += [r"\end{tabular}", *(rf"\par\smallskip {text(note)}" for note in table.notes)]
    return "\n".join([*lines, r"\end{table}", ""])


BY_SUFFIX = {".md": markdown, ".csv": comma_separated, ".tex": latex}
