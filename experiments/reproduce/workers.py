"""Makes units in order: in this process, or side by side in processes of their own."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from pathlib import Path

from data_pipeline.errors import UserError
from experiments import user_code
from experiments.allocator import keep_freed_memory
from experiments.reproduce.plan import Job
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study
from experiments.reproduce.work import make_unit
from experiments.silence import silence_tensorflow

_THREAD_COUNTS = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")


def work(
    study: Study, planned: Sequence[Job], jobs: int, deadline: float
) -> Iterator[UserError | None]:
    """Works until `deadline`, a `time.time()`. Yields as each unit ends, with any refusal."""
    waiting, running = list(planned), dict[futures.Future, Job]()
    with _starter(jobs) as start:
        while True:
            # A run that can fork from another waits for it, since that spares most of its steps.
            training = {x.system.name for x in (*waiting, *running.values()) if _trains(x.run)}
            ready = [x for x in waiting if not (x.run and _parent(x.run) in training)]
            for job in ready[: jobs - len(running)] if time.time() < deadline else []:
                waiting = [other for other in waiting if other is not job]
                running[start(_attempt, study, job, deadline)] = job
            if not running:
                return
            for ended in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                del running[ended]
                yield ended.result()


def _trains(run: Run | None) -> bool:
    return run is not None and not run.outcome.exists()


def _parent(run: Run) -> str | None:
    return run.parent.name if run.parent else None


def _attempt(study: Study, job: Job, deadline: float) -> UserError | None:
    try:
        make_unit(study, job, deadline)
    except UserError as error:
        return error
    return None


@contextlib.contextmanager
def _starter(jobs: int) -> Iterator[Callable[..., futures.Future]]:
    """Gives a function that starts a call, as `Executor.submit` does."""
    if jobs == 1:
        yield _call_here
        return
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    with futures.ProcessPoolExecutor(jobs, context, _settle, (user_code.imported,)) as pool:
        try:
            yield pool.submit
        except futures.BrokenExecutor:
            raise UserError("a job was killed, perhaps for lack of memory: lower --jobs") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # or the pool would wait hours for its unit
            raise


def _call_here(function: Callable[..., object], *arguments: object) -> futures.Future:
    future: futures.Future = futures.Future()
    future.set_result(function(*arguments))
    return future


def _settle(imports: Sequence[Path]) -> None:
    """Gives a worker one thread and no progress bar, and ties its life to its parent's."""
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"), TTY_COMPATIBLE="0")
    keep_freed_memory()
    silence_tensorflow()
    user_code.import_files(imports)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
