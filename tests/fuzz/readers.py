"""usage: python -m tests.fuzz.readers READER FOLDER [--seconds=600]

Fuzzes one reader of `targets.py`, guided by coverage. It needs `pip install atheris`. Any outcome
but a result or a `UserError` is a finding: its input and traceback are kept in FOLDER, and the
fuzzing goes on. An input that takes a minute or 2 GB ends it.
"""

import argparse
import importlib
import json
import os
import sys
import time
import traceback
import warnings
from pathlib import Path

import atheris

_LIMITS = ["-timeout=60", "-rss_limit_mb=2000", "-max_len=20000", "-keep_seed=1"]
# Coverage is traced in our own code, and in the library to which a reader hands its file.
_LIBRARIES = {"markdown": "markdown_it", "pdf": "pdfminer"}
# What the formats give a meaning to, and chance would hardly find.
_WORDS = r"""\ud800 null NaN 1e999 "split" "id" "publisher" "references" "train" "data" @highlight
@entity1 <s> </s> <TEXT> </TEXT> <P> &#xD800; &#0; <![ <!-- ../ ``` --- <br> <table> n't""".split()


class Fuzzer:
    def __init__(self, reader: str, home: Path) -> None:
        traced = ["data_pipeline", "experiments", _LIBRARIES.get(reader, "data_pipeline")]
        with atheris.instrument_imports(include=traced):
            self.target = importlib.import_module("tests.fuzz.targets").TARGETS[reader]
            self.target.read_as(self.target.seeds()[0])  # some libraries are loaded on first use
        self.reader, self.home = reader, home
        self.executions, self.findings = 0, set[str]()

    def run(self, seconds: float) -> None:
        inputs, words = self.home / "inputs", self.home / "words"
        inputs.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(self.target.seeds()):
            (inputs / str(number)).write_bytes(seed)
        words.write_text("\n".join(map(json.dumps, _WORDS)))
        self.deadline, self.spent = time.monotonic() + seconds, time.process_time()
        atheris.Setup(
            [
                sys.argv[0],
                *_LIMITS,
                f"-artifact_prefix={self.home}/",
                f"-dict={words}",
                str(inputs),
            ],
            self.execute,
        )
        atheris.Fuzz()

    def execute(self, data: bytes) -> None:
        self.executions += 1
        try:
            self.target.read_as(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            finding = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if finding not in self.findings:
                self.findings.add(finding)
                (self.home / f"{finding}.input").write_bytes(data)
                (self.home / f"{finding}.txt").write_text(traceback.format_exc(), errors="replace")
        if time.monotonic() > self.deadline:  # libFuzzer's own time limit would skip this report
            work = f"{self.executions:,} executions, {time.process_time() - self.spent:.0f} CPU s"
            print(f"{self.reader}: {work}, findings: {sorted(self.findings)}", flush=True)
            os._exit(bool(self.findings))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("reader")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    Fuzzer(options.reader, options.folder / options.reader).run(options.seconds)
