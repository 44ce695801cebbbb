"""The reasons to pause a run: Ctrl-C, SIGTERM, the end of a time budget, or a given step."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator
from typing import Any, Self


class Pause:
    """While entered, turns the first signal into a request, so that the step in hand is saved."""

    def __init__(self, minutes: float | None, until: int | None = None) -> None:
        self._until = math.inf if until is None else until
        self._deadline = math.inf if minutes is None else time.monotonic() + 60 * minutes
        self._handlers: dict[int, Any] = {}
        self.interrupted = self._impatient = False

    @property
    def wanted(self) -> bool:
        return self.interrupted or time.monotonic() >= self._deadline

    def is_past(self, step: int) -> bool:
        return step >= self._until

    @contextlib.contextmanager
    def cutting_short(self) -> Iterator[None]:
        """Leaves the block when a signal comes. It is for long work that changes nothing."""
        self._impatient = True
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            self._impatient = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._handlers[number] = signal.signal(number, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True
        self.__exit__()  # a second signal acts at once
        if self._impatient:
            raise KeyboardInterrupt
