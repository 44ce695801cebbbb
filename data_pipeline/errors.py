"""What the user is told: one error for their mistakes, one warning for what they should know."""

import re

# Control codes but for tabs and line ends, and the marks that reverse the direction of text.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]|\r(?!\n)")


def printable(text: str) -> str:
    """`text` with its control codes spelled out as JSON does, so that no terminal obeys them."""
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


class UserError(ValueError):
    """A mistake in the user's input. The message is one line that names the cause.

    It names an argument in backquotes, alone or with a value, as in `max_length=20`. The command
    line prints that as the flag of the same name, and does the same for a warning.
    """

    def __str__(self) -> str:
        return printable(super().__str__())


class InputWarning(UserWarning):
    """The input was used, but not wholly or not as the user may expect."""

    def __str__(self) -> str:
        return printable(super().__str__())


def check_format(what: str, found: object, supported: int) -> None:
    """Refuses something stored in a format version that this release cannot read."""
    if not isinstance(found, int) or found < 1:
        raise UserError(f"{what} has no format version: it is damaged, or deats did not write it")
    if found > supported:
        raise UserError(
            f"{what} has format version {found}, and this release reads up to {supported}: "
            "upgrade deats"
        )
