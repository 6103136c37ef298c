"""Compiling with Numba, which is slow to load: import the modules that use this only when they are needed."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any], **options: object) -> Any:
    """Compiled on first use, and kept for later processes unless Numba finds no folder that it may write to."""
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:
        return njit(nogil=True, **options)(function)


def vectorised(function: Callable[..., Any]) -> Any:
    """Compiled, and free to add up in any order, as the processor's vector instructions need."""
    return compiled(function, fastmath={"reassoc"})
