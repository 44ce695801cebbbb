"""Writes the report's files. The same sections always give the same bytes."""

import base64
import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import jinja2

from data_pipeline.files import replacing
from experiments.reproduce.report import formats
from experiments.reproduce.report.exhibits import Cell, Figure, Section, Table

_UNDATED = {"png": {}, "pdf": {"CreationDate": None}}


def write(out: Path, sections: Sequence[Section]) -> Path:
    """Writes `report.html`, `results.md` and the folders beside them. Gives the first's path."""
    images = {}
    for exhibit in (each for section in sections for each in section.exhibits):
        if isinstance(exhibit, Table):
            for suffix, written in formats.BY_SUFFIX.items():
                _put(out / "tables" / f"{exhibit.key}{suffix}", written(exhibit))
            continue
        png, pdf = _rendered(exhibit, "png"), _rendered(exhibit, "pdf")
        _put(out / "figures" / f"{exhibit.key}.png", png)
        _put(out / "figures" / f"{exhibit.key}.pdf", pdf)
        _put(out / "results" / f"{exhibit.key}.png", None if exhibit.shows_text else png)
        images[exhibit.key] = base64.b64encode(png or b"").decode()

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
    for name in ("results.md", "report.html"):
        _put(out / name, environment.get_template(name).render(sections=sections, images=images))
    return out / "report.html"


def _rendered(figure: Figure, kind: str) -> bytes | None:
    if figure.plot is None:
        return None
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        figure.plot.savefig(file, format=kind, dpi=130, metadata=_UNDATED[kind])
    return file.getvalue()


def _put(path: Path, content: str | bytes | None) -> None:
    """Makes `path` hold `content`. None removes what an earlier report left there."""
    if content is None:
        path.unlink(missing_ok=True)
        return
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(data)
