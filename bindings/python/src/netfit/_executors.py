"""Runs jobs here or on an executor's workers."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ._process import Error, Job, Outcome, run
from ._types import Progress

T = TypeVar("T")


def run_all(jobs: list[Job], executor: Executor | None, progress: Progress | None) -> list[Outcome]:
    """Returns the outcomes in the jobs' order."""
    if executor is not None:
        return _gather([partial(run, job) for job in jobs], executor, progress, len(jobs))
    outcomes = []
    for number, job in enumerate(jobs):
        with _blaming(number, len(jobs)):
            outcomes.append(run(job, _part_of(progress, number, len(jobs)), once=True))
    return outcomes


def run_chains(job: Job, chains: int, executor: Executor, progress: Progress | None) -> list[Outcome]:
    """Runs a fit's chains in one batch for each worker, so that the graph is sent to each once."""
    batches = min(chains, _worker_count(executor) or chains)
    tasks = [partial(_run_batch, job, range(first, chains + 1, batches)) for first in range(1, batches + 1)]
    return [outcome for batch in _gather(tasks, executor, progress, 1) for outcome in batch]


def _run_batch(job: Job, chains: range) -> list[Outcome]:
    command, *rest = (argument for argument in job.arguments if not argument.startswith("--chains="))
    return [run(replace(job, arguments=[command, f"--chain={chain}", *rest])) for chain in chains]


def _worker_count(executor: Executor) -> int:
    """Asks Dask, mpi4py or the standard library's pools, which have no common way to say. It is 0 for any other."""
    if hasattr(executor, "nthreads"):
        return len(executor.nthreads())
    return getattr(executor, "num_workers", 0) or getattr(executor, "_max_workers", 0)


def _gather(tasks: Sequence[Callable[[], T]], executor: Executor, progress: Progress | None, graphs: int) -> list[T]:
    """A task can be run again, so an executor may retry it when a worker dies."""
    if hasattr(executor, "get_executor"):  # a Dask client, whose own futures are of another kind
        executor = executor.get_executor(pure=False)
    futures = {}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Dask's advice is to send data once, as this does
            for number, task in enumerate(tasks):
                futures[executor.submit(task)] = number
        for done, future in enumerate(as_completed(futures), start=1):
            with _blaming(futures[future], graphs):
                future.result()
            if progress is not None:
                progress(done / len(tasks), f"{done} of {len(tasks)} done")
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
