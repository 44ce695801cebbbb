"""The report on a study's units. Only its page of examples needs the corpus."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from experiments.reproduce.report import claims, pages, unit_table
from experiments.reproduce.report.exhibits import Exhibit, Section
from experiments.reproduce.report.results import Results
from experiments.reproduce.report.sections import (
    aes_tables,
    controls,
    deats_tables,
    examples,
    findings,
    importance,
    repetition,
    setup,
    training,
)
from experiments.reproduce.study import Study
from experiments.tables import Cell, Table, TableRow


def write(results: Results, out: Path, published: Path) -> Path:
    """Writes the report into `out`, and its Markdown into `published`. Gives its page's path."""
    content = sections(results)
    pages.write_exhibits(out, content)
    pages.write_markdown(published, content)
    pages.put(published / "results" / "variants.csv", unit_table.as_csv(results))
    return pages.write_html(out / "report.html", content)


def write_examples(results: Results, study: Study) -> None:
    """Writes what quotes articles, for the runs that are in the study's own folder."""
    content = [examples.section(results, study)]
    pages.write_exhibits(study.out, content)
    pages.write_html(study.out / "examples.html", content)


def sections(results: Results) -> list[Section]:
    found = claims.findings(results)
    body = [
        findings.section(results, found),
        deats_tables.section(results),
        repetition.section(results),
        controls.section(results),
        importance.section(results),
        training.section(results),
        aes_tables.section(results),
        findings.evidence(found),
    ]
    if not results.data["has_cnn"]:
        body = [each._replace(exhibits=list(map(_naming_corpora, each.exhibits))) for each in body]
    if results.data["synthetic"]:
        body = list(map(_marked_as_synthetic, body))
    return [*body, setup.section(results)]


def _naming_corpora(exhibit: Exhibit) -> Exhibit:
    """On another corpus, each quoted figure says which one it was measured on."""
    if not isinstance(exhibit, Table):
        return exhibit
    corpus = "DUC 2004" if exhibit.key == "table-II" else "CNN/Daily Mail"

    def named(row: Sequence[str | Cell]) -> TableRow:
        source = "CNN" if "AES" in f"{exhibit.title} {row[0]}" else corpus
        return [dataclasses.replace(x, corpus=source) if isinstance(x, Cell) else x for x in row]

    return dataclasses.replace(exhibit, rows=list(map(named, exhibit.rows)))


def _marked_as_synthetic(section: Section) -> Section:
    """Each table is also a file of its own, which is read without the findings."""
    note = "The training corpus, with its test split, is synthetic."
    marked = [dataclasses.replace(each, notes=[*each.notes, note]) for each in section.exhibits]
    return section._replace(exhibits=marked)
