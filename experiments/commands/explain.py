"""usage: deats explain [--model=MODEL] [--flag=value ...] --out=PAGE.html FILE|-

Summarizes one document, and writes a page that shows how. For DEATS it has each word's attention,
whether it was copied, and each stage's importance weights. For AES it has each sentence's
probability and the attention between sentences. The page is one file, and needs no network.
"""

import itertools
import warnings
from typing import Any

from absl import flags

from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers import ReadOptions, read_documents
from data_pipeline.readers.folders import stop
from data_pipeline.text import tokenize
from experiments import models
from experiments.commands.flags import data_flags, model_flags
from experiments.evaluation import summary_output


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", "deats", "deats, aes, a run folder or a .keras file.", **own)
    flags.DEFINE_string("out", None, "The page to write.", **own)
    data_flags.define_options(values, "article_column", "encoding")
    model_flags.define_decoding(values)


def run(values: flags.FlagValues, *paths: str) -> None:
    if len(paths) != 1:
        found = ", ".join(map(repr, paths)) or "none"
        raise UserError(f"expected one file, or - for standard input, but found {found}")
    if not values.out:
        raise UserError("--out is missing: expected the page to write, as in --out=page.html")
    summary_output.check_destination(values.out, [values.model, values.select], paths)
    document = _document(paths[0], data_flags.options_for(values, paths))
    text = tokenize(document.article, sentence_per_line=document.labels is not None)
    if not text.tokens:
        warnings.warn(f"{document.id} is empty, and so is its summary", InputWarning, stacklevel=1)

    model = models.load(values.model)
    options = models.keywords(model, model_flags.decoding(values))
    page = models.page_writer(model)(model, text, document.id, **options)
    with summary_output.opened(values.out) as file:
        file.write(page)


def _document(path: str, options: ReadOptions) -> Document:
    documents = list(itertools.islice(read_documents([path], options, stop), 2))
    if len(documents) != 1:
        raise UserError(f"{path} has {'several' if documents else 'no'} documents: expected one")
    return documents[0]
