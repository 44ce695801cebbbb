"""The models that the papers compare, each as changes to a preset."""

from collections.abc import Mapping
from typing import NamedTuple


class Variant(NamedTuple):
    label: str
    kind: str = "deats"  # a key of `models.TRAINABLE`
    off: tuple[str, ...] = ()  # the switches that it turns off
    trunk: str | None = None  # the variant that it equals until coverage comes on


_PM = ("pointer",)
_DEM = ("secondary_encoder", "decoded_content")
_RAM = ("decoded_content", "coverage")

ABSTRACTIVE = {
    "deats": Variant("DEATS"),
    "no-ram": Variant("DEATS w/o RAM", off=_RAM),
    "no-dem": Variant("DEATS w/o DEM", off=_DEM),
    "no-pm": Variant("DEATS w/o PM", off=_PM),
    "no-pm-ram": Variant("DEATS w/o PM+RAM", off=_PM + _RAM),
    "no-dem-ram": Variant("DEATS w/o DEM+RAM", off=_DEM + _RAM, trunk="no-dem"),
    "no-all": Variant("DEATS w/o ALL", off=_PM + _DEM + _RAM),
    "no-coverage": Variant("DEATS w/o coverage", off=("coverage",), trunk="deats"),
}
EXTRACTIVE = {
    "nn-se": Variant("NN-SE", "nn-se"),
    "uni-aes": Variant("Uni-AES", "uni-aes"),
    "bi-aes": Variant("Bi-AES", "bi-aes"),
}
VARIANTS: Mapping[str, Variant] = ABSTRACTIVE | EXTRACTIVE
SWITCHES = {*_PM, *_DEM, *_RAM}

TABLE_I = {  # the paper's name for each row that is one of Table V's variants
    "no-all": "seq2seq+atten",
    "no-dem-ram": "pointer-generator",
    "no-dem": "pg+cg",
    "deats": "DEATS",
}
TABLE_V = [name for name in ABSTRACTIVE if name != "no-coverage"]
REPEATED = ("deats", "no-dem")  # those that `--seeds` trains again

# The values of K.
TABLE_III = (10, 20, 30)
TABLE_IV = (10, 15, 20, 25, 30, 40, 50, 100)
TABLE_VI = (30, 15)
