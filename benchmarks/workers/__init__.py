"""What is timed, each function in a process of its own. It takes and gives what JSON can hold.

The peers' workers run in their venv, and import nothing of deats.
"""

import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
