"""The papers' own figures, from `published.toml`."""

import tomllib
from importlib import resources

_ALL = tomllib.loads(resources.files(__package__).joinpath("published.toml").read_text("utf-8"))
DEATS, AES, SEE = _ALL["deats"], _ALL["aes"], _ALL["see"]
