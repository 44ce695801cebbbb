"""Fills in the templates, and writes the report's files. The same units give the same bytes."""

import base64
import dataclasses
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

from data_pipeline.errors import UserError
from data_pipeline.files import replacing
from experiments.reproduce import variants
from experiments.reproduce.report import (
    aes_tables,
    claims,
    deats_tables,
    figures,
    study_tables,
    unit_table,
    verdicts,
)
from experiments.reproduce.report.cells import Rows
from experiments.reproduce.report.results import QUOTED, Missing, Recipes, flag
from experiments.scoring.estimates import intervals
from experiments.tables import Cell, Table, formats

_MARK = "`deats reproduce` wrote this page."
_PAGES = {"results.md": "results.md", "details.md": "results/details.md"}  # by their templates


def check(folder: Path) -> None:
    """Refuses a folder in which the pages would replace something that is not an earlier report."""
    page, others = folder / "results.md", folder / "results"
    if page.is_file() and _MARK.encode() in page.read_bytes():
        return
    replaced = page, *others.glob("details.md"), *others.glob("variants.csv"), *others.glob("*.png")
    for path in filter(Path.exists, replaced):
        raise UserError(f"{path} is not from `deats reproduce`: move it, or name other --pages")


def write(recipes: Recipes, out: Path, published: Path) -> Path:
    """Writes the report into `out`, and its Markdown into `published`. Gives its page's path."""
    report = Report(recipes)
    texts = [report.render(template) for template in _PAGES]
    for name, text in zip(_PAGES.values(), texts, strict=True):
        _put(published / name, text.replace("](results/", "](") if "/" in name else text)
    _put(published / "results" / "variants.csv", unit_table.as_csv(recipes))
    for table in report.tables:
        for suffix, written in formats.BY_SUFFIX.items():
            _put(out / "tables" / f"{table.key}{suffix}", written(table))

    body = "\n".join(texts)
    for key, plot in report.plots.items():
        image = figures.rendered(plot, "png") if plot else None
        _put(out / "figures" / f"{key}.png", image)
        _put(out / "figures" / f"{key}.pdf", figures.rendered(plot, "pdf") if plot else None)
        # Another Matplotlib draws other pixels, so a plot is kept until what it shows changes.
        path = published / "results" / f"{key}.png"
        if not (plot and path.exists() and figures.digest(plot).encode() in path.read_bytes()):
            _put(path, image)
        inline = f"data:image/png;base64,{base64.b64encode(image or b'').decode()}"
        body = body.replace(f"](results/{key}.png)", f"]({inline})")
    body = re.sub(f"(?m)^{re.escape(_MARK)}.*", "", body)  # its links lead to other files
    html = report.render("report.html", body=MarkdownIt("js-default").render(body))
    return _put(out / "report.html", html)


class Report:
    """Gives the templates their numbers, and keeps the tables and plots that they show."""

    def __init__(self, recipes: Recipes) -> None:
        self.data, self.tables = recipes[0].data, list[Table]()
        self.plots: dict[str, Figure | None] = {}
        self.environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        found = {n: claims.findings(claim, recipes) for n, claim in enumerate(claims.CLAIMS, 1)}
        self.environment.globals |= {
            **{"recipes": recipes, "main": recipes[0], "data": self.data, "found": found},
            **{"quoted": QUOTED, "mark": _MARK, "variants": variants, "flag": flag},
            **{"deats": deats_tables, "aes": aes_tables, "study": study_tables},
            **{"claims": claims, "verdicts": verdicts, "figures": figures, "intervals": intervals},
            **{"table": self.table, "figure": self.figure, "if_measured": _if_measured},
        }
        self.environment.filters |= {
            "signed": lambda interval, style="+z.2f": str(Cell(interval, style=style)),
            "number": format,
        }

    def render(self, template: str, **values: Any) -> str:
        text = self.environment.get_template(template).render(values)
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    def table(
        self, key: str, title: str, make: Callable[..., Rows], *given: Any, caller: Callable
    ) -> str:
        """The table of `make(*given)`. The body of the template's call is its notes."""
        try:
            header, *rows = make(*given)
            notes = [note for note in re.split(r"\n\s*\n", caller()) if note.strip()]
        except Missing as missing:
            header, rows, notes = [], [], [missing.sentence]
        if self.data["synthetic"]:  # each table is also a file, which is read on its own
            notes.append("The training corpus, with its test split, is synthetic.")
        if not self.data["has_cnn"]:
            rows = [[_with_corpus(x, f"{title} {row[0]}") for x in row] for row in rows]
        self.tables.append(Table(key, title, list(map(str, header)), rows, notes))
        return formats.markdown(self.tables[-1]) + "\n"

    def figure(
        self, key: str, title: str, draw: Callable[..., Figure], *given: Any, caller: Callable
    ) -> str:
        try:
            self.plots[key] = draw(*given)
            return f"### {title}\n\n![{title}](results/{key}.png)\n\n{caller()}\n"
        except Missing as missing:
            self.plots[key] = None
            return f"### {title}\n\n{formats.markdown_text(missing.sentence)}\n\n"


def _if_measured(caller: Callable[[], str]) -> str:
    """The body of a template's call, unless it needs a result that is missing."""
    try:
        return caller()
    except Missing:
        return ""


def _with_corpus(content: str | Cell, context: str) -> str | Cell:
    """On another corpus, a quoted figure says which one it was measured on."""
    corpus = "DUC 2004" if "DUC" in context else "CNN" if "AES" in context else "CNN/Daily Mail"
    return dataclasses.replace(content, corpus=corpus) if isinstance(content, Cell) else content


def _put(path: Path, content: str | bytes | None) -> Path:
    """Makes `path` hold `content`. None removes what an earlier report left there."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if data is None:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(data)
    return path
