"""Spread work over every core, in forked processes that never outlive the command."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from tqdm import tqdm

from regwidgets.errors import CourseError

Item = TypeVar("Item")
# Workers inherit the task when they are forked. It holds too much to be pickled.
_inherited: list[Callable[[int], None]] = []


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def for_each(task: Callable[[Item], None], items: Sequence[Item], jobs: int, label: str) -> None:
    """Call the task on every item, with a progress bar on a terminal."""
    if not items:
        return
    _inherited[:] = [lambda number: task(items[number])]
    lifeline, held = os.pipe()
    gc.freeze()  # Otherwise each worker's collector would copy every inherited page.
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(jobs, len(items)), context, _start, (lifeline, held))
    try:
        futures = [pool.submit(_call, number) for number in range(len(items))]
        tqdm.monitor_interval = 0  # Its thread would still be running at the next fork.
        for future in tqdm(as_completed(futures), label, len(items), leave=False, disable=None):
            future.result()
        pool.shutdown()
    except BrokenProcessPool as error:
        raise CourseError(
            "a grading process was ended from outside, perhaps for lack of memory. Run the same "
            "command again to resume, with fewer --jobs if it happens twice."
        ) from error
    finally:
        os.close(held)
        pool.shutdown()  # With the lifeline cut, this does not wait for the remaining items.
        os.close(lifeline)
        _inherited.clear()


def _start(lifeline: int, held: int) -> None:
    os.close(held)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_when_cut, args=[lifeline], daemon=True).start()


def _leave_when_cut(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(1)


def _call(number: int) -> None:
    _inherited[0](number)
