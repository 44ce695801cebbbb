"""The comparisons of training steps. Each gives rows of the table."""

import dataclasses
import itertools
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

import aes
import deats
from benchmarks import flops
from benchmarks.bench import SHORTLIST, Bench, Result, article_of, rate_of
from benchmarks.table import Figure, Measurement, versus
from data_pipeline import corpus
from data_pipeline.sampling import BatchOrder

Batches = list[list[int]]  # rows' numbers

_DEATS, _AES = deats.PRESETS["paper"], aes.PRESETS["paper"]
_STUDY: dict[str, Any] = {"tied_embeddings": True, "dropout": 0.1}  # what the study adds to `cpu`
_ONE_THREAD = {"TF_NUM_INTRAOP_THREADS": "1", "TF_NUM_INTEROP_THREADS": "1", "OMP_NUM_THREADS": "1"}


def with_coverage(bench: Bench) -> Iterator[Measurement]:
    *batches, longest = _short_to_long(bench, _DEATS)
    theirs = _opennmt(bench, batches, coverage=True)
    result = _deats(bench, [*batches, longest], batches)
    ours = rate_of(len(longest), result)
    yield versus("`paper` training, coverage on", ours, "OpenNMT-py", theirs, minimum=2.8)
    operations = _operations(bench, batches)
    limit = bench.matrix_rate()
    yield _share_of(limit, "the same, in arithmetic", operations, result, 0.7)
    yield _peak(result, "with the longest batch")
    yield _input_share(result)
    torch = bench.matrix_rate("torch")
    yield versus("the matrix rate of PyTorch, which OpenNMT-py runs on", torch, "NumPy", limit)
    if not result["has_bfloat16"]:
        yield Measurement("the same in `mixed_bfloat16`", "not run: this CPU has no unit for it")
        return
    theirs = _opennmt(bench, batches, coverage=True, bfloat16=True)
    result = _deats(bench, [*batches, longest], batches, precision="mixed_bfloat16")
    mixed = rate_of(len(longest), result)
    yield versus("the same in `mixed_bfloat16`", mixed, "OpenNMT-py under autocast", theirs)
    yield _peak(result, "with the longest batch")
    mixed, plain = _in_turn(bench, batches, {"precision": "mixed_bfloat16"})
    yield versus("the same, in turn with float32", mixed, "our float32", plain, minimum=1.35)


def without_coverage(bench: Bench) -> Iterator[Measurement]:
    *batches, _ = _short_to_long(bench, _DEATS)
    theirs = _opennmt(bench, batches, coverage=False)
    ours = rate_of(len(batches[0]), _deats(bench, batches, batches, phase="main"))
    yield versus("`paper` training, coverage off", ours, "OpenNMT-py", theirs)


def shortlisted(bench: Bench) -> Iterator[Measurement]:
    *batches, longest = _short_to_long(bench, _DEATS)
    ours, exact = _in_turn(bench, batches, SHORTLIST)
    yield versus("`paper` training with a shortlist", ours, "our exact step", exact, minimum=2)
    own, whole = (_deats(bench, [longest], [longest], **x)["peak"] for x in (SHORTLIST, {}))
    beside = f"our exact step: {whole:.2f} GB"
    yield Measurement("the same, peak memory", "", beside, own, "{:.2f} GB", maximum=whole)


def output_layer(bench: Bench) -> Iterator[Measurement]:
    """Four fifths of a step's arithmetic, with summaries of 55 tokens."""
    shape = {"size": 3 * _DEATS.hidden_size, "words": bench.count(_DEATS.vocabulary_size)}
    rates = bench.ours("matrices.output_layer", rows=55 * bench.count(_DEATS.batch_size), **shape)
    ours, theirs = (Figure(rates[name], "GFLOP/s") for name in ("TensorFlow", "NumPy"))
    yield versus("TensorFlow's products at the output layer's shape", ours, "NumPy", theirs)


def shuffled(bench: Bench) -> Iterator[Measurement]:
    """The first batches that `deats train` would draw, timed on a second pass."""
    rows = bench.corpus.split("train").usable()
    settings = _DEATS.replace(batch_size=bench.count(_DEATS.batch_size))
    order = BatchOrder(rows, rows.summary_lengths, settings).starting_at(0)
    batches = [rows.numbers[each].tolist() for each in itertools.islice(order, bench.count(12))]
    result = _deats(bench, batches, batches, phase="main")
    work = f"`paper` training on a run's first {len(batches)} batches"
    yield _share_of(bench.matrix_rate(), work, _operations(bench, batches), result, 0.7)
    yield _peak(result, "")


def at_the_studys_size(bench: Bench) -> Iterator[Measurement]:
    *batches, _ = _short_to_long(bench, deats.PRESETS["cpu"])
    alone = dataclasses.replace(bench, variables=_ONE_THREAD)
    result = _deats(alone, batches, batches, preset="cpu", phase="main", **_STUDY)
    yield Measurement("training at the study's size, one thread", rate_of(len(batches[0]), result))


def compiled_step(bench: Bench) -> Iterator[Measurement]:
    result = bench.ours(
        "compiling.largest_step",
        words=bench.words(_DEATS.vocabulary_size),
        batch_size=bench.count(_DEATS.batch_size),
        dump=str(bench.scratch / "xla"),
    )
    # Beside the step stand Adagrad's accumulators and the clipped gradients.
    step, beside = result["bytes"] / 1e9, 2 * result["weights"] / 1e9
    work, ours = "largest `paper` step compiled whole, memory", f"{step:.2f} GB by XLA's analysis"
    yield Measurement(
        work, ours, f"the update: {beside:.2f} GB", step + beside, "{:.2f} GB", maximum=8
    )
    yield Measurement(
        "the same, transfers to the host", "", "", result["transfers"], "{}", maximum=0
    )


def extractive(bench: Bench) -> Iterator[Measurement]:
    size = bench.count(_AES.batch_size)
    *batches, _ = bench.batches(size, lambda row: len(row.article.sentence_ends))
    result = bench.ours(
        "training.batches",
        corpus=str(bench.corpus.folder.resolve()),
        kind="bi-aes",
        preset="paper",
        words=bench.words(_AES.vocabulary_size),
        phase="main",
        warm_up=batches,
        timed=batches,
    )
    documents = [[_sentence_lengths(bench.corpus.row(each)) for each in batch] for batch in batches]
    operations = [sum(flops.of_bi_aes(_AES, each) for each in batch) for batch in documents]
    yield Measurement("Bi-AES `paper` training", rate_of(size, result))
    limit = bench.matrix_rate()
    yield _share_of(limit, "the same, in arithmetic", operations, result)
    # Words that repeat are convolved once, so the convolutions' count flatters the rate.
    rest = [
        total - sum(flops.of_convolutions(_AES, each) for each in batch)
        for total, batch in zip(operations, documents, strict=True)
    ]
    yield _share_of(limit, "the same, with no credit for convolutions", rest, result, 0.65)


def steady_steps(bench: Bench) -> Iterator[Measurement]:
    count, tiny = max(40, bench.count(1000)), deats.PRESETS["tiny"]
    result = bench.ours(
        "training.run",
        corpus=str(bench.corpus.folder.resolve()),
        words=bench.words(tiny.vocabulary_size),
        steps=count,
    )
    shapes = result["shapes"]
    early, late, drift = drift_of(result["seconds"], shapes)
    work = f"`tiny` step time over {count:,} steps"
    yield Measurement(
        work, f"last fifth: {late:.0f} ms", f"first fifth: {early:.0f} ms", drift, "{:.2f}×"
    )
    traces = f"{len(result['traced_at'])}, for {len(set(shapes))} shapes"
    again = sum(shapes[step] in shapes[:step] for step in result["traced_at"])
    yield Measurement(
        "the same, traces of the loss", traces, "", again, "{} for a shape seen before", maximum=0
    )
    yield _input_share(result)


def drift_of(seconds: Sequence[float], shapes: Sequence[str]) -> tuple[float, float, float]:
    """The median milliseconds of the first and the last fifth of the steps, and their ratio.

    A shape's first step compiles, and is left out. For the ratio each step is divided by the
    median of its shape, so that the luck of the batches does not count.
    """
    steps = [(shape, seconds[i]) for i, shape in enumerate(shapes) if shape in shapes[:i]]
    usual = {shape: statistics.median(t for s, t in steps if s == shape) for shape in dict(steps)}
    ends = steps[: len(steps) // 5], steps[-(len(steps) // 5) :]
    early, late = (1000 * statistics.median(time for _, time in end) for end in ends)
    before, after = (statistics.median(time / usual[shape] for shape, time in end) for end in ends)
    return early, late, after / before


def _short_to_long(bench: Bench, settings: deats.Settings) -> Batches:
    return bench.batches(bench.count(settings.batch_size), lambda row: len(_summary(row)))


def _deats(
    bench: Bench,
    warm_up: Batches,
    timed: Batches,
    function: str = "batches",
    preset: str = "paper",
    phase: str = "coverage",
    **changes: Any,
) -> Result:
    return bench.ours(
        f"training.{function}",
        corpus=str(bench.corpus.folder.resolve()),
        kind="deats",
        preset=preset,
        words=bench.words(deats.PRESETS[preset].vocabulary_size),
        phase=phase,
        warm_up=warm_up,
        timed=timed,
        **changes,
    )


def _in_turn(bench: Bench, batches: Batches, changes: dict[str, Any]) -> list[Figure]:
    """The rates with these `changes` to the settings, and without."""
    turns = _deats(bench, batches, bench.repeats * batches, "in_turn", variants=[changes, {}])
    return [rate_of(len(batches[0]), {"seconds": x, "peak": None}) for x in turns["seconds"]]


def _opennmt(bench: Bench, batches: Batches, **switches: bool) -> Figure:
    words, pairs = bench.words(_DEATS.vocabulary_size), [_pairs(bench, each) for each in batches]
    result = bench.theirs("opennmt.train", words=words, batches=pairs, **switches)
    return rate_of(len(batches[0]), result)


def _pairs(bench: Bench, batch: list[int]) -> list[tuple[list[str], list[str]]]:
    return [(article_of(row), _summary(row)) for row in map(bench.corpus.row, batch)]


def _operations(bench: Bench, batches: Batches) -> list[int]:
    return [
        sum(flops.of_deats(_DEATS, len(article), len(summary) + 1) for article, summary in pairs)
        for pairs in (_pairs(bench, each) for each in batches)
    ]


def _peak(result: Result, note: str) -> Measurement:
    return Measurement("the same, peak memory", note, "", result["peak"], "{:.2f} GB", maximum=4)


def _share_of(
    limit: Figure, work: str, operations: list[int], result: Result, minimum: float | None = None
) -> Measurement:
    pairs = zip(operations, result["seconds"], strict=True)
    ours = Figure([count / seconds / 1e9 for count, seconds in pairs], "GFLOP/s")
    return Measurement(work, ours, f"NumPy: {limit}", ours.median / limit.median, "{:.0%}", minimum)


def _input_share(result: Result) -> Measurement:
    waits = Figure([1000 * each for each in result["waits"]], "ms a step")
    share = sum(result["waits"]) / sum(result["seconds"])
    return Measurement("the same, waiting for input", waits, "", share, "{:.2%}", maximum=0.02)


def _summary(row: corpus.Row) -> list[str]:
    """Its tokens, with room for the one that ends it."""
    tokens = [token for sentence in row.reference_tokens[0] for token in sentence]
    return tokens[: _DEATS.target_length - 1]


def _sentence_lengths(row: corpus.Row) -> list[int]:
    sentences = row.article.sentences[: _AES.document_length]
    return [min(len(sentence), _AES.sentence_length) for sentence in sentences]
