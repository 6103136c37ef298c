"""Fingerprints of data and recipes, the same in every process."""

import dis
import functools
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Set
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})


def fingerprint(value: object) -> str:
    """A hash of plain data, arrays, frames, an estimator's parameters or a function's code.

    The user's own functions and classes count by their code and by what they refer to, so a changed
    constant or helper is seen. Installed libraries count by name. Runs store these hashes, so what goes into one
    must not change.
    """
    digest = hashlib.sha256()
    for piece in _pieces(value, ()):
        digest.update(piece if isinstance(piece, memoryview) else piece.encode(errors="backslashreplace"))
        digest.update(b"\0")
    return digest.hexdigest()


def _pieces(value: Any, parents: tuple[int, ...]) -> Iterator[str | memoryview]:
    if value is None or isinstance(value, str | bytes | int | float | complex | range | np.generic):
        yield repr(value)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype.str}{value.shape}"
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
    elif id(value) not in parents:
        yield f"<{_name(type(value))}"
        for part in _parts(value):
            yield from _pieces(part, (*parents, id(value)))
        yield ">"


def _parts(value: Any) -> list[Any]:
    match value:
        case list() | tuple():
            return list(value)
        case np.ndarray():
            return [repr(value.tolist())]
        case Mapping():
            return sorted(value.items(), key=lambda item: fingerprint(item[0]))
        case Set():
            return sorted(map(fingerprint, value))
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case property():
            return [value.fget, value.fset]
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names]
        case MethodType():
            return [value.__func__, value.__self__]
        case ModuleType():
            return [value.__name__]
        case FunctionType() | type() if not is_own(value):
            return [_name(value)]
        case FunctionType():
            return [value.__code__, value.__defaults__, value.__kwdefaults__, _referred_to(value), _imported_by(value)]
        case type():
            members = vars(value).items()
            own = {name: each for name, each in members if callable(each) or not name.startswith(("__", "_abc"))}
            return [value.__qualname__, value.__bases__, own]

    import narwhals as nw

    if nw.dependencies.is_into_dataframe(value):
        return [(column.name, column.to_numpy()) for column in nw.from_native(value, eager_only=True).iter_columns()]
    if isinstance(value, np.random.RandomState):
        return [value.get_state()]
    if hasattr(value, "get_params"):
        return [type(value), value.get_params(deep=False)]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if state := getattr(value, "__dict__", None):
        return [type(value), {name: each for name, each in state.items() if is_own(type(value)) or name[0] != "_"}]
    return [repr(value).split(" at 0x")[0]]


def _referred_to(function: FunctionType) -> list[Any]:
    """The globals and enclosed variables that a function uses, and what it takes from the user's modules."""
    names = {name for code in _with_nested(function.__code__) for name in code.co_names}
    steps = pairwise(_instructions(function))
    read = {step.argval for step, after in steps if isinstance(step.argval, str) and not _adds(after)}

    def as_input(name: str, value: Any) -> Any:
        """What a function only adds to is its output, so what that holds so far is no part of the recipe."""
        return type(value)() if name not in read and type(value) in (list, set) else value

    used = map(function.__globals__.get, sorted(names))
    scopes = [function.__globals__, *(vars(each) for each in used if isinstance(each, ModuleType) and is_own(each))]
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    enclosed = [as_input(name, cell.cell_contents) for name, cell in cells]
    names = {name for name in names if not name.startswith("__")}
    return [enclosed, *({name: as_input(name, scope[name]) for name in names & scope.keys()} for scope in scopes)]


def _imported_by(function: FunctionType) -> list[bytes]:
    """The source of the user's modules that a function imports as it runs."""
    sources = []
    for name in sorted(set(_imports(function))):
        for candidate in (name, f"{function.__globals__.get('__package__')}.{name}"):  # absolute, or relative
            for folder in sys.path:
                stem = Path(folder, *candidate.split("."))
                files = [file for file in (Path(f"{stem}.py"), stem / "__init__.py") if os.path.isfile(file)]  # noqa: PTH113
                sources += [file.read_bytes() for file in files if not _is_installed(str(file), candidate)]
    return sorted(set(sources))


def _imports(function: FunctionType) -> Iterator[str]:
    module = ""
    for step in _instructions(function):
        if step.opname == "IMPORT_NAME":
            yield (module := step.argval)
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}".lstrip(".")


def _adds(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in ("append", "extend", "add")


def _instructions(function: FunctionType) -> list[dis.Instruction]:
    return [step for code in _with_nested(function.__code__) for step in dis.get_instructions(code)]


def _with_nested(code: CodeType) -> list[CodeType]:
    """A function's code, and that of the functions and comprehensions inside it."""
    return [code, *(inner for each in code.co_consts if isinstance(each, CodeType) for inner in _with_nested(each))]


def is_own(thing: Any) -> bool:
    """Whether a module, class or function is the user's code, as opposed to Python's or a library's."""
    name = thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__)
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return name == "__main__" or not _is_installed(file, name)


def _is_installed(file: str, module: str) -> bool:
    package = module.partition(".")[0]
    return file.startswith(_LIBRARIES) or "site-packages" in file or package in {*sys.stdlib_module_names, "realgap"}


def _name(thing: Any) -> str:
    return f"{str(thing.__module__).partition('.')[0]}.{thing.__qualname__}"
