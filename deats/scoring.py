"""How likely a model finds summaries that are given, token by token."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from data_pipeline.batches import SOURCE_STEP, TARGET_STEP, pad
from data_pipeline.errors import UserError
from data_pipeline.sampling import batches_in_turn
from data_pipeline.summarizing.reading import Texts, as_tokens, read
from data_pipeline.text import tokenize_summary
from data_pipeline.vocabulary import RESERVED, STOP, UNK
from deats.protocol import Decodable
from deats.settings import MAX_LENGTH

_BATCH, _TOKENS_AT_ONCE = 32, 2000


@dataclasses.dataclass(frozen=True, eq=False)
class Score:
    """One summary's T tokens, of which the last is `[STOP]`.

    Attributes:
        log_probabilities: `[T]`, log P_w of Eq. 12, given the article and the tokens before.
        unknown: `[T]`, true where the model can neither generate nor copy a token. Its
            probability is then that of `[UNK]`.
    """

    tokens: list[str]
    log_probabilities: NDArray[np.float32]
    unknown: NDArray[np.bool_]

    @property
    def perplexity(self) -> float:
        return float(np.exp(-self.log_probabilities.mean(dtype=np.float64)))


def score(
    model: Decodable,
    forced: Callable,
    articles: Texts,
    summaries: str | Sequence[str | Sequence[str]],
) -> list[Score]:
    """`forced` is the model's `call`, traced. An article is read as in training."""
    vocabulary, settings = model.vocabulary, model.settings
    sources = [x.tokens[: settings.source_length] for xs in read(articles, as_tokens) for x in xs]
    given = [summaries] if isinstance(summaries, str) else summaries
    targets = [_tokens(position, summary) for position, summary in enumerate(given)]
    if len(sources) != len(targets):
        raise UserError(
            f"`articles` has {len(sources):,} texts and `summaries` has {len(targets):,}: "
            "expected a summary for each article"
        )
    found, lengths = {}, np.array(list(map(len, targets)))
    size = min(_BATCH, _TOKENS_AT_ONCE // lengths.max(initial=1))
    for indexes in batches_in_turn(lengths, size):
        source_ids, target_ids = [], []
        for index in indexes:
            extra = vocabulary.extend(sources[index])
            source_ids.append(vocabulary.encode(sources[index], extra) or [STOP])  # not all padding
            target_ids.append(vocabulary.encode(targets[index], extra if settings.pointer else {}))
        output = forced(pad(source_ids, SOURCE_STEP), pad(target_ids, TARGET_STEP))
        for index, ids, row in zip(
            indexes, target_ids, output.log_probability.numpy(), strict=True
        ):
            found[index] = Score(targets[index], row[: len(ids)], np.equal(ids, UNK))
    return [found[index] for index in range(len(targets))]


def _tokens(position: int, summary: object) -> list[str]:
    tokens = tokenize_summary(summary).tokens if isinstance(summary, str) else summary
    if not (isinstance(tokens, Sequence) and all(isinstance(each, str) for each in tokens)):
        raise UserError(f"the summary at position {position} is neither a string nor its tokens")
    if len(tokens) > MAX_LENGTH:
        raise UserError(
            f"the summary at position {position} has {len(tokens):,} tokens, over the limit of "
            f"{MAX_LENGTH:,}"
        )
    return [*tokens, RESERVED[STOP]]
