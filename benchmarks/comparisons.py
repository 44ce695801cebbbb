"""The comparisons of summarizing, scoring and preparing. Each gives rows of the table."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import deats
from benchmarks import processes
from benchmarks.bench import SHORTLIST, Bench, Result, article_of, rate_of
from benchmarks.table import Figure, Measurement, versus
from experiments.evaluation import summaries as evaluation
from experiments.scoring import pyrouge_bridge

_DEATS = deats.PRESETS["paper"]
_COMMAND = sys.executable, "-m", "experiments"
_SEARCH = {"beam_size": _DEATS.beam_size, "min_length": 60, "max_length": 60}


def beam_search(bench: Bench) -> Iterator[Measurement]:
    articles = [" ".join(article_of(row)) for row in bench.sample("test", bench.count(32))]
    job = {"words": bench.words(_DEATS.vocabulary_size), "repeats": bench.repeats, **_SEARCH}
    ours = bench.ours("summarizing.search", articles=articles, **job)
    theirs = bench.theirs("opennmt.search", articles=articles, **job)
    work = f"`paper` beam search, {len(articles)} summaries of {_SEARCH['max_length']} tokens"
    peer = f"OpenNMT-py at its best batch, {theirs['batch_size']}"
    yield versus(
        work, rate_of(len(articles), ours), peer, rate_of(len(articles), theirs), minimum=3.3
    )


def shortlisted_search(bench: Bench) -> Iterator[Measurement]:
    articles = [" ".join(article_of(row)) for row in bench.sample("test", bench.count(32))]
    job = {"words": bench.words(_DEATS.vocabulary_size), "repeats": bench.repeats, **_SEARCH}
    ours, exact = (
        rate_of(len(articles), bench.ours("summarizing.search", articles=articles, **job, **x))
        for x in (SHORTLIST, {})
    )
    yield versus("`paper` search with a shortlist", ours, "our exact search", exact, minimum=1.8)


def abstracts(bench: Bench) -> Iterator[Measurement]:
    texts = _raw_texts(bench)
    result = bench.ours("summarizing.shipped", name="deats", texts=texts, repeats=bench.repeats)
    work, ours = f"shipped DEATS, {len(texts)} raw texts to prose", rate_of(len(texts), result)
    yield Measurement(work, ours, "", ours.median, "{:.1f}/s", minimum=20)
    first = rate_of(len(texts), {"seconds": [result["first"]], "peak": None})
    yield Measurement("the same, the first pass, which compiles", first)


def extracts(bench: Bench) -> Iterator[Measurement]:
    texts = _raw_texts(bench)
    ours = bench.ours("summarizing.shipped", name="aes", texts=texts, repeats=bench.repeats)
    theirs = bench.theirs("lexrank.summarize", texts=texts, repeats=bench.repeats)
    work, count = f"shipped AES, {len(texts)} raw texts to extracts", len(texts)
    yield versus(work, rate_of(count, ours), "sumy's LexRank", rate_of(count, theirs), minimum=4)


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
    ours = rate_of(len(rows), {"seconds": seconds, "peak": max(peaks)})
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


def _raw_texts(bench: Bench) -> list[str]:
    return [row.article.source for row in bench.sample("test", bench.count(256))]
