"""OpenNMT-py's pointer-generator at hidden size 256, driven through its trainer and translator.

Its batches are made before the clock starts, where ours are read from disk as they are timed.
"""

import argparse
import functools
import io
import itertools
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from onmt import opts
from onmt.constants import CorpusTask
from onmt.inputters.dynamic_iterator import build_dynamic_dataset_iter
from onmt.inputters.inputter import build_vocab
from onmt.model_builder import build_model
from onmt.trainer import build_trainer
from onmt.translate import GNMTGlobalScorer, Translator
from onmt.utils.optimizers import Optimizer
from onmt.utils.parse import ArgumentParser

from benchmarks.workers import seconds

_MODEL = """
    --encoder_type brnn --rnn_type GRU --layers 1 --hidden_size 256 --word_vec_size 128 --bridge
    --share_vocab --share_embeddings --global_attention mlp --copy_attn --reuse_copy_attn
    --optim adagrad --learning_rate 0.15 --adagrad_accumulator_init 0.1 --max_grad_norm 5
    --dropout 0 --param_init 0.05 --num_workers 0 --seed 1
"""
_COVERAGE = "--coverage_attn --lambda_coverage 1"
_BATCH_SIZES = 2, 4, 8, 16, 32

Pair = tuple[list[str], list[str]]  # an article's tokens and its summary's


def train(
    words: list[str], batches: list[list[Pair]], coverage: bool, bfloat16: bool = False
) -> dict[str, Any]:
    """A step on each batch, after one on the first that is not timed.

    OpenNMT-py's own mixed precision is for CUDA alone, so `bfloat16` turns on PyTorch's.
    """
    size, ticks = len(batches[0]), []
    with tempfile.TemporaryDirectory() as folder:
        options, vocabs, model = _build(Path(folder), words, batches, coverage)
        stream = build_dynamic_dataset_iter(options, {}, vocabs, copy=True)
        tensors = list(itertools.islice(stream, len(batches)))
    if any(len(batch["srclen"]) != size for batch, _ in tensors):
        raise RuntimeError("OpenNMT-py split a batch, as it does if an article is there twice")

    def clocked() -> Iterator[Any]:
        yield tensors[0]
        for batch in tensors:
            ticks.append(time.perf_counter())
            yield batch
        ticks.append(time.perf_counter())

    trainer = build_trainer(options, -1, model, vocabs, Optimizer.from_opt(model, options))
    # A cached copy of the weights would outlive the update.
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16, cache_enabled=False):
        trainer.train(clocked(), train_steps=0)
    return {"seconds": [end - start for start, end in itertools.pairwise(ticks)]}


def search(words: list[str], articles: list[str], repeats: int, **settings: int) -> dict[str, Any]:
    """Passes over the articles at the batch size that did best in a trial."""
    with tempfile.TemporaryDirectory() as folder:
        trained_with, vocabs, model = _build(Path(folder), words, [[([], [])]], coverage=True)
    given = [f"--{name}={value}" for name, value in settings.items()]
    options = _parse(opts.translate_opts, "--model=-", "--src=-", "--max_length_ratio=0", *given)
    scorer = GNMTGlobalScorer.from_opt(options)
    translator = Translator.from_opt(
        model.eval(), vocabs, options, trained_with, scorer, io.StringIO(), report_score=False
    )

    def timed(articles: list[str], batch_size: int) -> float:
        options.batch_size = batch_size
        stream = build_dynamic_dataset_iter(
            options, {}, vocabs, copy=True, task=CorpusTask.INFER, src=articles
        )
        return seconds(functools.partial(translate, list(stream)))

    def translate(batches: list[Any]) -> None:
        _, summaries = translator._translate(batches)
        if {len(best.split(" ")) for (best,) in summaries} != {options.max_length}:
            raise RuntimeError("OpenNMT-py's summaries are not of the length that was asked for")

    timed(articles[:1], 1)
    sizes = sorted({min(size, len(articles)) for size in _BATCH_SIZES})
    longest = sorted(articles, key=len, reverse=True)  # so that no size wins by short articles
    best = min(sizes, key=lambda size: timed(longest[:size], size) / size)
    return {"seconds": [timed(articles, best) for _ in range(repeats)], "batch_size": best}


def _build(
    folder: Path, words: list[str], batches: list[list[Pair]], coverage: bool
) -> tuple[argparse.Namespace, Any, Any]:
    """The options, vocabularies and untrained model for training on these very batches."""
    pairs, size = list(itertools.chain.from_iterable(batches)), len(batches[0])
    lines = {
        "vocab": [f"{word}\t1" for word in words],
        "src": [" ".join(article) for article, _ in pairs],
        "tgt": [" ".join(summary) for _, summary in pairs],
    }
    for name, texts in lines.items():
        (folder / name).write_text("\n".join(texts) + "\n", "utf-8")
    data = {"train": {"path_src": str(folder / "src"), "path_tgt": str(folder / "tgt")}}
    options = _parse(
        opts.train_opts,
        *f"{_MODEL} {_COVERAGE if coverage else ''}".split(),
        *f"--batch_size {size} --bucket_size {size} --src_vocab_size {len(words) + 4}".split(),
        *("--data", json.dumps(data), "--src_vocab", str(folder / "vocab")),
    )
    ArgumentParser.validate_train_opts(options)
    ArgumentParser.update_model_opts(options)
    ArgumentParser.validate_model_opts(options)
    ArgumentParser.validate_prepare_opts(options)
    vocabs = build_vocab(options, {"src": [], "tgt": []})
    return options, vocabs, build_model(options, options, vocabs, None, -1)


def _parse(define: Any, *arguments: str) -> argparse.Namespace:
    parser = ArgumentParser()
    define(parser)
    return parser.parse_args(list(arguments))
