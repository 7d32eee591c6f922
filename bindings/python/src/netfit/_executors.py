"""Runs jobs here or on an executor's workers."""

from collections.abc import Iterator
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager

from ._process import Error, Job, Outcome, run
from ._types import Progress


def run_all(jobs: list[Job], executor: Executor | None, progress: Progress | None) -> list[Outcome]:
    """Returns the outcomes in the jobs' order. A job can be run again, so an executor may retry it when a worker dies."""
    if executor is None:
        outcomes = []
        for number, job in enumerate(jobs):
            with _blaming(number, len(jobs)):
                outcomes.append(run(job, _part_of(progress, number, len(jobs)), once=True))
        return outcomes
    if hasattr(executor, "get_executor"):  # a Dask client, whose own futures are of another kind
        executor = executor.get_executor()
    futures = {}
    try:
        for number, job in enumerate(jobs):
            futures[executor.submit(run, job)] = number
        for done, future in enumerate(as_completed(futures), start=1):
            with _blaming(futures[future], len(jobs)):
                future.result()
            if progress is not None:
                progress(done / len(jobs), f"{done} of {len(jobs)} done")
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _part_of(progress: Progress | None, number: int, count: int) -> Progress | None:
    return None if progress is None else lambda done, doing: progress((number + done) / count, doing)


@contextmanager
def _blaming(number: int, count: int) -> Iterator[None]:
    try:
        yield
    except Error as error:
        if count > 1:
            error.add_note(f"This is item {number} of the list, counting from 0.")
        raise
