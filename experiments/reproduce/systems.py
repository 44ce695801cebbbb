"""Summarizers that are scored and not trained here: LEAD, and those of `--system`."""

import dataclasses
import hashlib
import re
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from data_pipeline.corpus import Split
from data_pipeline.modeling import model_files
from experiments import models
from experiments.evaluation.summary_files import read_summaries


@dataclasses.dataclass(frozen=True)
class System:
    """A model as `--model` names it, or else the summaries `given` for each row's number.

    Attributes:
        results: The folder of its summaries and scores. Other content gets another folder.
    """

    name: str
    model: str | None
    results: Path
    given: Mapping[int, str] | None = None

    @property
    def unit(self) -> str:
        return self.results.name


def lead(out: Path) -> System:
    return System("LEAD", "lead", out / "systems" / "lead")


def of_user(name: str, source: str, out: Path, *choices: Split) -> System:
    """The system in `source`. A file must have the rows of one of `choices`, narrowest first."""
    path, given = Path(source), None
    if path.is_file() and path.suffix != ".keras":
        given = read_summaries(path).by_row(choices, "the test split")
        content = repr(given).encode()
    elif path.exists():
        source, content = str(path.resolve()), model_files.locate(path)[0].read_bytes()
    else:
        models.load(source)  # refuses an unknown name before any work is done
        content = f"{source} {metadata.version('deats')}".encode()
    stem = re.sub(r"\W+", "_", name, flags=re.ASCII)[:40]
    folder = out / "systems" / f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}"
    return System(name, None if given else source, folder, given)
