"""A process that trains, so that its death is one training's and not the sweep's. It ends when its parent does."""

import atexit
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

from joblib.externals.loky.backend.process import LokyProcess

from realgap.training.work import describe
from realgap.training.workers.parcel import Parcel, own_modules, unpack

IDLE_SECONDS = 300
"""How long a worker waits for another sweep, which then need not import the libraries again. joblib's wait as long."""
_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_LOAD, _RUN, _FORGET = range(3)

_idle: list["Worker"] = []
_lock = threading.Lock()


class Reply(NamedTuple):
    """Some of an item's results."""

    results: Sequence[Any] = ()
    finished: bool = True
    error: str | None = None
    """What kept the worker from loading the job, or what the job raised."""
    loaded: bool = True


class Worker:
    def __init__(self, threads: int, imports: Sequence[str] = ()) -> None:
        self.threads = threads
        self.is_new = True
        """Whether it has never been idle, and so has no reason to quit."""
        self.line, theirs = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        limits = {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_LIMITS}
        limits = {name: os.environ.get(name, limit) for name, limit in limits.items()}
        # Unlike multiprocessing's own, this kind of process does not run the user's script again.
        self._process = LokyProcess(target=_serve, args=(theirs, lifeline, limits, imports), env=limits, daemon=True)
        with _lock, theirs, lifeline:
            _start_as_parent(self._process)

    def load(self, parcel: Parcel) -> None:
        with suppress(OSError):  # a death shows when the reply is awaited
            self.line.send((_LOAD, None))
            parcel.send(self.line, self._process.pid)

    def run(self, item: object) -> None:
        with suppress(OSError):
            self.line.send((_RUN, item))

    def reply(self) -> Reply | None:
        """None if the worker has died."""
        with suppress(EOFError, OSError):
            return self.line.recv() if self.line.poll() else None
        return None

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def release(self) -> None:
        """Have it drop its job's data, and keep it for the next sweep."""
        with suppress(OSError):
            self.line.send((_FORGET, None))
        self.is_new = False
        with _lock:
            _idle.append(self)

    def stop(self, patience: float = 0) -> int:
        """End it, unless it ends within so many seconds. Gives its exit status, which for a signal is negative."""
        self._process.join(patience)
        self._lifeline.close()
        self._process.terminate()
        self._process.join()
        self.line.close()
        return int(self._process.exitcode or 0)


def hire(threads: int) -> Worker:
    """An idle worker, or else a new one."""
    with _lock:
        for worker in _idle:
            if worker.threads == threads:
                _idle.remove(worker)
                return worker
    return Worker(threads)


def start_ahead(threads: int, *imports: str) -> None:
    """Have a worker import these modules while this process reads the data."""
    if not any(worker.threads == threads for worker in _idle):
        Worker(threads, imports).release()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def _start_as_parent(process: Any) -> None:
    """A daemon, as Dask's workers are, may start no process for fear of orphans. Ours leave none."""
    parent = multiprocessing.current_process()
    was_daemon, parent.daemon = parent.daemon, False
    try:
        process.start()
    finally:
        parent.daemon = was_daemon


def _serve(line: Connection, lifeline: Connection, limits: dict[str, str], imports: Sequence[str]) -> None:
    """What a worker process does: it follows orders until it has been idle too long or the line closes."""
    started, job = time.time(), None
    _end_with_parent(lifeline)
    multiprocessing.current_process().daemon = False  # a training may start processes of its own
    gc.disable()  # imports leave little to collect, and are slowed by the looking
    for name in imports:
        importlib.import_module(name)
    with suppress(EOFError, ConnectionError):
        while line.poll(IDLE_SECONDS if job is None else None):
            order, item = line.recv()
            if order == _RUN and job is not None:
                _run(job, item, line)
            elif order == _FORGET:
                job = None
            elif order == _LOAD and _code_changed_since(started):
                return
            elif order == _LOAD:
                job = _load(line, limits)
                if not gc.isenabled():
                    gc.freeze()
                    gc.enable()


def _load(line: Connection, limits: dict[str, str]) -> Any:
    try:
        job = unpack(line, limits)
    except (Exception, SystemExit) as error:
        line.send(Reply(error=describe(error), loaded=False))
        return None
    line.send(Reply(finished=False))
    return job


def _run(job: Any, item: object, line: Connection) -> None:
    """The last result goes with the word that it is the last, so the next item comes while that one is saved."""
    held: list[Any] = []
    error = None
    try:
        for result in job(item):
            if held:
                line.send(Reply(held, finished=False))
            held = [result]
    except Exception as raised:
        error = describe(raised)
    sys.stdout.flush()
    line.send(Reply(held, error=error))


def _code_changed_since(moment: float) -> bool:
    """Whether a module that this worker holds has been edited, so that only a new worker would run it as it is."""
    files = [Path(str(module.__file__)) for _, module in own_modules()]
    return any(not file.exists() or file.stat().st_mtime > moment for file in files)


def _end_with_parent(lifeline: Connection) -> None:
    """Nothing is ever sent on the lifeline. It closes when the parent ends, however that comes about."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    if sys.platform == "linux":
        import fcntl

        # The kernel then kills this process and any that it started, even while a library holds the GIL.
        os.setpgrp()
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
