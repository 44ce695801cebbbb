"""The models that the study compares, and what each table needs measured of them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Variant(NamedTuple):
    label: str
    changes: Mapping[str, Any] = {}
    base: str = "deats"  # the settings that it changes: a key of `Study.bases`
    kind: str = "deats"  # a key of `models.TRAINABLE`
    forks_from: str | None = None  # the variant that it equals until coverage comes on


_NO_PM = {"pointer": False}
_NO_DEM = {"secondary_encoder": False, "decoded_content": False}
_NO_RAM = {"decoded_content": False, "coverage": False}
SWITCHES = {*_NO_PM, *_NO_DEM, *_NO_RAM, "importance"}

TABLE_V = {  # a line here is a row there
    "deats": Variant("DEATS"),
    "no-ram": Variant("DEATS w/o RAM", _NO_RAM),
    "no-dem": Variant("DEATS w/o DEM", _NO_DEM),
    "no-dem-ram": Variant("DEATS w/o DEM+RAM", _NO_DEM | _NO_RAM, forks_from="no-dem"),
    "large-vocabulary": Variant("DEATS, larger vocabulary", {}, "no-pointer"),
    "no-pm": Variant("DEATS w/o PM", _NO_PM, "no-pointer"),
    "no-pm-ram": Variant("DEATS w/o PM+RAM", _NO_PM | _NO_RAM, "no-pointer"),
    "no-all": Variant("DEATS w/o ALL", _NO_PM | _NO_DEM | _NO_RAM, "no-pointer"),
}
LOOKUP = {
    "lookup-deats": Variant("DEATS", {}, "lookup"),
    "lookup-no-dem": Variant("DEATS w/o DEM", _NO_DEM, "lookup"),
}
EXTRACTIVE = {
    "nn-se": Variant("NN-SE", {}, "aes", "nn-se"),
    "uni-aes": Variant("Uni-AES", {}, "aes", "uni-aes"),
    "bi-aes": Variant("Bi-AES", {}, "aes", "bi-aes"),
    "uniform-aes": Variant(
        "Bi-AES, uniform attention", {"uniform_attention": True}, "aes", "bi-aes"
    ),
}
VARIANTS: Mapping[str, Variant] = {
    **TABLE_V,
    "no-coverage": Variant("DEATS w/o coverage", {"coverage": False}, forks_from="deats"),
    "constant-alpha": Variant("Constant α", {"importance": "constant"}, "constant"),
    "oracle-alpha": Variant("Oracle α", {"importance": "oracle", "rouge_size": 0}),
    "paper-preset": Variant("The paper preset", {}, "paper"),
    **LOOKUP,
    **EXTRACTIVE,
}

TABLE_I = {  # the paper's name for each row that is one of Table V's variants
    "deats": "DEATS",
    "no-dem": "pg+cg",
    "no-dem-ram": "pointer-generator",
    "no-all": "seq2seq+atten",
}
WITHOUT_COVERAGE = {"deats": "no-coverage", "no-dem": "no-dem-ram"}
# `--seeds` repeats these. The first two also show how far a seed moves any other variant.
REPEATED = ("deats", "no-dem", *WITHOUT_COVERAGE.values(), *LOOKUP)

# The values of K.
TABLE_III = (10, 20, 30)
TABLE_IV = (10, 15, 20, 25, 30, 40, 50, 100)
TABLE_VI = (30, 15)

HELD_LENGTH = 55  # tokens, about those of a CNN/Daily Mail reference
AES_BYTE_LIMITS = (0, 75, 275)  # 0 is the full length


def _each(variants: Iterable[str], *measurements: str) -> list[tuple[str, str]]:
    return [(variant, key) for variant in variants for key in measurements]


_SCORED = "test", "likelihood"
_DUAL_ENCODING = [
    *_each(["deats", "no-dem"], *_SCORED),
    *_each(["oracle-alpha"], "likelihood"),
    *_each(LOOKUP, "lookup"),
]
# What each of `--tables` needs, as pairs of a variant and a key of `plan.measurement`.
# `lead` is LEAD, and `system` is each `--system`.
TABLES = {
    "I": _each(TABLE_I, *_SCORED) + _each(["lead", "system"], "test"),
    "II": _each(["deats", "lead", "system"], "duc"),
    "III": _each(["deats"], "stories"),
    "IV": [
        *_each(["deats"], *(f"{held}k{k}" for held in ("", "held-") for k in TABLE_IV)),
        ("deats", "likelihood"),
    ],
    "V": _each(TABLE_V, *_SCORED),
    "VI": _each(["no-coverage"], "stories", "likelihood", *(f"k{k}" for k in TABLE_VI)),
    "fig3": _each(["deats"], "probe", "stories", "likelihood"),
    "dem": _DUAL_ENCODING,
    "controls": _DUAL_ENCODING + _each(["constant-alpha"], *_SCORED),
    "coverage": [  # all of Tables I and V that has the pointer
        *_each([*WITHOUT_COVERAGE, *WITHOUT_COVERAGE.values(), "no-ram"], *_SCORED),
        *_each(["lead", "system"], "test"),
        *_each(WITHOUT_COVERAGE, "held-k20"),
    ],
    "aes": _each(["lead"], "counts") + _each(["lead", *EXTRACTIVE], "aes"),
    "preset": _each(["paper-preset"], *_SCORED),
}
DEFAULT_TABLES = ["I", "II", "III", "IV", "V", "dem"]
