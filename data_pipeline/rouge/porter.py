"""Porter's stemmer (1980), in the variant whose stems ROUGE-1.5.5 gives.

Step 2 has Porter's later rules for `bli` and `logi`. Step 4 takes up to three suffixes off, one
after another, where the published algorithm takes one.
"""

from collections.abc import Mapping

_STEP_2 = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "bli": "ble", "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize",
    "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive", "fulness": "ful",
    "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble", "logi": "log",
}  # fmt: skip
_STEP_3 = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
_STEP_4 = dict.fromkeys(
    (
        "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ou", "ism", "ate",
        "iti", "ous", "ive", "ize",
    ),
    "",
)  # fmt: skip
_SUFFIXES = (*_STEP_2, *_STEP_3, *_STEP_4, "ent", "ion")  # all that steps 2 to 4 look for
_KINDS = bytes(ord("v" if chr(letter) in "aeiou" else "c") for letter in range(256))


def porter_stem(word: str) -> str:
    """The stem of a lower-case word."""
    word = _without_tense(_without_plural(word))
    if word.endswith("y") and "v" in _pattern(word[:-1]):
        word = word[:-1] + "i"
    return _tidied(_without_suffixes(word) if word.endswith(_SUFFIXES) else word)


def _without_plural(word: str) -> str:
    """Step 1a."""
    if word.endswith(("sses", "ies")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    """Step 1b."""
    if word.endswith("eed"):
        return _replace_suffix(word, {"eed": "ee"}, measure_over=0)
    stem = word.removesuffix("ed" if word.endswith("ed") else "ing")
    if stem == word or "v" not in _pattern(stem):
        return word
    if stem.endswith(("at", "bl", "iz")) or _is_short(stem):
        return stem + "e"
    if stem.endswith(stem[-1] * 2) and stem[-1] not in "aeiouylsz":
        return stem[:-1]
    return stem


def _without_suffixes(word: str) -> str:
    """Steps 2 to 4."""
    word = _replace_suffix(word, _STEP_2, measure_over=0)
    word = _replace_suffix(word, _STEP_3, measure_over=0)
    word = _replace_suffix(word, _STEP_4, measure_over=1)
    word = _replace_suffix(word, {"ment": ""}, measure_over=1)
    last = "ion" if word.endswith(("sion", "tion")) else "ent"
    return _replace_suffix(word, {last: ""}, measure_over=1)


def _tidied(word: str) -> str:
    """Step 5."""
    if word.endswith("e") and _measure(word[:-1]) > 0 and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _replace_suffix(word: str, rules: Mapping[str, str], *, measure_over: int) -> str:
    """Applies the rule of the longest suffix that fits, if it leaves a long enough stem."""
    if not word.endswith(tuple(rules)):
        return word
    suffix = max(filter(word.endswith, rules), key=len)
    stem = word.removesuffix(suffix)
    return stem + rules[suffix] if _measure(stem) > measure_over else word


def _pattern(word: str) -> str:
    """`v` for each vowel and `c` for each consonant. After a consonant, y is a vowel."""
    if "y" not in word:
        return word.encode().translate(_KINDS).decode()
    pattern = ""
    for letter in word:
        pattern += "v" if letter in "aeiou" or (letter == "y" and pattern.endswith("c")) else "c"
    return pattern


def _measure(stem: str) -> int:
    """Porter's m."""
    return _pattern(stem).count("vc")


def _is_short(stem: str) -> bool:
    """Porter's `m = 1 and *o`: one syllable, with an end like that of `hop`."""
    return _measure(stem) == 1 and _pattern(stem).endswith("cvc") and stem[-1] not in "wxy"
