"""usage: deats rouge --summaries=FILE --references=FILE[,FILE...] [--flag=value ...]

Scores summaries with ROUGE-1 to 4 and L, as ROUGE-1.5.5 would. A file is JSON Lines of
{"id", "summary"} with a sentence a line inside "summary", or plain text with a summary a line.
A folder has a file for each summary, with a sentence a line.
Rows pair by id where both files have ids, and otherwise by position.
"""

from absl import flags

from data_pipeline.errors import UserError
from experiments.commands.flags import data_flags, scoring_flags
from experiments.evaluation.summary_files import SummaryFile, read_summaries
from experiments.scoring import Scores, score_all
from experiments.scoring.report import report


def define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("summaries", None, "The file of summaries to score.", flag_values=values)
    flags.DEFINE_multi_string(
        "references", [], "Files that each hold one reference a document.", flag_values=values
    )
    data_flags.define_options(values, "encoding")
    scoring_flags.define(values)
    scoring_flags.define_report(values)


def run(values: flags.FlagValues) -> None:
    for name in ("summaries", "references"):
        if not values[name].value:
            raise UserError(f"--{name} is missing: expected a file of summaries")
    encoding = data_flags.options(values).encoding
    system = read_summaries(values.summaries, encoding)
    targets = [read_summaries(name, encoding) for name in scoring_flags.listed(values.references)]
    first = next((file for file in [*targets, system] if None not in file.ids), targets[0])

    def paired(file: SummaryFile) -> SummaryFile:
        return file.paired_with(first.ids, str(first.path))

    system, targets = paired(system), [paired(file) for file in targets]
    other = paired(read_summaries(values.against, encoding)) if values.against else None
    references = list(zip(*(file.sentences() for file in targets), strict=True))

    def scored(file: SummaryFile) -> Scores:
        ways = {"split" if each.plain else "as-given" for each in [file, *targets]}
        notes = {"words": "as-given", "sentences": "+".join(sorted(ways))}
        return score_all(file.sentences(), references, notes=notes, **scoring_flags.given(values))

    print(report(scored(system), scored(other) if other else None, values.format))
