"""usage: deats reproduce --data=SOURCE --out=DIR [--duc=SOURCE] [--preset=NAME] [--flag=value ...]

Trains what is missing, decodes, scores, and writes DIR/report.html with the papers' tables and
figures and a verdict on each claim.
"""

from absl import flags

from data_pipeline.errors import UserError
from experiments import data_flags


def define_flags(values: flags.FlagValues) -> None:
    data_flags.define(values)


def run(values: flags.FlagValues) -> None:
    raise UserError("reproduce is not in this build")
