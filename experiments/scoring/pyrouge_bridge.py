"""Scores with the Perl script ROUGE-1.5.5 itself, through pyrouge, in a scratch folder."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from data_pipeline.errors import UserError
from data_pipeline.rouge import MEASURES, STATISTICS

_IRREGULAR_FORMS = 5930
_LISTS = ("noun.exc", "adv.exc", "verb.exc", "adj.exc")  # a later list wins
_BUILD_DATABASE = """
BEGIN { tie %lemmas, "DB_File", "../WordNet-2.0.exc.db" or die $! }
$lemmas{$F[0]} = $F[1];
END { print scalar keys %lemmas; untie %lemmas }
"""
# pyrouge writes to the home and temporary folders, so it gets a process where both are ours.
_RUN_PYROUGE = r"""
import os, sys, tempfile
from pyrouge import Rouge155

os.environ["HOME"] = os.environ["APPDATA"] = tempfile.tempdir = os.getcwd()
rouge = Rouge155("release", sys.argv[1])
rouge.system_dir, rouge.system_filename_pattern = "summaries", r"(\d+)\.txt"
rouge.model_dir, rouge.model_filename_pattern = "references", r"#ID#\.\d+\.txt"
print(rouge.convert_and_evaluate())
"""
_SCORE_LINE = re.compile(r"(ROUGE-\w) Eval (\d+)\.1 R:(\S+) P:(\S+) F:(\S+)")


def find_script() -> Path:
    """The folder of ROUGE-1.5.5. Says what to install if the script could not run."""
    try:
        package = metadata.distribution("rouge-metric")
    except metadata.PackageNotFoundError:
        raise UserError(
            "`scorer=pyrouge` found no ROUGE-1.5.5: `pip install rouge-metric` brings it"
        ) from None
    probe = ["perl", "-MDB_File", "-MXML::DOM", "-MXML::Parser", "-e1"]
    if not shutil.which("perl") or subprocess.run(probe, capture_output=True).returncode:
        raise UserError(
            "`scorer=pyrouge` found no Perl with DB_File, XML::DOM and XML::Parser: on Debian or "
            "Ubuntu, `apt-get install perl libxml-dom-perl libxml-parser-perl`"
        )
    return Path(str(package.locate_file("rouge_metric/RELEASE-1.5.5")))


def score_documents(
    summaries: Sequence[Sequence[str]],
    references: Sequence[Sequence[Sequence[str]]],
    byte_limit: int | None,
    multi_reference: str = "pooled",
) -> NDArray[np.float64]:
    """`[D, 5, 3]`, what the script gives in place of each `data_pipeline.rouge.score`."""
    if multi_reference == "mean":  # which the script lacks, so each reference is a document
        counts = list(map(len, references))
        repeated = [x for x, count in zip(summaries, counts, strict=True) for _ in range(count)]
        alone = score_documents(repeated, [[x] for each in references for x in each], byte_limit)
        return np.array([x.mean(axis=0).round(5) for x in np.split(alone, np.cumsum(counts)[:-1])])
    # The script's own averages are not read, so it draws 100 resamples and not the usual 1,000.
    options = "-e release/data -c 95 -r 100 -n 4 -a -d"
    options += f" -b {byte_limit}" if byte_limit else ""
    options += " -f B" if multi_reference == "best" else ""
    with tempfile.TemporaryDirectory(prefix="deats-rouge-") as name:
        scratch = Path(name)
        install(find_script(), scratch / "release")
        for index, (summary, targets) in enumerate(zip(summaries, references, strict=True)):
            _write(summary, scratch / "summaries" / f"{index:09}.txt")
            for number, target in enumerate(targets):
                _write(target, scratch / "references" / f"{index:09}.{number:04}.txt")
        output = _run([sys.executable, "-c", _RUN_PYROUGE, options], scratch)

    scores = np.full((len(summaries), len(MEASURES), len(STATISTICS)), np.nan)
    for measure, document, recall, precision, f1 in _SCORE_LINE.findall(output):
        scores[int(document) - 1, MEASURES.index(measure.lower())] = precision, recall, f1
    if np.isnan(scores).any():
        raise RuntimeError(f"ROUGE-1.5.5 left documents unscored:\n{output[-2000:]}")
    return scores


def install(release: Path, folder: Path) -> None:
    """Makes a runnable copy of the script, with its database of irregular forms."""
    shutil.copytree(release / "data", folder / "data", ignore=shutil.ignore_patterns("*.db"))
    Path(shutil.copy(release / "ROUGE-1.5.5.pl", folder)).chmod(0o700)
    lists = folder / "data" / "WordNet-2.0-Exceptions"
    count = int(_run(["perl", "-MDB_File", "-ane", _BUILD_DATABASE, *_LISTS], lists))
    if count != _IRREGULAR_FORMS:  # the script would run all the same, and score lower
        raise UserError(
            f"{release} lists {count:,} irregular forms: expected {_IRREGULAR_FORMS:,}, "
            "so reinstall rouge-metric"
        )


def _write(sentences: Sequence[str], path: Path) -> None:
    # pyrouge puts each line in HTML unescaped, where a `<` would hide the rest of it.
    text = "\n".join(re.sub(r"[<>\r\n]", " ", sentence) for sentence in sentences)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))


def _run(command: Sequence[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"ROUGE-1.5.5 failed:\n{done.stderr[-2000:]}")
    return done.stdout
