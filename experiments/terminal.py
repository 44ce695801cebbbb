"""Tables for the terminal."""

from collections.abc import Container, Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

from data_pipeline.errors import printable

_WIDTH = 1000  # so that no cell wraps, and the text is the same in a file as on a screen


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Container[int] = ()) -> str:
    """Plain text with no final line break. The columns numbered in `right` are right-aligned."""
    columns = (Column(x, justify="right" if i in right else "left") for i, x in enumerate(header))
    grid = Table(*columns, box=None, padding=(0, 3, 0, 0), pad_edge=False)
    for row in rows:
        grid.add_row(*map(printable, row))
    lines = Console(width=_WIDTH, markup=False, emoji=False).render_lines(grid, pad=False)
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)
