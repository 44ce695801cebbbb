"""Tables of scores, whatever their format. All their strings are plain text."""

import dataclasses
from collections.abc import Sequence

from experiments.scoring.estimates import Interval


@dataclasses.dataclass(frozen=True)
class Cell:
    """Our figure beside a paper's. `text` is a figure's marks, or says why there is none."""

    value: Interval | float | None = None
    quoted: float | None = None
    text: str = ""
    style: str = ".2f"
    deviation: float | None = None  # between seeds
    corpus: str = ""  # that of the quoted figure, where it is not ours

    def number(self, value: float) -> str:
        return format(value, self.style)

    @property
    def ours(self) -> str:
        value = self.value.mean if isinstance(self.value, Interval) else self.value
        spread = "" if self.deviation is None else f" ± {self.number(self.deviation)}"
        return f"{'' if value is None else self.number(value)}{spread} {self.text}".strip()

    @property
    def interval(self) -> str:
        if not isinstance(self.value, Interval):
            return ""
        return f"[{self.number(self.value.low)}, {self.number(self.value.high)}]"

    @property
    def theirs(self) -> str:
        source = f" for {self.corpus}" if self.corpus else ""
        return "" if self.quoted is None else f"quoted{source}: {self.number(self.quoted)}"

    def __str__(self) -> str:
        ours = f"{self.ours} {self.interval}".strip()
        return f"{ours} ({self.theirs})" if ours and self.theirs else ours or self.theirs


TableRow = list[str | Cell]


@dataclasses.dataclass(frozen=True)
class Table:
    """`key` names its files."""

    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    notes: Sequence[str] = ()
