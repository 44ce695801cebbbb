"""What both pages share: one file with its style and script, and things to point at."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jinja2
import numpy as np
from numpy.typing import NDArray

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class View(NamedTuple):
    """What a page shows while something is pointed at."""

    kind: str  # `attention` or `importance`, which differ in colour
    note: str
    shades: list[float]  # from 0 to 1, for the article's words or sentences
    start: int = 0  # the one that has the first shade


def shades(values: NDArray[np.float32]) -> list[float]:
    return values.astype(float).round(2).tolist()


def attention_view(note: str, weights: NDArray[np.float32], start: int = 0) -> View:
    """Attention sums to 1 however far it is spread, so the greatest gets the full shade."""
    return View("attention", note, shades(weights / (weights.max() or 1)), start)


def render(template: str, views: Sequence[View], **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values, views=[v._asdict() for v in views])
