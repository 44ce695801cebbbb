import random
import unicodedata

from data_pipeline.text.accents import composed


def test_piles_of_marks_are_composed_as_unicode_says():
    draw = random.Random(0)
    marks = "\u0301\u0316\u0308\u0323\u0344\u0345\u0f73\u3099"
    for _ in range(200):
        text = "".join(draw.choices(marks * 10 + "aệ≠\u034f", k=120))
        assert composed(text) == unicodedata.normalize("NFC", text)


def test_unicodedata_is_left_no_pile_to_sort(monkeypatch):
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: text)
    assert composed("a" + "\u0301\u0316" * 50) == "a" + "\u0316" * 50 + "\u0301" * 50
