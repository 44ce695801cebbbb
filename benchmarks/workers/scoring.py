"""ROUGE-1 to 4 and summary-level L, stemmed, with intervals from 1,000 resamples.

The two scorers live in different venvs, so each function imports its own.
"""

from benchmarks.workers import seconds

Texts = list[list[str]]  # of sentences


def builtin(summaries: Texts, references: Texts) -> dict[str, float]:
    from experiments.scoring import score_all

    targets = [[reference] for reference in references]
    return {"seconds": seconds(lambda: score_all(summaries, targets, notes={}).estimate)}


def rouge_score(summaries: Texts, references: Texts) -> dict[str, float]:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.scoring import BootstrapAggregator

    scorer = RougeScorer(["rouge1", "rouge2", "rouge3", "rouge4", "rougeLsum"], use_stemmer=True)

    def work() -> object:
        scores = BootstrapAggregator(n_samples=1000)
        for summary, reference in zip(summaries, references, strict=True):
            scores.add_scores(scorer.score("\n".join(reference), "\n".join(summary)))
        return scores.aggregate()

    return {"seconds": seconds(work)}
