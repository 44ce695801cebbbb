"""What the study found, in a screen of sentences, and the evidence for each verdict."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from experiments.reproduce import variants
from experiments.reproduce.report import claims, published, verdicts
from experiments.reproduce.report.claims import Finding
from experiments.reproduce.report.exhibits import Section
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.report.sections import deats_tables, setup
from experiments.scoring.estimates import intervals
from experiments.tables import Cell, Table, TableRow

_METHOD = (
    "Each comparison is a mean of paired differences over test articles, written so that the claim "
    "predicts a positive one. Mean ROUGE is the mean of ROUGE-1, 2 and L. A claim of several "
    "comparisons gets the verdict of its weakest.",
    "The 95% interval covers both the choice of articles and the training seed. It adds the "
    "variance of a bootstrap over articles to the variance between seeds, and uses Student's t "
    "with Satterthwaite's degrees of freedom. The variance between seeds is pooled over DEATS "
    "with and without DEM, or over the extractors, and stands in for that of a variant with one "
    "seed.",
)


def section(results: Results, found: Sequence[Finding]) -> Section:
    sentences = list(_scope(results))
    of_deats = _scores, _coverage, _ablations, _dual_encoding, _controls, _stages, _recipe
    for finding in (*of_deats, _extractors):
        with contextlib.suppress(Missing):
            sentences.append(finding(results))
    rows: list[TableRow] = []
    for number, (claim, verdict, comparisons) in enumerate(found, 1):
        first = comparisons[0] if comparisons else None
        effect = Cell(first.interval, first.quoted, style="+.2f") if first else Cell()
        rows.append([f"{number}. {claim.text}", verdict.word, effect, verdict.reason])
    header = ["Claim", "Verdict", "Our effect, and the paper's", "Why"]
    notes = [
        "The effect is the claim's first comparison, in points of mean ROUGE unless its rule says "
        "otherwise. A verdict of no effect excludes the size that the paper claims."
    ]
    return Section("Findings", sentences, [Table("verdicts", "The claims", header, rows, notes)])


def evidence(found: Sequence[Finding]) -> Section:
    tables = [Table("rules", "The verdicts", ["Verdict", "Rule"], list(verdicts.MEANINGS.items()))]
    for number, (claim, verdict, comparisons) in enumerate(found, 1):
        rows: list[TableRow] = [
            [x.label, Cell(x.interval, x.quoted, style="+.2f")] for x in comparisons
        ]
        notes = [
            claim.method,
            *[f"It is {verdict.word}, as {verdict.reason}."] * bool(verdict.reason),
        ]
        title = f"{number}. {claim.text}: {verdict.word}"
        tables.append(Table(f"claim-{number}", title, ["Comparison", "Difference"], rows, notes))
    return Section("The evidence", _METHOD, tables, detail=True)


def _scope(results: Results) -> Iterator[str]:
    """The few sentences without which the verdicts would be misread."""
    settings = results.design.deats
    scale = (
        f" Our DEATS has states of {settings.hidden_size} and trains for {settings.steps:,} steps "
        f"of {settings.batch_size} articles. The paper's has 256 and trained for two weeks on a "
        "GPU, so a verdict here may not hold at that scale."
    )
    yield (
        "This study tests the claims of DEATS (Yao et al.) and AES (Feng et al.)."
        + scale * any(setup.departures(results))
        + " Brackets hold 95% intervals. A figure marked as quoted is a paper's, and not ours."
    )
    if results.data["synthetic"]:
        yield (
            "The corpus is synthetic. Its scores and verdicts show that the code runs, and say "
            "nothing about the papers."
        )
    elif not results.data["has_cnn"]:
        yield (
            "The corpus has no rows marked as CNN's. Unless it is CNN/Daily Mail, our scores "
            "cannot be compared with the quoted ones."
        )
    main = [*variants.ABLATIONS, *variants.CONTROLS, *variants.EXTRACTIVE]
    done = {unit.variant for unit in results.units if unit.finished}.intersection(main)
    if len(done) < len(main):
        yield (
            f"The study is not complete: {len(done)} of its {len(main)} main variants are trained. "
            "What depends on the others is marked as not run."
        )


def _seeds(count: int) -> str:
    return "one seed" if count == 1 else f"{count} seeds"


def _scores(results: Results) -> str:
    ours = [each.mean for each in intervals(results.on_test("deats").rouge())]
    shown = [
        " / ".join(f"{x:.2f}" for x in row) for row in (ours, published.DEATS["table_1"]["DEATS"])
    ]
    return (
        f"DEATS scores {shown[0]} in ROUGE-1, 2 and L, with {_seeds(results.seeds('deats'))}. "
        f"The paper reports {shown[1]} (quoted), on 100 CNN/Daily Mail articles."
    )


def _coverage(results: Results) -> str:
    without, covered = (results.on_test(name) for name in ("no-coverage", "deats"))
    before, after = (each.repetition[..., 0].mean() for each in (without, covered))
    gain = claims.rouge_gain(results, "deats", "no-coverage")
    return (
        f"Coverage takes DEATS's repeated trigrams from {before:.1f}% to {after:.1f}%, and changes "
        f"mean ROUGE by {Cell(gain, style='+.2f')}."
    )


def _ablations(results: Results) -> str:
    ram, pointer = (
        Cell(claims.rouge_gain(results, name, "deats"), style="+.2f")
        for name in ("no-ram", "no-pm")
    )
    sentences = (
        f"Removing repetition avoidance changes mean ROUGE by {ram}, and removing the pointer by "
        f"{pointer}. Without the pointer, {results.on_test('no-pm').unknown:.0f}% of what the "
        "model writes is UNK."
    )
    return " ".join([sentences, *deats_tables.other_vocabulary(results)])


def _dual_encoding(results: Results) -> str:
    gain = claims.rouge_gain(results, "deats", "no-dem")
    table = published.DEATS["table_5"]
    single = max(results.seeds("deats"), results.seeds("no-dem")) == 1
    caveat = ", with one seed, so the interval covers only the choice of articles" * single
    return (
        f"Dual encoding changes mean ROUGE by {Cell(gain, style='+.2f')}{caveat}. The paper claims "
        f"{np.mean(table['deats']) - np.mean(table['no-dem']):+.2f} (quoted)."
    )


def _controls(results: Results) -> str:
    sentences = []
    with contextlib.suppress(Missing):
        sentences.append(
            "Giving the decoder another article's secondary encoding changes its loss by "
            f"{claims.reliance(results).mean:+.3f} a token."
        )
    with contextlib.suppress(Missing):
        change = claims.between(results.loss, "deats", "constant-alpha").mean
        sentences.append(f"Learning α changes the loss by {change:+z.3f}, against a constant α.")
    with contextlib.suppress(Missing):
        change = claims.between(results.loss, "oracle-alpha", "no-dem").mean
        sentences.append(
            f"An α that is told the next words changes the loss by {change:+.3f}, against no "
            "secondary encoder."
        )
    with contextlib.suppress(Missing):
        dual, single = (claims.lookup_answers(results, name).mean() for name in variants.LOOKUP)
        sentences.append(
            f"On a synthetic task that needs rereading, DEATS gives the right answer {dual:.0f}% "
            f"of its probability, and the model without dual encoding {single:.0f}%."
        )
    if not sentences:
        raise Missing("not run", "no control has been run")
    return " ".join(sentences)


def _stages(results: Results) -> str:
    small, *_, large = variants.TABLE_IV
    first, last = (results.at_length(k).repetition[..., 2].mean() for k in (small, large))
    return (
        f"Summaries average {first:.0f} tokens at K = {small} and {last:.0f} at K = {large}."
        + " The decoder ignores what is reread, so whatever K changes is not due to rereading."
        * (not claims.is_live(results))
    )


def _recipe(results: Results) -> str:
    adagrad, adam = (intervals(results.on_test(x).rouge())[0].mean for x in ("adagrad", "adam"))
    losses = " and ".join(f"{results.loss(x).mean():.2f}" for x in ("adagrad", "adam"))
    return (
        f"The paper's Adagrad reaches a ROUGE-1 of {adagrad:.2f}, and Adam {adam:.2f}, at the same "
        f"size and steps. Their losses per token are {losses}."
    )


def _extractors(results: Results) -> str:
    labels = {"lead": "LEAD"} | {name: each.label for name, each in variants.EXTRACTIVE.items()}
    results.of("bi-aes", "aes")
    scores = [
        f"{intervals(results.of(name, 'aes').rouge())[0].mean:.2f} for {label}"
        for name, label in labels.items()
        if results.seeds(name, "aes")
    ]
    return f"On the extractors' test articles, ROUGE-1 F1 is {'; '.join(scores)}."
