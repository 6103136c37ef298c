"""Files as text, whatever their compression, encoding and line ends."""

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

import charset_normalizer

from realgap.data.tables.sizes import check_text
from realgap.errors import RealgapError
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
        check_text(path, file, stream, is_json=is_json)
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
        files = [
            name for name in archive.namelist() if not name.endswith(("/", ".DS_Store")) and "__MACOSX" not in name
        ]
    if len(tables := [name for name in files if PurePath(name).suffix.lower() != ".pdf"]) == 1:
        return tables[0]  # it may come with its documentation
    if len(files) != 1:
        raise RealgapError(f"{path.name} holds {len(files)} files. Unzip it and name the one to read.")
    return files[0]
