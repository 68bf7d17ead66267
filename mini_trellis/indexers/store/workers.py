"""Shares a large backlog among worker processes, since most of indexing is Python's work.

A worker is a fresh interpreter: forking beside Tantivy's threads is unsafe, and `multiprocessing` would import the
main module of a program that uses us as a library. Each worker writes its own segments, so only the small results of
its jobs cross the pipe. The caller takes jobs too, and at the end does whatever a worker left undone.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, Generic, TypeVar

from mini_trellis.indexers.store.manifest import Segment
from mini_trellis.indexers.store.plan import Batch
from mini_trellis.indexers.store.segments import SegmentWriter

Job = TypeVar("Job")
Result = TypeVar("Result")
Queued = TypeVar("Queued")

_MOST_WORKERS = 16


def run_jobs(
    work: Callable[[Job, Batch], Result],
    jobs: Sequence[Job],
    batch: Batch,
    most_workers: int,
    on_done: Callable[[Job], object] = lambda _: None,
) -> list[Result]:
    """Calls `work(job, batch)` for each job, and returns the results in order.

    Up to `most_workers` processes share the jobs, this one included. `work`, the jobs and their results must pickle.
    Jobs start in the order given, so put any huge ones first.
    """
    results: dict[int, Result] = {}
    count = min(most_workers, _cores(), _MOST_WORKERS, len(jobs))
    if count > 1 and isinstance(batch, SegmentWriter):
        results = _share(work, jobs, batch, count - 1, on_done)
    for number, job in enumerate(jobs):
        if number not in results:
            results[number] = work(job, batch)
            on_done(job)
    return [results[number] for number in range(len(jobs))]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _share(
    work: Callable[[Job, Batch], Result],
    jobs: Sequence[Job],
    batch: SegmentWriter,
    helpers: int,
    on_done: Callable[[Job], object],
) -> dict[int, Result]:
    """Works through the jobs beside some worker processes. A job whose worker died has no result."""
    waiting: SimpleQueue[tuple[int, Job]] = SimpleQueue()
    for numbered in enumerate(jobs):
        waiting.put(numbered)
    finished: SimpleQueue[int] = SimpleQueue()
    setup = (work, batch.folder, batch.segment_chars)
    # Each worker is dealt its first job, so none is started for nothing.
    workers = [
        _Worker[Job, Result](setup, chain([waiting.get()], _taken_from(waiting)), finished) for _ in range(helpers)
    ]
    for worker in workers:
        worker.start()
    results: dict[int, Result] = {}
    try:
        for number, job in _taken_from(waiting):
            results[number] = work(job, batch)
            for done in (number, *_taken_from(finished)):
                on_done(jobs[done])
        batch.finish_segment()  # The workers are finishing theirs now.
    finally:
        list(_taken_from(waiting))  # If we give up early, the workers get no further jobs.
        for worker in workers:
            worker.join()
    for done in _taken_from(finished):
        on_done(jobs[done])
    for worker in workers:
        results |= worker.results
        batch.segments += worker.segments
        batch.deleted += worker.deleted
    return results


def _taken_from(queue: SimpleQueue[Queued]) -> Iterator[Queued]:
    """Takes items from a queue until it is empty."""
    with suppress(Empty):
        while True:
            yield queue.get_nowait()


class _Worker(Thread, Generic[Job, Result]):
    """Feeds one process. Its results count only once it has finished its last segment."""

    def __init__(self, setup: object, jobs: Iterator[tuple[int, Job]], finished: SimpleQueue[int]) -> None:
        super().__init__(daemon=True)
        self.results: dict[int, Result] = {}
        self.segments: list[Segment] = []
        self.deleted: list[str] = []
        self._setup = setup
        self._jobs = jobs
        self._finished = finished

    def run(self) -> None:
        # -P keeps the project's own folder off the path. Ours is added for a caller that found us through its own.
        package_home = os.path.abspath(os.path.join(__file__, *[os.pardir] * len(__name__.split("."))))
        start = f"import sys; sys.path.append({package_home!r}); from {__name__} import serve; serve()"
        with (
            suppress(OSError, EOFError, pickle.UnpicklingError),
            subprocess.Popen(
                [sys.executable, "-P", "-c", start],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process,
        ):
            assert process.stdin and process.stdout
            self._feed(process.stdin, process.stdout)

    def _feed(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        _send(requests, self._setup)
        for numbered in self._jobs:
            _send(requests, numbered)
            self._finished.put(pickle.load(replies))
        _send(requests, None)
        self.results, self.segments, self.deleted = pickle.load(replies)


def serve() -> None:
    """Runs in a worker. Until the end it replies with job numbers alone, so that neither side blocks on a full pipe."""
    gc.disable()
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    work, folder, segment_chars = pickle.load(requests)
    batch = SegmentWriter(folder, segment_chars)
    results = {}
    while request := pickle.load(requests):
        number, job = request
        results[number] = work(job, batch)
        _send(replies, number)
        gc.collect(0)
    batch.finish_segment()
    _send(replies, (results, batch.segments, batch.deleted))
    os._exit(0)  # The caller waits for us, and nothing is left to tear down.


def _send(pipe: IO[bytes], value: Any) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()
