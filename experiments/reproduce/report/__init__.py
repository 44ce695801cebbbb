"""The report on whatever a study has finished. It depends on the stored records alone."""

import dataclasses
from pathlib import Path

from experiments.reproduce.report import (
    aes_tables,
    deats_tables,
    examples,
    head,
    importance,
    pages,
    verdicts,
)
from experiments.reproduce.report.exhibits import Section
from experiments.reproduce.report.results import Results
from experiments.reproduce.study import Study


def write(study: Study) -> Path:
    """Writes the report into the study's folder, and gives the path of its page."""
    return pages.write(study.out, sections(study))


def sections(study: Study) -> list[Section]:
    results = Results(study)
    claims, evidence = verdicts.sections(results)
    body = [
        deats_tables.section(results),
        examples.section(results),
        importance.section(results),
        aes_tables.section(results),
    ]
    if study.corpus.is_synthetic:
        claims, evidence, *body = map(_marked_as_synthetic, [claims, evidence, *body])
    # The head is made last, as it lists what the others flagged.
    return [head.scope(results), claims, head.setup(results), evidence, *body]


def _marked_as_synthetic(section: Section) -> Section:
    """Each table is also a file of its own, which is read without the head."""
    note = "The training corpus, with its test split, is synthetic."
    marked = [dataclasses.replace(each, notes=[*each.notes, note]) for each in section.exhibits]
    return section._replace(exhibits=marked)
