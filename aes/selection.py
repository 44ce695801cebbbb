"""From each sentence's probability to the sentences of a summary."""

import dataclasses

from data_pipeline.options import Options
from data_pipeline.settings import setting

SENTENCES = 3  # the paper's full-length summary


@dataclasses.dataclass(frozen=True, kw_only=True)
class Selection(Options):
    """The options of an extractive model's `summarize`."""

    argmax: bool = setting(False, "extract the sentences likelier than not (AES's Eq. 14)")
