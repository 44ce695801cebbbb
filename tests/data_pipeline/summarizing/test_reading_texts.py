import itertools
import warnings

import numpy as np
import pytest

from data_pipeline import InputWarning, UserError, Vocabulary, tokenize
from data_pipeline.summarizing.reading import as_tokens, read

ENGLISH = Vocabulary("the a in de was port closed on monday after storm wins .".split())
FRENCH = "Le port de la ville a été fermé lundi après une tempête."


def warned(texts):
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as found:
        list(read(texts, as_tokens, ENGLISH))
    return [str(each.message) for each in found]


@pytest.mark.parametrize("prepare", [str, tokenize])
@pytest.mark.parametrize(
    "text", [FRENCH, "周一的暴风雨摧毁了旧码头，港口随后关闭。修复将持续整个冬天。"]
)
def test_a_text_of_mostly_unknown_words_is_named_by_its_start(text, prepare):
    (message,) = warned([prepare("The port was closed."), prepare(f"\n {text}")])
    assert text[:20] in message


@pytest.mark.parametrize(
    "text",
    ["Zoë Kravitz wins.", "1,200 - 3.5 (47%)", "The port was closed on Monday after Brendan."],
)
def test_names_and_numbers_get_no_warning(text):
    assert not warned(text)


def test_30000_texts_get_one_warning_of_each_kind():
    empty, unknown = warned([tokenize(FRENCH)] * 29_997 + [""] * 3)
    assert "29997" in empty and " 2 " in empty
    assert "29,996" in unknown


def test_only_the_group_in_hand_is_tokenized():
    numbers = itertools.count()
    assert len(next(read(map(str, numbers), as_tokens))) == next(numbers) == 256


def test_a_path_is_read_and_any_iterable_is_taken(tmp_path):
    (path := tmp_path / "story.md").write_text("The *port* closed.", encoding="utf-16")

    def sources(texts):
        return [text.source.strip() for group in read(texts, as_tokens) for text in group]

    assert sources(path) == sources(tmp_path) == ["The port closed."]
    assert sources(iter([path, "A."])) == ["The port closed.", "A."]
    assert sources(np.array(["A.", "B."])) == sources({1: "A.", 2: "B."}.values()) == ["A.", "B."]
    with pytest.raises(UserError, match=r"absent\.txt"):
        sources(tmp_path / "absent.txt")
