"""A job packed for a worker process, with what the worker needs to run it as this process would."""

import mmap
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from multiprocessing import reduction
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

import cloudpickle

from realgap.data.fingerprint import is_own

_WORTH_SHARING = 2**20
"""Bytes. A smaller array is quicker to copy."""


class Parcel:
    """Large arrays lie in one file that all workers map. It has no name, so no kill can leave it behind."""

    def __init__(self, job: object) -> None:
        self._file: Any = None
        self._spans: list[slice] = []
        self._job = cloudpickle.dumps(job, protocol=5, buffer_callback=self._share if os.name == "posix" else None)
        self._surroundings = os.getcwd(), list(sys.path), dict(os.environ), _settings()  # noqa: PTH109

    def _share(self, buffer: pickle.PickleBuffer) -> bool:
        """Whether the buffer is to stay in the pickle."""
        if buffer.raw().nbytes < _WORTH_SHARING:
            return True
        if self._file is None:
            in_memory = sys.platform == "linux"
            self._file = os.fdopen(os.memfd_create("realgap"), "w+b") if in_memory else tempfile.TemporaryFile()  # noqa: SIM115
        start = self._file.seek(-self._file.tell() % mmap.PAGESIZE, os.SEEK_CUR)
        self._spans.append(slice(start, start + self._file.write(buffer.raw())))
        self._file.flush()
        return False

    def send(self, line: Connection, pid: int) -> None:
        line.send((self._job, self._spans, self._surroundings))
        if self._spans:
            reduction.send_handle(line, self._file.fileno(), pid)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


def unpack(line: Connection, defaults: dict[str, str]) -> Any:
    """The job that a parcel sent. `defaults` are environment variables that the sender's own overrule."""
    job, spans, (folder, sys.path[:], environment, settings) = line.recv()
    buffers = []
    if spans:
        with os.fdopen(reduction.recv_handle(line), "rb") as file:
            shared = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        buffers = [shared[span] for span in spans]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(defaults | environment)
    loaded = pickle.loads(job, buffers=buffers)
    for name, module in own_modules():
        vars(module).update(settings.get(name, {}))
    return loaded


def own_modules() -> Iterator[tuple[str, ModuleType]]:
    """The user's modules that have been imported from a file. A script or notebook travels inside the job."""
    for name, module in list(sys.modules.items()):
        from_file = isinstance(module, ModuleType) and vars(module).get("__file__") and module.__name__ == name
        if from_file and name != "__main__" and is_own(module):
            yield name, module


def _settings() -> dict[str, dict[str, Any]]:
    """The plain variables of the user's modules, which may have been set since the import: `models.DEPTH = 5`."""
    return {
        name: {key: value for key, value in vars(module).items() if not key.startswith("_") and _is_plain(value)}
        for name, module in own_modules()
    }


def _is_plain(value: object, depth: int = 4) -> bool:
    if type(value) is dict:
        value = [*value, *value.values()]
    if isinstance(value, list | tuple) and type(value) in (list, tuple):
        return depth > 0 and all(_is_plain(each, depth - 1) for each in value)
    return type(value) in (type(None), bool, int, float, str)
