"""usage: deats summarize [--model=MODEL] [--flag=value ...] FILE|FOLDER|- ...

Summarizes each document. A folder is read recursively, in sorted order, a corpus file gives a
summary for each row, and - is standard input. A file that cannot be read is named, the rest are
summarized, and the exit status is 1.
"""

import itertools
import warnings
from collections.abc import Sequence
from typing import Any, TextIO

from absl import flags

from data_pipeline.documents import Document, Summary
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers import read_documents
from data_pipeline.text import tokenize
from experiments import cli, models
from experiments.commands.flags import data_flags, setting_flags
from experiments.evaluation import summary_output
from experiments.evaluation.summaries import as_lines

_GROUP = 256  # documents summarized and written at a time
_ADVICE = "; --select=aes picks them from the whole text"


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", "deats", "deats, aes, lead, a run folder or a .keras file.", **own)
    flags.DEFINE_string("select", None, models.SELECT_HELP, **own)
    flags.DEFINE_enum("format", "text", ["text", "jsonl"], "How to write the summaries.", **own)
    flags.DEFINE_string("out", None, "The file to write, in UTF-8; else standard output.", **own)
    data_flags.define_options(values, "article_column", "encoding")
    setting_flags.define(values, models.OPTIONS)


def run(values: flags.FlagValues, *paths: str) -> int:
    if not paths:
        raise UserError("nothing to summarize: expected files, folders, or - for standard input")
    for name in (values.model, values.select):
        summary_output.check_destination(values.out, name, paths)
    failures = []

    def fail(error: UserError) -> None:
        failures.append(error)
        cli.tell(f"error: {error}")

    documents = read_documents(paths, data_flags.options(values), fail)
    group = list(itertools.islice(documents, _GROUP))
    if group:
        model, options = models.load(values.model), setting_flags.given(values, models.OPTIONS)
        options |= models.selection(values.select, model)
        advice = _ADVICE if models.is_abstractive(model) else ""
        model.summarize([], **options)  # a wrong option is refused before --out is made
        several = len(group) > 1
        with summary_output.opened(values.out, growing=True) as file:
            while group:
                for document, summary in zip(group, _summaries(model, group, options), strict=True):
                    if not summary.tokens_in_source:
                        _warn(f"{document.id} is empty, and so is its summary")
                    elif summary.tokens_read < summary.tokens_in_source and not values.select:
                        read = f"{summary.tokens_read:,} of its {summary.tokens_in_source:,} tokens"
                        _warn(f"{document.id}: the model read only {read}{advice}")
                    print(_written(document, summary, values.format, several, file), file=file)
                file.flush()
                group = list(itertools.islice(documents, _GROUP))
    return int(bool(failures))


def _summaries(
    model: models.Summarizer, group: Sequence[Document], options: dict[str, Any]
) -> Sequence[Summary]:
    texts = (tokenize(each.article, sentence_per_line=each.labels is not None) for each in group)
    return model.summarize(texts, **options)


def _written(document: Document, summary: Summary, format: str, named: bool, file: TextIO) -> str:
    if format == "jsonl":
        sections = [
            {"heading": heading, "summary": as_lines(own)} for heading, own in summary.sections
        ]
        more = {"sections": sections} if sections else {}
        return summary_output.json_line(document.id, summary.sentences, file, **more)
    text = "\n\n".join(
        f"# {heading}\n" * bool(heading) + " ".join(" ".join(sentences).split())
        for heading, sentences in summary.sections or [("", summary.sentences)]
    )
    return f"==> {document.id} <==\n{text}\n" if named else text


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)
