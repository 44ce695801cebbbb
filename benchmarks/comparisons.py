"""Each comparison runs its systems in turn, and gives rows of the table."""

import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import aes
import deats
from benchmarks import flops, processes
from benchmarks.bench import Bench, Result
from benchmarks.table import Figure, Measurement, versus
from data_pipeline import corpus
from experiments.evaluation import summaries as evaluation
from experiments.scoring import pyrouge_bridge

_DEATS, _AES = deats.PRESETS["paper"], aes.PRESETS["paper"]
_COMMAND = sys.executable, "-m", "experiments"
_SEARCH = {"beam_size": _DEATS.beam_size, "min_length": 60, "max_length": 60}


def training_with_coverage(bench: Bench) -> Iterator[Measurement]:
    work, size = "`paper` training, coverage on", bench.count(_DEATS.batch_size)
    result, operations, theirs = _train_deats_and_opennmt(bench, size, coverage=True)
    yield versus(work, _rate(size, result), "OpenNMT-py", theirs, minimum=2.2)
    yield _share_of(
        bench.matrix_rate(), "the same, in arithmetic", operations, result, minimum=0.55
    )
    yield Measurement(
        "the same, peak memory",
        "with the longest batch",
        "",
        result["peak"],
        "{:.2f} GB",
        maximum=4,
    )
    yield _input_share(result)


def training_without_coverage(bench: Bench) -> Iterator[Measurement]:
    work, size = "`paper` training, coverage off", bench.count(_DEATS.batch_size)
    result, _, theirs = _train_deats_and_opennmt(bench, size, coverage=False)
    yield versus(work, _rate(size, result), "OpenNMT-py", theirs)


def _train_deats_and_opennmt(
    bench: Bench, size: int, coverage: bool
) -> tuple[Result, list[int], Figure]:
    """Our result, the operations of each step, and the peer's rate on the same batches."""
    *batches, longest = bench.batches(size, lambda row: len(_summary(row)))
    pairs = [
        [(_article(row), _summary(row)) for row in map(bench.corpus.row, batch)]
        for batch in batches
    ]
    words = bench.words(_DEATS.vocabulary_size)
    theirs = bench.theirs("opennmt.train", words=words, batches=pairs, coverage=coverage)
    result = bench.ours(
        "training.batches",
        corpus=str(bench.corpus.folder.resolve()),
        kind="deats",
        words=words,
        phase="coverage" if coverage else "main",
        warm_up=[*batches, longest] if coverage else batches,
        timed=batches,
    )
    operations = [
        sum(flops.of_deats(_DEATS, len(article), len(summary) + 1) for article, summary in batch)
        for batch in pairs
    ]
    return result, operations, _rate(size, theirs)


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


def beam_search(bench: Bench) -> Iterator[Measurement]:
    articles = [" ".join(_article(row)) for row in bench.sample("test", bench.count(32))]
    job = {"words": bench.words(_DEATS.vocabulary_size), "repeats": bench.repeats, **_SEARCH}
    ours = bench.ours("summarizing.search", articles=articles, **job)
    theirs = bench.theirs("opennmt.search", articles=articles, **job)
    work = f"`paper` beam search, {len(articles)} summaries of {_SEARCH['max_length']} tokens"
    peer = f"OpenNMT-py at its best batch, {theirs['batch_size']}"
    yield versus(work, _rate(len(articles), ours), peer, _rate(len(articles), theirs), minimum=2.5)


def abstracts(bench: Bench) -> Iterator[Measurement]:
    texts = _raw_texts(bench)
    result = bench.ours("summarizing.shipped", name="deats", texts=texts, repeats=bench.repeats)
    work, ours = f"shipped DEATS, {len(texts)} raw texts to prose", _rate(len(texts), result)
    yield Measurement(work, ours, "", ours.median, "{:.1f}/s", minimum=25)
    first = _rate(len(texts), {"seconds": [result["first"]], "peak": None})
    yield Measurement("the same, the first pass, which compiles", first)


def aes_training(bench: Bench) -> Iterator[Measurement]:
    size = bench.count(_AES.batch_size)
    *batches, _ = bench.batches(size, lambda row: len(row.article.sentence_ends))
    result = bench.ours(
        "training.batches",
        corpus=str(bench.corpus.folder.resolve()),
        kind="bi-aes",
        words=bench.words(_AES.vocabulary_size),
        phase="main",
        warm_up=batches,
        timed=batches,
    )
    documents = [[_sentence_lengths(bench.corpus.row(each)) for each in batch] for batch in batches]
    operations = [sum(flops.of_bi_aes(_AES, each) for each in batch) for batch in documents]
    yield Measurement("Bi-AES `paper` training", _rate(size, result))
    limit = bench.matrix_rate()
    yield _share_of(limit, "the same, in arithmetic", operations, result, minimum=0.55)
    # Words that repeat are convolved once, so the convolutions' count flatters the rate.
    rest = [
        total - sum(flops.of_convolutions(_AES, each) for each in batch)
        for total, batch in zip(operations, documents, strict=True)
    ]
    yield _share_of(limit, "the same, with no credit for convolutions", rest, result)


def extracts(bench: Bench) -> Iterator[Measurement]:
    texts = _raw_texts(bench)
    ours = bench.ours("summarizing.shipped", name="aes", texts=texts, repeats=bench.repeats)
    theirs = bench.theirs("lexrank.summarize", texts=texts, repeats=bench.repeats)
    work, count = f"shipped AES, {len(texts)} raw texts to extracts", len(texts)
    yield versus(work, _rate(count, ours), "sumy's LexRank", _rate(count, theirs), minimum=4)


def rouge(bench: Bench) -> Iterator[Measurement]:
    rows = list(bench.sample("test", bench.count(1000)))
    summaries = [[" ".join(each) for each in row.article.sentences[:3]] for row in rows]
    references = [evaluation.references_of(row)[0] for row in rows]
    job = {"summaries": summaries, "references": references}

    def rate(results: list[Result]) -> Figure:
        """Each timing is of a new process, so that no stem is remembered."""
        peak = max(each["peak"] for each in results)
        return Figure([len(rows) / each["seconds"] for each in results], "summaries/s", peak)

    work, times = f"ROUGE with intervals, {len(rows):,} summaries", range(bench.repeats)
    ours = rate([bench.ours("scoring.builtin", **job) for _ in times])
    theirs = rate([bench.theirs("scoring.rouge_score", **job) for _ in times])
    yield versus(work, ours, "rouge-score", theirs, minimum=5)
    script = _perl_command(bench.scratch / "perl", summaries, references)
    theirs = rate([processes.run(*script)._asdict() for _ in times])
    yield versus("the same", ours, "ROUGE-1.5.5", theirs, minimum=30)


def _perl_command(folder: Path, *sides: list[list[str]]) -> list[str | Path]:
    """Lays out the script and its files, so that it is timed without pyrouge's conversions."""
    shutil.rmtree(folder, ignore_errors=True)
    pyrouge_bridge.install(pyrouge_bridge.find_script(), folder)
    with (folder / "pairs").open("w") as pairs:
        for number, texts in enumerate(zip(*sides, strict=True)):
            paths = [folder / f"{number}.{side}" for side in ("summary", "reference")]
            for path, sentences in zip(paths, texts, strict=True):
                path.write_text("\n".join(sentences), "utf-8")
            print(*paths, file=pairs)
    options = "-c 95 -r 1000 -n 4 -m -z SPL".split()
    return ["perl", folder / "ROUGE-1.5.5.pl", "-e", folder / "data", *options, folder / "pairs"]


def prepare(bench: Bench) -> Iterator[Measurement]:
    rows, source, costs = bench.sample("train", bench.count(8000)), bench.scratch / "rows.jsonl", []
    with source.open("w") as file:
        for row in rows:
            fields = {"id": row.id, "article": row.article.source, "highlights": row.references[0]}
            print(json.dumps(fields), file=file)
    for _ in range(bench.repeats):
        with tempfile.TemporaryDirectory(dir=bench.scratch) as out:
            costs.append(processes.run(*_COMMAND, "prepare", f"--data={source}", f"--out={out}"))
    seconds, peaks = zip(*costs, strict=True)
    ours = _rate(len(rows), {"seconds": seconds, "peak": max(peaks)})
    yield Measurement(f"`deats prepare`, {len(rows):,} articles, start-up included", ours)


def cold_start(bench: Bench) -> Iterator[Measurement]:
    def once(*command: str) -> processes.Cost:
        with tempfile.TemporaryDirectory(dir=bench.scratch) as empty:
            return processes.run(*command, DEATS_CACHE=empty)

    bare, models = "import tensorflow, keras", ("deats", "aes")
    commands: list[tuple[str, ...]] = [(sys.executable, "-c", bare)]
    commands += [(*_COMMAND, "summarize", f"--model={m}", "examples/article.txt") for m in models]
    once(*commands[0])  # brings the libraries from the disk
    rounds = [[once(*command) for command in commands] for _ in range(bench.repeats)]
    floor, *figures = (
        Figure([cost.seconds for cost in costs], "s", max(cost.peak for cost in costs))
        for costs in zip(*rounds, strict=True)
    )
    for model, ours in zip(models, figures, strict=True):
        work = f"first summary from a cold start, {model.upper()}"
        yield Measurement(
            work, ours, f"`{bare}`: {floor}", ours.median - floor.median, "{:+.1f} s", maximum=4
        )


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


def _rate(articles: int, result: Result) -> Figure:
    return Figure([articles / each for each in result["seconds"]], "articles/s", result["peak"])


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


def _raw_texts(bench: Bench) -> list[str]:
    return [row.article.source for row in bench.sample("test", bench.count(256))]


def _article(row: corpus.Row) -> list[str]:
    return row.article.tokens[: _DEATS.source_length]


def _summary(row: corpus.Row) -> list[str]:
    """Its tokens, with room for the one that ends it."""
    tokens = [token for sentence in row.reference_tokens[0] for token in sentence]
    return tokens[: _DEATS.target_length - 1]


def _sentence_lengths(row: corpus.Row) -> list[int]:
    sentences = row.article.sentences[: _AES.document_length]
    return [min(len(sentence), _AES.sentence_length) for sentence in sentences]
