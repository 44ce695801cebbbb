"""The models that the study compares, each as changes to one of its base settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Variant(NamedTuple):
    label: str
    changes: Mapping[str, Any] = {}
    base: str = "deats"  # a key of `Study.bases`
    kind: str = "deats"  # a key of `models.TRAINABLE`
    trunk: str | None = None  # the variant that it equals until coverage comes on


_NO_PM = {"pointer": False}
_NO_DEM = {"secondary_encoder": False, "decoded_content": False}
_NO_RAM = {"decoded_content": False, "coverage": False}
_ORACLE = {"importance": "oracle", "rouge_size": 0}
_INTO_STATE = {"secondary_into": "state"}
SWITCHES = {*_NO_PM, *_NO_DEM, *_NO_RAM, "importance"}

ABLATIONS = {
    "deats": Variant("DEATS"),
    "no-ram": Variant("DEATS w/o RAM", _NO_RAM),
    "no-dem": Variant("DEATS w/o DEM", _NO_DEM),
    "no-pm": Variant("DEATS w/o PM", _NO_PM, "no-pointer"),
    "no-pm-ram": Variant("DEATS w/o PM+RAM", _NO_PM | _NO_RAM, "no-pointer"),
    "no-dem-ram": Variant("DEATS w/o DEM+RAM", _NO_DEM | _NO_RAM, trunk="no-dem"),
    "no-all": Variant("DEATS w/o ALL", _NO_PM | _NO_DEM | _NO_RAM, "no-pointer"),
    "no-coverage": Variant("DEATS w/o coverage", {"coverage": False}, trunk="deats"),
}
CONTROLS = {
    "constant-alpha": Variant("Constant α", {"importance": "constant"}, "constant"),
    "oracle-alpha": Variant("Oracle α", _ORACLE),
}
LOOKUP = {
    "lookup-deats": Variant("DEATS", {}, "lookup"),
    "lookup-no-dem": Variant("DEATS w/o DEM", _NO_DEM, "lookup"),
}
_ADAGRAD = {"optimizer": "adagrad", "learning_rate": 0.15, "initial_accumulator": 0.1}
_ADAGRAD |= {"clip_norm": 5.0, "warmup_steps": 0, "decay": "none", "bilinear_rate": 1.0}
RECIPES = {
    "adam": Variant("Adam", {}, "recipe"),
    "adagrad": Variant("Adagrad, as in the paper", _ADAGRAD, "recipe"),
    "early-coverage": Variant("Adam, coverage from step 0", {"coverage_from": 0.0}, "recipe"),
    "paper-preset": Variant("The start of the paper preset", {}, "paper"),
}
_LATE_COVERAGE = {"decay_from": 0.0, "coverage_starts_at_zero": False}
PILOTS = {
    "pilot-no-dem": Variant("No secondary encoder", _NO_DEM, "pilot"),
    "pilot-input": Variant("h^s_m as an input", {}, "pilot"),
    "pilot-state": Variant("h^s_m in the state", _INTO_STATE, "pilot"),
    "pilot-oracle-input": Variant("h^s_m as an input, oracle α", _ORACLE, "pilot"),
    "pilot-oracle-state": Variant("h^s_m in the state, oracle α", _ORACLE | _INTO_STATE, "pilot"),
    "pilot-late-coverage": Variant(
        "No secondary encoder, coverage at the end of a decay", _NO_DEM | _LATE_COVERAGE, "pilot"
    ),
}
EXTRACTIVE = {
    "nn-se": Variant("NN-SE", {}, "aes", "nn-se"),
    "uni-aes": Variant("Uni-AES", {}, "aes", "uni-aes"),
    "bi-aes": Variant("Bi-AES", {}, "aes", "bi-aes"),
    "uniform-aes": Variant(
        "Bi-AES, uniform attention", {"uniform_attention": True}, "aes", "bi-aes"
    ),
}
VARIANTS: Mapping[str, Variant] = ABLATIONS | CONTROLS | LOOKUP | RECIPES | PILOTS | EXTRACTIVE

TABLE_I = {  # the paper's name for each row that is one of Table V's variants
    "no-all": "seq2seq+atten",
    "no-dem-ram": "pointer-generator",
    "no-dem": "pg+cg",
    "deats": "DEATS",
}
TABLE_V = [name for name in ABLATIONS if name != "no-coverage"]
WITHOUT_COVERAGE = {"deats": "no-coverage", "no-dem": "no-dem-ram"}
# `--seeds` repeats these. The first two also show how far a seed moves any other variant.
REPEATED = ("deats", "no-dem", *WITHOUT_COVERAGE.values(), *LOOKUP)

AES_BYTE_LIMITS = (0, 75, 275)  # 0 is the full length

# The values of K.
TABLE_III = (10, 20, 30)
TABLE_IV = (10, 15, 20, 25, 30, 40, 50, 100)
TABLE_VI = (30, 15)
