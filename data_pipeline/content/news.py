"""Runs a content selector over the texts that it is meant for."""

from collections.abc import Sequence

from data_pipeline import content
from data_pipeline.content.chances import Chances, ContentModel
from data_pipeline.modeling.inputs import is_unknown
from data_pipeline.modeling.options import Options
from data_pipeline.salience import document_share
from data_pipeline.structure import Prose
from data_pipeline.text import Text

_LONGEST_SENTENCE = 400  # tokens


def news_chances(
    texts: Sequence[Text], selector: ContentModel | None, options: Options
) -> dict[Text, Chances]:
    """What `selector` makes of each text. The shipped one is given only English news."""
    wanted = [text for text in texts if text.tokens and options.finds_prose]
    if selector is None and (wanted := list(filter(_may_be_news, wanted))):
        selector = content.shipped()
        wanted = [text for text in wanted if not is_unknown(text, content.shipped().vocabulary)]
    return dict(zip(wanted, selector.chances(wanted), strict=True)) if selector else {}


def _may_be_news(text: Text) -> bool:
    longest = max(end - start for start, end in text.bounds)
    return longest <= _LONGEST_SENTENCE and document_share(Prose.as_given(text)) < 1
