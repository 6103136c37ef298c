"""Running a job's items on this machine's cores. Each worker has one item at a time, so a death names its item."""

import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any, Generic, TypeVar

from realgap.errors import RealgapError
from realgap.training.work import describe
from realgap.training.workers.parcel import Parcel
from realgap.training.workers.process import Worker, hire

Item = TypeVar("Item")
Result = TypeVar("Result")

_KILLED = -9
"""The status that SIGKILL leaves, which is how the system takes memory back."""
_DYING_SECONDS = 5
"""How long a worker that has hung up may take to exit by itself."""
_PULSE_SECONDS = 1
"""How often to look for a dead worker whose own children hold its line open."""


@dataclass(frozen=True)
class Crash(Generic[Item]):
    """An item that was not finished. Some of its results may have come."""

    item: Item
    cause: str


class _CannotSend(Exception):
    """The job works in this process only."""


def on_cores(
    job: Callable[[Item], Iterable[Result]], items: Sequence[Item], jobs: int, threads: int = 1
) -> Generator[Result | Crash[Item]]:
    """The items' results as they come. An item that is killed beside others is tried again alone, since the memory
    that ran out may have been theirs."""
    waiting, jobs = deque(items), min(jobs, len(items))
    try:
        with closing(_pack(job)) as parcel:
            while waiting:
                killed = yield from _Shift(parcel, waiting, jobs, threads).work()
                yield from _Shift(parcel, killed, 1, threads).work()
    except _CannotSend as error:
        if jobs > 1:
            raise RealgapError(f"The model cannot be sent to other processes: {error}. Use --jobs 1.") from None
        for item in waiting:
            yield from job(item)


def _pack(job: object) -> Parcel:
    try:
        return Parcel(job)
    except (MemoryError, OSError):
        raise
    except Exception as error:  # pickling raises whatever an object's own code does
        raise _CannotSend(describe(error)) from None


class _Shift:
    """Workers that take items from a queue until it is empty, or as many have been killed as there are workers."""

    def __init__(self, parcel: Parcel, waiting: deque[Any], jobs: int, threads: int) -> None:
        self.parcel, self.waiting, self.jobs, self.threads = parcel, waiting, jobs, threads
        self.busy: dict[Worker, Any] = {}
        self.loading: set[Worker] = set()
        self.killed: deque[Any] = deque()

    def work(self) -> Generator[Any, None, deque[Any]]:
        """Gives the results and crashes, and returns the items that were killed."""
        try:
            self._fill()
            while self.busy:
                ready = wait([worker.line for worker in self.busy], _PULSE_SECONDS)
                heard = [worker for worker in self.busy if worker.line in ready or not worker.is_alive]
                results = [result for worker in heard for result in self._hear(worker)]
                self._fill()
                yield from results
        finally:
            for worker in self.busy:
                worker.stop()
        return self.killed

    @property
    def _has_work(self) -> bool:
        return bool(self.waiting) and len(self.killed) < self.jobs

    def _fill(self) -> None:
        hired = []
        while self._has_work and len(self.busy) < self.jobs:
            hired.append(worker := hire(self.threads))
            self.busy[worker] = self.waiting.popleft()
        for worker in hired:  # all have been started, since sending waits for each to listen
            self.loading.add(worker)
            worker.load(self.parcel)
            worker.run(self.busy[worker])

    def _hear(self, worker: Worker) -> list[Any]:
        reply, item = worker.reply(), self.busy[worker]
        if reply is None:
            return self._bury(worker)
        if not reply.loaded:
            self.waiting.appendleft(item)
            raise _CannotSend(reply.error)
        self.loading.discard(worker)
        if reply.finished and self._has_work:
            self.busy[worker] = self.waiting.popleft()
            worker.run(self.busy[worker])
        elif reply.finished:
            del self.busy[worker]
            worker.release()
        return [*reply.results, Crash(item, reply.error)] if reply.error else [*reply.results]

    def _bury(self, worker: Worker) -> list[Crash[Any]]:
        item, status = self.busy.pop(worker), worker.stop(_DYING_SECONDS)
        if worker in self.loading and not worker.is_new:  # it had quit, or died, before it was hired
            self.waiting.appendleft(item)
        elif worker in self.loading and status > 0:
            self.waiting.appendleft(item)
            raise _CannotSend("a worker could not start")
        elif status == _KILLED and self.jobs > 1:
            self.killed.append(item)
        else:
            return [Crash(item, _cause(status))]
        return []


def _cause(status: int) -> str:
    if status == _KILLED:
        return "its process killed, perhaps for lack of memory"
    if status < 0:
        return f"a crash of its process ({signal.strsignal(-status)})"
    return f"its process exiting with status {status}"
