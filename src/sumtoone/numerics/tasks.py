"""Independent tasks, in series or on an executor, and a progress bar for long fits."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

_T = TypeVar("_T")
_PATIENCE = 2.0  # seconds before a bar appears
# What inner loops call so that the outermost bar, the only one shown, keeps moving.
_pulse: ContextVar[Callable[[], None] | None] = ContextVar("pulse", default=None)


@contextmanager
def progress(title: str, unit: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each step.

    A bar appears once the work has taken a while, on a terminal or in a notebook only.
    """
    if outer := _pulse.get():
        yield outer
        return
    began, done = time.monotonic(), 0
    update: Callable[[int], object] | None = None

    def advance(steps: int = 1) -> None:
        nonlocal done, update
        done += steps
        if update is not None:
            update(steps)
        elif time.monotonic() - began > _PATIENCE:
            from tqdm.auto import tqdm

            bar = tqdm(
                desc=title, unit=unit, total=total, initial=done, leave=False, disable=None,
                miniters=0,
            )  # fmt: skip
            update = cleanup.enter_context(bar).update

    with ExitStack() as cleanup:
        cleanup.callback(_pulse.reset, _pulse.set(lambda: advance(0)))
        yield advance


def run_tasks(
    tasks: Sequence[Callable[[], _T]],
    executor: Executor | None,
    advance: Callable[[], None] = lambda: None,
) -> list[_T]:
    """The results of the tasks, in order. An error or Ctrl-C cancels those not yet started."""
    futures = []
    results = []
    try:
        if executor is not None:
            for task in tasks:
                futures.append(executor.submit(_quietly, task))
        for wait in [future.result for future in futures] or tasks:
            results.append(wait())
            advance()
    except BaseException:
        for future in futures:
            future.cancel()
        raise
    return results


def _quietly(task: Callable[[], _T]) -> _T:
    """Run a task on a worker, where it must not draw a bar of its own."""
    token = _pulse.set(lambda: None)
    try:
        return task()
    finally:
        _pulse.reset(token)
