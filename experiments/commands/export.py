"""usage: deats export [--model=MODEL] [--flag=value ...] --out=FOLDER

Writes DEATS as a TensorFlow SavedModel, with its vocabulary and beam search inside the graph. It
turns the tokens of articles into the tokens of their summaries, and runs without this package.
"""

from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from data_pipeline.files import is_free
from experiments import cli, models
from experiments.commands.flags import model_flags, setting_flags


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", "deats", "deats, a run folder or a .keras file.", **own)
    flags.DEFINE_string("out", None, "The folder to write: a new one, or an empty one.", **own)
    flags.DEFINE_string("decoding", "reader", "reader, paper or duc, as in summarize.", **own)
    model_flags.define(values)
    model_flags.define_xla(values)
    setting_flags.define(values, models.SEARCH_OPTIONS)


def run(values: flags.FlagValues) -> None:
    if not values.out:
        raise UserError("--out is missing: expected the folder to write, as in --out=served/1")
    folder = Path(values.out).resolve()
    if not is_free(folder):
        raise UserError(f"--out is {values.out}, which is taken: expected a new or empty folder")
    options = setting_flags.given(values, models.SEARCH_OPTIONS)
    models.export(models.load(values.model), folder, decoding=values.decoding, **options)
    cli.tell(f"wrote {values.out}")
