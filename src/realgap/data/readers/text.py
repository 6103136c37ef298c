"""Files as text, whatever their compression, encoding and line ends."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import IO, Any, TextIO

import charset_normalizer

from realgap.data.readers.sizes import check_text
from realgap.errors import RealgapError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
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


def find_encoding(path: Path, *, is_json: bool = False) -> str:
    """Judged on the first stretch of the file that is not plain ASCII, which may come late. Refuses a file
    that is too large."""
    with _open_bytes(path) as (file, stream):
        check_text(path, file, stream, is_json=is_json)
    with _open_bytes(path) as (_, stream):
        sample = next((part for part in iter(lambda: stream.read(_SAMPLE_BYTES), b"") if not part.isascii()), b"")
    whole_letters = sample.rstrip(_NOT_ASCII) if len(sample) == _SAMPLE_BYTES else sample
    matches = charset_normalizer.from_bytes(whole_letters, cp_isolation=_ENCODINGS, threshold=1)
    # Text in another encoding is next to never valid UTF-8, whichever reading looks tidier.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    if match is None:
        raise RealgapError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """The file's text, with every kind of line end as a newline."""
    with _open_bytes(path) as (_, stream), io.TextIOWrapper(stream, encoding) as text:
        yield text


@contextmanager
def _open_bytes(path: Path) -> Iterator[tuple[IO[bytes], Any]]:
    """The file, and its unpacked content."""
    with path.open("rb") as file, _OPENERS.get(path.suffix.lower(), nullcontext)(file) as stream:
        yield file, stream


def _only_member(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if len(tables := [name for name in files if PurePath(name).suffix.lower() != ".pdf"]) == 1:
        return tables[0]  # it may come with its documentation
    if len(files) != 1:
        raise RealgapError(f"{path.name} holds {len(files)} files. Unzip it and name the one to read.")
    return files[0]
