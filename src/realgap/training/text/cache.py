"""Chunks' vectors, kept so that no chunk is encoded twice. The cache holds hashes, and no text or tokens."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.data.load.embeddings import Embeddings
from realgap.data.load.texts import Document
from realgap.errors import RealgapError
from realgap.training.text.encoder import Encoder

Advance = Callable[[int], None]
_LETTERS_AT_ONCE = 2**22  # enough for chunks of like length to meet


@contextmanager
def encoded(
    documents: Sequence[Document], encoder: Encoder, folder: Path | None, bar: AbstractContextManager[Advance]
) -> Iterator[Embeddings]:
    """Encode whatever the cache lacks. Each batch is committed as it ends, so a kill loses one at most.

    Without a folder the vectors lie in SQLite's own temporary file, which goes when this process does.
    """
    path = folder and folder / f"{encoder.fingerprint[:32]}-{encoder.precision}.sqlite"
    try:
        if path:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            path.touch(0o600)
        with closing(sqlite3.connect(path or "", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, hash UNIQUE, tokens, total)")
            slots = np.full((len(documents), encoder.recipe.chunks), -1)
            with bar as advance:
                for window in _windows(documents):
                    for row, numbers in enumerate(_encode(documents[window], encoder, store, advance), window.start):
                        slots[row, : len(numbers)] = numbers
            yield Embeddings(slots, lambda numbers: _fetch(store, numbers, encoder.recipe.pooling))
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RealgapError(
            f"Cannot use the cache {path or 'in the temporary folder'}: {cause}. Make room, delete that file if it is "
            "damaged, or choose another --cache."
        ) from None


def _windows(documents: Sequence[Document]) -> Iterator[slice]:
    start = letters = 0
    for end, document in enumerate(documents, 1):
        letters += sum(map(len, document))
        if letters >= _LETTERS_AT_ONCE or end == len(documents):
            yield slice(start, end)
            start, letters = end, 0


def _encode(
    documents: Sequence[Document], encoder: Encoder, store: sqlite3.Connection, advance: Advance
) -> list[list[int]]:
    """The numbers of each document's chunks in the store."""

    def find(key: bytes) -> Any:
        return store.execute("SELECT id FROM chunks WHERE hash = ?", (key,)).fetchone()

    chunked = encoder.chunks(documents)
    keys = [[hashlib.sha256(chunk.tobytes()).digest() for chunk in chunks] for chunks in chunked]
    distinct = {key: chunk for both in zip(keys, chunked, strict=True) for key, chunk in zip(*both, strict=True)}
    new = [key for key in distinct if find(key) is None]
    lengths, left = [len(distinct[key]) for key in new], len(documents)
    all_tokens, tokens = max(1, sum(lengths)), 0
    for batch, sums in encoder.sums([distinct[key] for key in new]):
        if not np.isfinite(sums).all():
            raise RealgapError(f'The encoder "{encoder.name}" gave numbers that are not finite.')
        rows = [(new[number], lengths[number], total.tobytes()) for number, total in zip(batch, sums, strict=True)]
        with store:
            store.executemany("INSERT OR IGNORE INTO chunks VALUES (NULL, ?, ?, ?)", rows)
        tokens += sum(lengths[number] for number in batch)
        advance(left - (left := len(documents) - len(documents) * tokens // all_tokens))
    advance(left)
    return [[find(key)[0] for key in own] for own in keys]


def _fetch(store: sqlite3.Connection, numbers: NDArray[np.int64], pooling: str) -> NDArray[np.float32]:
    found = [store.execute("SELECT tokens, total FROM chunks WHERE id = ?", (n,)).fetchone() for n in numbers.tolist()]
    tokens, totals = zip(*found, strict=True)
    sums = np.frombuffer(b"".join(totals), np.float32).reshape(len(numbers), -1)
    return sums if pooling == "sum" else sums / np.array(tokens, np.float32).clip(1)[:, None]
