"""sumy's LexRank as its README sets it up: stemmed, without stop words, three sentences."""

from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sumy.nlp.stemmers import Stemmer
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from benchmarks.workers import seconds

_LANGUAGE, _WARM_UP = "english", 20


def summarize(texts: list[str], repeats: int) -> dict[str, list[float]]:
    # NLTK's trained Punkt is a download, so the same splitter learns from these texts, untimed.
    # Words are split as by `word_tokenize`, less its second search for sentences.
    Tokenizer.SPECIAL_SENTENCE_TOKENIZERS[_LANGUAGE] = PunktSentenceTokenizer("\n\n".join(texts))
    Tokenizer.SPECIAL_WORD_TOKENIZERS[_LANGUAGE] = NLTKWordTokenizer()
    tokenizer, lexrank = Tokenizer(_LANGUAGE), LexRankSummarizer(Stemmer(_LANGUAGE))
    lexrank.stop_words = get_stop_words(_LANGUAGE)

    def extracts(texts: list[str]) -> object:
        return [lexrank(PlaintextParser.from_string(text, tokenizer).document, 3) for text in texts]

    extracts(texts[:_WARM_UP])
    return {"seconds": [seconds(lambda: extracts(texts)) for _ in range(repeats)]}
