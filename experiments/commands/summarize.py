"""usage: deats summarize [--model=MODEL] [--flag=value ...] FILE|FOLDER|- ...

Summarizes each document. A folder is read recursively, in sorted order, a corpus file gives a
summary for each row, and - is standard input. JSON Lines on it are answered as they arrive. A file
or a row that cannot be read is named, the rest are summarized, and the exit status is 1.
"""

import contextlib
import functools
import warnings
from collections.abc import Sequence
from typing import Any, TextIO

from absl import flags

from data_pipeline.documents import Document, Summary
from data_pipeline.errors import InputWarning, UserError, printable
from data_pipeline.readers import read_documents
from data_pipeline.readers.inputs import RowError
from data_pipeline.text import tokenize
from experiments import cli, models
from experiments.commands.flags import data_flags, model_flags
from experiments.evaluation import summary_output
from experiments.evaluation.summaries import as_lines

_GROUP = 256  # documents summarized and written at a time
_ADVICE = "; --content_selection picks them from the whole text"


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", "deats", "deats, aes, lead, a run folder or a .keras file.", **own)
    flags.DEFINE_enum("format", "text", ["text", "jsonl"], "How to write the summaries.", **own)
    flags.DEFINE_string("out", None, "The file to write, in UTF-8; else standard output.", **own)
    flags.DEFINE_boolean("sources", False, "In JSON Lines, give each sentence's sources.", **own)
    data_flags.define_options(values, "article_column", "encoding")
    model_flags.define_decoding(values)


def run(values: flags.FlagValues, *paths: str) -> int:
    if not paths:
        raise UserError("nothing to summarize: expected files, folders, or - for standard input")
    for name in ("sources", "n_best"):
        if values[name].value and values.format != "jsonl":
            raise UserError(f"--{name} needs --format=jsonl")
    summary_output.check_destination(values.out, [values.model, values.select], paths)
    with contextlib.ExitStack() as stack:
        job = _Job(values, stack)
        options = data_flags.options_for(values, paths)
        for document in read_documents(paths, options, job.fail, job.answer):
            job.add(document)
        job.answer()
    return int(job.failed)


class _Job:
    """Gathers documents, and writes their summaries in order. The first loads the model."""

    def __init__(self, values: flags.FlagValues, stack: contextlib.ExitStack) -> None:
        self._values, self._stack = values, stack
        self._waiting: list[Document | RowError] = []
        self._answered = 0
        self.failed = self._answering = False

    def add(self, item: Document | RowError) -> None:
        self._waiting.append(item)
        if len(self._waiting) >= _GROUP:
            self.answer()

    def fail(self, error: UserError) -> None:
        if self._answering:  # the reader passes on what `answer` raised, which is no file's fault
            raise error
        self.failed = True
        cli.tell(f"error: {error}")
        if isinstance(error, RowError) and self._values.format == "jsonl":
            self.add(error)

    def answer(self) -> None:
        """Writes a row or a summary for all that wait."""
        group, self._waiting = self._waiting, []
        if not group:
            return
        self._answering = True
        (model, options), file = self._model, self._file
        named = bool(self._answered) or len(group) > 1
        summaries = iter(_summaries(model, [x for x in group if isinstance(x, Document)], options))
        for item in group:
            if isinstance(item, RowError):
                line = summary_output.json_line(item.id, [], error=cli.with_flags(str(item)))
            else:
                self._warn_if_lacking(item, summary := next(summaries))
                line = _written(item, summary, self._values, named)
            print(printable(line), file=file)
        file.flush()
        self._answered, self._answering = self._answered + len(group), False

    @functools.cached_property
    def _model(self) -> tuple[Any, dict[str, Any]]:
        model = models.load(self._values.model)
        options = models.keywords(model, model_flags.decoding(self._values))
        model.summarize([], **options)  # a wrong option is refused before --out is made
        return model, options

    @functools.cached_property
    def _file(self) -> TextIO:
        return self._stack.enter_context(summary_output.opened(self._values.out, growing=True))

    def _warn_if_lacking(self, document: Document, summary: Summary) -> None:
        if not summary.tokens_in_source:
            _warn(f"{document.id} is empty, and so is its summary")
        elif not summary.sentences:
            _warn(f"{document.id}: the model wrote no words, so the summary is empty")
        elif summary.tokens_read < summary.tokens_in_source and not self._values.select:
            read = f"{summary.tokens_read:,} of its {summary.tokens_in_source:,} tokens"
            advice = _ADVICE if models.is_abstractive(self._model[0]) else ""
            _warn(f"{document.id}: the model read only {read}{advice}")


def _summaries(
    model: models.Summarizer, group: Sequence[Document], options: dict[str, Any]
) -> Sequence[Summary]:
    texts = (tokenize(each.article, sentence_per_line=each.labels is not None) for each in group)
    return model.summarize(texts, **options)


def _written(document: Document, summary: Summary, values: flags.FlagValues, named: bool) -> str:
    if values.format == "jsonl":
        sections = [
            {"heading": heading, "summary": as_lines(own)} for heading, own in summary.sections
        ]
        more: dict[str, object] = {"sections": sections} if sections else {}
        more |= {"tokens_read": summary.tokens_read, "tokens_in_source": summary.tokens_in_source}
        if values.sources:
            more["sources"] = [[each._asdict() for each in own] for own in summary.sources]
        if values.n_best:
            more["alternatives"] = [
                {"text": x.text, "score": x.score} for x in summary.alternatives
            ]
        return summary_output.json_line(document.id, summary.sentences, **more)
    text = "\n\n".join(
        f"# {heading}\n" * bool(heading) + " ".join(" ".join(sentences).split())
        for heading, sentences in summary.sections or [("", summary.sentences)]
    )
    return f"==> {document.id} <==\n{text}\n" if named else text


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)
