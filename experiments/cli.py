"""The `deats` command: picks a subcommand, parses its flags, and prints a mistake as one line.

A subcommand is a module of `experiments.commands` with `define_flags(values)` and
`run(values, *arguments)`, which may return an exit status. Its docstring is its help.
"""

import collections
import contextlib
import gc
import importlib
import inspect
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from absl import flags

from data_pipeline import __version__
from data_pipeline.errors import InputWarning, UserError, printable
from data_pipeline.files import read_lines
from experiments import device_errors, user_code
from experiments.allocator import keep_freed_memory
from experiments.evaluation.summary_output import check_destination
from experiments.silence import silence_tensorflow

COMMANDS = {
    "summarize": "summarize files, folders or standard input",
    "prepare": "tokenize a corpus once, for training and evaluation",
    "train": "train a model, or resume a run",
    "evaluate": "score a model on a corpus",
    "compare": "score several systems on a corpus, in one table",
    "rouge": "score summaries against references",
    "reproduce": "train, score and report the papers' tables and figures",
    "explain": "write a page that shows how a text was summarized",
    "export": "write DEATS as a SavedModel, for serving",
    "doctor": "check the devices, and time a few steps on them",
}
_DISTRIBUTED = {"train", "reproduce"}
_HELP = {"-h", "--help", "-help"}
_WARNINGS_OF_A_KIND = 5
_READINGS_OF_A_FILE = 20
_ARGUMENT = re.compile(r"(?<![^\s(])`(\w+(?:=[^`]*)?)`")


def main() -> None:
    silence_tensorflow()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files go
    keep_freed_memory()
    status = run(sys.argv[1:])
    gc.freeze()  # or Python spends a second at exit collecting TensorFlow's objects
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Runs one command line, and gives its exit status."""
    try:
        with _telling_warnings():
            status = _dispatch(arguments)
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails
        return 0
    except (UserError, flags.Error) as error:
        tell(f"error: {error}")
        return 2 if isinstance(error, flags.Error) else 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        tell(f"error: {place}{error.strerror or error}")
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if not (advice := device_errors.advice(error, arguments[0])):
            raise
        tell(f"error: {advice}")
        return 1
    return status or 0


@contextlib.contextmanager
def _telling_warnings() -> Iterator[None]:
    """Tells the first few warnings from each place in the code, and at the end counts the rest."""
    counts: collections.Counter[tuple[str, int]] = collections.Counter()
    last: dict[tuple[str, int], str] = {}

    def show(message: Warning | str, _: object, file: str, line: int, *__: object) -> None:
        if last.get((file, line)) == str(message):  # a file may be read more than once
            return
        counts[file, line] += 1
        last[file, line] = str(message)
        if counts[file, line] <= _WARNINGS_OF_A_KIND:
            tell(f"warning: {message}")

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield
    for place, count in counts.items():
        if untold := max(0, count - _WARNINGS_OF_A_KIND):
            tell(f"warning: {untold:,} more like those above, of which the last was: {last[place]}")


def _dispatch(arguments: Sequence[str]) -> int | None:
    if not arguments or arguments[0] in _HELP:
        print("usage: deats COMMAND [--flag=value ...]\n")
        print("\n".join(f"  {name:10} {purpose}" for name, purpose in COMMANDS.items()))
        print("\n`deats COMMAND --help` lists a command's flags, and --version gives the version.")
        return 0
    if arguments[0] == "--version":
        print("deats", __version__)
        return 0
    name = arguments[0]
    if name not in COMMANDS:
        raise UserError(f"unknown command {name!r}: expected one of {', '.join(COMMANDS)}")
    command = importlib.import_module(f"experiments.commands.{name}")
    values = flags.FlagValues()
    command.define_flags(values)
    if _HELP.intersection(arguments):
        listing = [line for line in values.get_help().splitlines() if line.startswith(" ")]
        print(command.__doc__, *listing, sep="\n")
        return 0
    flag_files: list[str] = []
    rest = values(list(_with_flag_files(arguments, flag_files)))[1:]
    if rest and len(inspect.signature(command.run).parameters) == 1:
        raise UserError(f"unexpected argument {rest[0]!r}: put quotes around a path with spaces")
    imports = getattr(values, "import", [])
    if (out := getattr(values, "out", None)) and Path(out).is_file():
        check_destination(out, [], [*flag_files, *imports])
    _settle_devices(name)
    user_code.import_files(imports)
    if getattr(values, "xla", None) is not False:
        return command.run(values, *rest)
    from data_pipeline.modeling.compiling import without_xla

    with without_xla():
        return command.run(values, *rest)


def _with_flag_files(arguments: Iterable[str], read: list[str]) -> Iterator[str]:
    """Puts its lines in place of each --flagfile, as absl would if it read every encoding."""
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            yield from [argument, *rest]
        elif found := re.fullmatch("--?flagfile(?:=(.*))?", argument):
            path = Path(found[1] or next(rest, "")).expanduser()
            if read.count(str(path)) > _READINGS_OF_A_FILE:
                raise UserError(f"--flagfile is {path}, which includes itself")
            read.append(str(path))
            lines = (line.strip() for line in read_lines(path, f"--flagfile={path}"))
            own = [line for line in lines if line and not line.startswith(("#", "//"))]
            yield from _with_flag_files(own, read)
        else:
            yield argument


def _settle_devices(command: str) -> None:
    """Does what TensorFlow allows only before its runtime starts, as reading a corpus may start it.

    Memory growth is asked of the environment, which loads nothing and reaches child processes.
    """
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    if command in _DISTRIBUTED and os.environ.get("TF_CONFIG"):
        from experiments.training import devices

        devices.default_strategy()


def tell(message: str) -> None:
    """Prints one line to standard error."""
    print("deats:", printable(with_flags(message)), file=sys.stderr)


def with_flags(message: str) -> str:
    """`message` on one line, with each `argument` that it names as a --flag."""
    return _ARGUMENT.sub(r"--\1", " ".join(message.splitlines()))
