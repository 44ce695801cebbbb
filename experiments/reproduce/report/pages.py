"""Writes the report's files. The same sections always give the same bytes."""

import base64
import hashlib
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2
import matplotlib.figure
import numpy as np

from data_pipeline.files import replacing
from experiments.reproduce.report.exhibits import Exhibit, Figure, Section
from experiments.tables import Cell, Table, formats

_UNDATED = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


def write_exhibits(out: Path, sections: Sequence[Section]) -> None:
    """Writes each table and figure as files of its own."""
    for exhibit in _exhibits(sections):
        if isinstance(exhibit, Table):
            for suffix, written in formats.BY_SUFFIX.items():
                put(out / "tables" / f"{exhibit.key}{suffix}", written(exhibit))
        else:
            for kind in _UNDATED:
                put(out / "figures" / f"{exhibit.key}.{kind}", _rendered(exhibit, kind))


def write_html(path: Path, sections: Sequence[Section]) -> Path:
    """Writes one page that needs no other file, with the details after all else."""
    images = {
        each.key: base64.b64encode(_rendered(each, "png") or b"").decode()
        for each in _exhibits(sections)
        if isinstance(each, Figure)
    }
    details = [x._replace(title=f"Details: {x.title}") for x in _page(sections, detail=True)]
    put(path, _render("report.html", sections=[*_page(sections, False), *details], images=images))
    return path


def write_markdown(folder: Path, sections: Sequence[Section]) -> None:
    """Writes `results.md`, and `results/` with its second page and the plots of both."""
    for detail, name in {False: "results.md", True: "results/details.md"}.items():
        put(folder / name, _render("results.md", sections=_page(sections, detail), detail=detail))
    for figure in (each for each in _exhibits(sections) if isinstance(each, Figure)):
        path = folder / "results" / f"{figure.key}.png"
        # Another Matplotlib draws other pixels, so a plot is kept until what it shows changes.
        digest = _digest(figure.plot) if figure.plot else ""
        if not (digest and path.exists() and digest.encode() in path.read_bytes()):
            put(path, _rendered(figure, "png", Source=digest))


def _exhibits(sections: Sequence[Section]) -> Iterator[Exhibit]:
    return (exhibit for section in sections for exhibit in section.exhibits)


def _page(sections: Sequence[Section], detail: bool) -> list[Section]:
    parts = (
        Section(
            each.title,
            each.paragraphs if each.detail == detail else [],
            [exhibit for exhibit in each.exhibits if (exhibit.detail or each.detail) == detail],
        )
        for each in sections
    )
    return [part for part in parts if part.paragraphs or part.exhibits]


def _render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"table": formats.markdown, "text": formats.markdown_text}
    environment.filters["is_numeric"] = formats.is_numeric
    environment.tests["table"] = lambda exhibit: isinstance(exhibit, Table)
    environment.tests["cell"] = lambda content: isinstance(content, Cell)
    return environment.get_template(template).render(values)


def _digest(plot: matplotlib.figure.Figure) -> str:
    """A hash of the labels and the numbers that `plot` shows."""
    shown: list[object] = []
    for axes in plot.axes:
        arrays: list[object] = [line.get_xydata() for line in axes.lines]
        arrays += [image.get_array() for image in axes.images]
        shown += [axes.get_title(), axes.get_xlabel(), axes.get_ylabel()]
        shown += [axes.get_legend_handles_labels()[1]]
        shown += [np.round(np.asarray(each, float), 4).tolist() for each in arrays]
    return hashlib.sha256(repr(shown).encode()).hexdigest()


def _rendered(figure: Figure, kind: str, **metadata: str) -> bytes | None:
    if figure.plot is None:
        return None
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        figure.plot.savefig(file, format=kind, dpi=130, metadata=_UNDATED[kind] | metadata)
    figure.plot.set_layout_engine("none")  # or each drawing would move it a little
    return file.getvalue()


def put(path: Path, content: str | bytes | None) -> None:
    """Makes `path` hold `content`. None removes what an earlier report left there."""
    if content is None:
        path.unlink(missing_ok=True)
        return
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(data)
