"""Files as text, whatever their compression, encoding and line ends. One past the limits is refused unread."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import IO, Any, TextIO

import numpy as np

from realgap.errors import RealgapError
from realgap.limits import MOST, check_size
from realgap.notes import Note

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_MOST_CHAOS = {"utf_8": math.inf, "utf_16": math.inf, "utf_32": math.inf, "cp1252": 0.75}
"""The encodings that are tried, in order, and how untidy each may look to charset-normalizer. Other text is next
to never valid Unicode, but nearly any bytes are valid Windows-1252. Given more to choose from, it errs on tables."""
_UTF_8 = "utf-8-sig"
_EXAMPLES = "utf-8, cp1252, cp1250, cp1251, mac-roman, gbk or shift-jis"
_NAME_IT = f"name its encoding with --encoding, such as {_EXAMPLES}."
_SAMPLE_BYTES = 2**18
_NOT_ASCII = bytes(range(128, 256))
MOST_PACKING, _TRUSTED_BYTES = 500, 2**29
"""No real table shrinks this much, so one that does is refused once it passes half a gigabyte."""
JSON_FIX = "Write one object per line."
_BLOCK = 2**22
_UTF_16 = {b"\xff\xfe": "<u2", b"\xfe\xff": ">u2"}


def _open_zip(file: IO[bytes]) -> IO[bytes]:
    return zipfile.ZipFile(file).open(_only_member(Path(file.name)))


_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
    ".zst": zstd.open,
}


def inner_suffix(path: Path) -> str:
    """The extension that names the format: ".csv" for "scores.CSV.gz"."""
    suffix = path.suffix.lower()
    if suffix in _OPENERS:
        return PurePath(_only_member(path) if suffix == ".zip" else path.stem).suffix.lower()
    return suffix


def find_encoding(path: Path, given: str | None = None, *, is_json: bool = False) -> str:
    """The codec to read a file with: the user's or else a judged one. Refuses a file that is too large."""
    with _open_bytes(path) as (file, stream):
        _check_limits(path, file, stream, is_json=is_json)
    codec = _judged(path) if given is None else _codec(given)
    return _UTF_8 if codec == "utf-8" else codec


def encoding_notes(path: Path, codec: str, given: str | None) -> tuple[Note, ...]:
    """Name any encoding other than UTF-8."""
    if codec == _UTF_8:
        return ()
    advice = "as --encoding asks." if given else f"not UTF-8. If names look garbled, {_NAME_IT}"
    return (Note("encoding", f"Read {path.name} as {_shown(codec)}, {advice}"),)


@contextmanager
def open_text(path: Path, codec: str, newline: str | None = None) -> Iterator[TextIO]:
    """The file's text. By default every kind of line end becomes a newline."""
    try:
        with _open_bytes(path) as (_, stream), io.TextIOWrapper(stream, codec, newline=newline) as text:
            yield text
    except UnicodeError:
        raise RealgapError(
            f"{path.name} is not {_shown(codec)} throughout. If it was joined from several files, save each as "
            f"UTF-8 first. Otherwise {_NAME_IT}"
        ) from None


def _judged(path: Path) -> str:
    """On the first stretch of the file that is not plain ASCII, which may come late."""
    with _open_bytes(path) as (_, stream):
        sample = next((part for part in iter(lambda: stream.read(_SAMPLE_BYTES), b"") if not part.isascii()), b"")
    if not sample:
        return _UTF_8
    import charset_normalizer

    whole_letters = sample.rstrip(_NOT_ASCII) if len(sample) == _SAMPLE_BYTES else sample
    matches = charset_normalizer.from_bytes(whole_letters, cp_isolation=list(_MOST_CHAOS), threshold=math.inf)
    chaos = {match.encoding: match.chaos for match in matches}
    for encoding, most in _MOST_CHAOS.items():
        if chaos.get(encoding, math.inf) < most:
            return _codec(encoding)
    raise RealgapError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, {_NAME_IT}")


def _codec(name: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), name).encoding).name  # which takes text encodings only
    except (LookupError, TypeError, ValueError):
        raise RealgapError(f'"{name}" is no encoding of text. For --encoding, give one such as {_EXAMPLES}.') from None


def _shown(codec: str) -> str:
    return {_UTF_8: "UTF-8", "cp1252": "Windows-1252 (cp1252)"}.get(codec, codec)


@contextmanager
def _open_bytes(path: Path) -> Iterator[tuple[IO[bytes], Any]]:
    """The file, and its unpacked content."""
    with path.open("rb") as file, _OPENERS.get(path.suffix.lower(), nullcontext)(file) as stream:
        yield file, stream


def _only_member(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    files = [name for name in names if not name.endswith(("/", ".DS_Store")) and "__MACOSX" not in name]
    if len(tables := [name for name in files if PurePath(name).suffix.lower() != ".pdf"]) == 1:
        return tables[0]  # it may come with its documentation
    if len(files) != 1:
        raise RealgapError(f"{path.name} holds {len(files)} files. Unzip it and name the one to read.")
    return files[0]


def _check_limits(path: Path, file: IO[bytes], stream: IO[bytes], *, is_json: bool) -> None:
    """Count the bytes of a file's unpacked `stream`, and its rows, whose ends in CSV are those outside quotes."""
    on_disk, longest = path.stat().st_size, "bytes in one JSON value" if is_json else "bytes in one row"
    check_size(path.name, "bytes unpacked", on_disk)
    if stream is file and on_disk <= min(MOST["rows"], MOST[longest]):
        return
    size, rows, row_start, quotes, unit = 0, 0, 0, 0, np.dtype(np.uint8)
    while block := stream.read(_BLOCK):
        unit = unit if size else np.dtype(_UTF_16.get(block[:2], "u1"))
        letters = np.frombuffer(block, unit, len(block) // unit.itemsize)
        ends = np.flatnonzero(letters == ord("\n" if b"\n" in block else "\r"))
        row_start = size + unit.itemsize * int(ends[-1]) if len(ends) else row_start
        marks = ends[:0] if is_json else np.flatnonzero(letters == ord('"'))
        if len(marks) or quotes % 2:
            ends = ends[(marks.searchsorted(ends) + quotes) % 2 == 0]
        size, rows, quotes = size + len(block), rows + len(ends), quotes + len(marks)
        check_size(path.name, "rows", rows - 1)
        check_size(path.name, longest, size - row_start, JSON_FIX if is_json else "Check that it is a table of text.")
        check_size(path.name, "bytes unpacked", size)
        if size > max(_TRUSTED_BYTES, MOST_PACKING * file.tell()):
            raise RealgapError(
                f"{path.name} unpacks to over {MOST_PACKING} times its size. If that is right, unpack it."
            )
