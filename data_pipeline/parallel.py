"""Maps a function over a stream on all cores, in order and in bounded memory."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 200
_CHUNKS_WORTH_WORKERS = 12


def map_chunks(function: Callable[[list[Item]], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`function` of each run of consecutive `items`. A short stream stays in this process."""
    stream = iter(items)
    chunks = iter(lambda: list(itertools.islice(stream, _CHUNK)), [])
    yield from map(function, itertools.islice(chunks, _CHUNKS_WORTH_WORKERS))
    if not (first := next(chunks, None)):
        return
    workers = loky.cpu_count()
    pending: collections.deque[loky.Future] = collections.deque()
    # Unlike multiprocessing's, loky's workers neither fork TensorFlow nor rerun the user's script.
    with loky.ProcessPoolExecutor(workers) as pool:
        for chunk in itertools.chain([first], chunks):
            pending.append(pool.submit(function, chunk))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
