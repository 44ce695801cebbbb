"""Does a plan's tasks in order: in this process, or side by side in processes of their own."""

import contextlib
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from pathlib import Path

from data_pipeline.errors import UserError
from experiments import user_code
from experiments.allocator import keep_freed_memory
from experiments.reproduce.work.tasks import Task
from experiments.silence import silence_tensorflow

_THREAD_COUNTS = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")


def work(
    tasks: Sequence[Task], jobs: int, deadline: float, log: Path
) -> Iterator[UserError | None]:
    """Works until `deadline`, a `time.time()`. Yields as each task ends, with its refusal if any.

    A task that is refused holds back only those that need it. `log` gets each task's cost.
    """
    waiting, running = list(tasks), set[futures.Future]()
    with _starter(jobs) as start:
        while True:
            waiting = [task for task in waiting if not task.done]
            ready = [task for task in waiting if _is_ready(task)] if time.time() < deadline else []
            for task in ready[: jobs - len(running)]:
                print(f"starting: {task.name}", file=sys.stderr)
                waiting.remove(task)
                running.add(start(_perform, task, deadline, log))
            if not running:
                return
            ended, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
            yield from (future.result() for future in ended)


def _is_ready(task: Task) -> bool:
    return all(run.outcome.exists() for run in (task.measures, task.follows) if run)


def _perform(task: Task, deadline: float, log: Path) -> UserError | None:
    began, used = time.monotonic(), time.process_time()
    try:
        task.perform(deadline)
    except UserError as error:
        return error
    finally:
        cost = {"cpu_seconds": time.process_time() - used, "seconds": time.monotonic() - began}
        with log.open("a") as file:
            rounded = {name: round(value, 1) for name, value in cost.items()}
            print(json.dumps({"task": task.name, **rounded}), file=file)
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
                worker.kill()  # or the pool would wait hours for its task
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
