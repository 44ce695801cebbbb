"""usage: python -m benchmarks --data=SOURCE [--only=NAME,...] [--flag=value ...]

Runs deats and its peers in turn on the CPU, each in a process of its own, and prints a Markdown
table. The peers are installed on first use. Nothing else should be running.
"""

import os
import platform
import sys
import tempfile
import time
from importlib import metadata
from pathlib import Path

from absl import flags

from benchmarks import comparisons, table, training
from benchmarks.bench import Bench
from benchmarks.processes import Failure
from data_pipeline.errors import UserError
from data_pipeline.sources import cache_folder
from experiments.commands.flags import data_flags

COMPARISONS = {
    "training": training.with_coverage,
    "training-plain": training.without_coverage,
    "training-shuffled": training.shuffled,
    "training-study": training.at_the_studys_size,
    "training-shortlist": training.shortlisted,
    "output-layer": training.output_layer,
    "compiled": training.compiled_step,
    "search": comparisons.beam_search,
    "search-shortlist": comparisons.shortlisted_search,
    "abstracts": comparisons.abstracts,
    "aes-training": training.extractive,
    "extracts": comparisons.extracts,
    "rouge": comparisons.rouge,
    "prepare": comparisons.prepare,
    "start": comparisons.cold_start,
    "steps": training.steady_steps,
}


def define_flags(values: flags.FlagValues) -> None:
    data_flags.define(values)
    flags.DEFINE_list("only", list(COMPARISONS), "The comparisons to run.", flag_values=values)
    flags.DEFINE_string(
        "peers", None, "The folder of the peers' venv; else in the cache.", flag_values=values
    )
    flags.DEFINE_integer("repeats", 3, "Timings behind a median.", 1, 50, flag_values=values)
    flags.DEFINE_float(
        "scale", 1, "Shrinks the batches and the counts, for a trial run.", 0, 1, flag_values=values
    )


def run(values: flags.FlagValues) -> int:
    """Prints each row as it comes. A comparison that fails does not stop the others."""
    if unknown := set(values.only) - COMPARISONS.keys():
        raise UserError(f"--only names {min(unknown)!r}: expected any of {', '.join(COMPARISONS)}")
    corpus, started, status = data_flags.corpus(values), time.monotonic(), 0
    peers = Path(values.peers or cache_folder() / "peers").resolve()
    with tempfile.TemporaryDirectory(prefix="deats-benchmarks-") as scratch:
        bench = Bench(corpus, peers, Path(scratch), values.repeats, values.scale)
        print(f"{_machine()}. NumPy multiplies matrices at {bench.matrix_rate()}.")
        print(f"Medians of {values.repeats}, with their range, at --scale={values.scale:g}.\n")
        print(table.HEADER, flush=True)
        for name in values.only:
            try:
                for row in COMPARISONS[name](bench):
                    print(row, flush=True)
            except (Failure, UserError) as error:
                print(f"benchmarks: error: {name} failed: {error}", file=sys.stderr)
                status = 1
    print(f"\nThe run took {(time.monotonic() - started) / 60:.1f} minutes.")
    return status


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    versions = [f"{name} {metadata.version(name)}" for name in ("TensorFlow", "Keras", "NumPy")]
    return (
        f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB; "
        f"{platform.system()}, Python {platform.python_version()}, {', '.join(versions)}"
    )


def main(arguments: list[str]) -> int:
    values = flags.FlagValues()
    define_flags(values)
    if {"-h", "--help"}.intersection(arguments):
        listing = [line for line in values.get_help().splitlines() if line.startswith(" ")]
        print(__doc__, *listing, sep="\n")
        return 0
    try:
        if rest := values(["benchmarks", *arguments])[1:]:
            raise UserError(f"unexpected argument {rest[0]!r}: expected only flags")
        return run(values)
    except (UserError, flags.Error, Failure, OSError) as error:
        print(f"benchmarks: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
