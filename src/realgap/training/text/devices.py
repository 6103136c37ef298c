"""Where PyTorch works, and its fastest matrix product there."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import cast

import torch
from torch import Tensor

from realgap.errors import RealgapError

_FEWEST_LINES = 8  # below this, setting oneDNN up costs more than it saves


def find_device(name: str | None) -> torch.device:
    """The one named, or else CUDA if there is a GPU."""
    names = ["cpu", *(["cuda"] * torch.cuda.is_available()), *(f"cuda:{n}" for n in range(torch.cuda.device_count()))]
    if name is not None and name not in names:
        raise RealgapError(f'There is no --device "{name}" here. Choose from: {", ".join(names)}.')
    return torch.device(name or names[:2][-1])


def room(device: torch.device) -> int:
    """How many times more work to hand it at once than suits a CPU's cache."""
    return 1 if device.type == "cpu" else 16


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def linear(left: Tensor, right: Tensor, bias: Tensor | None = None) -> Tensor:
    """`torch.nn.functional.linear`. In float32 that goes to MKL, which on AMD's processors has half oneDNN's speed."""
    if left.is_cpu and left.dtype == torch.float32 and _has_onednn_linear():
        return _onednn_linear(left, right, bias)
    return torch.nn.functional.linear(left, right, bias)


def _onednn_linear(left: Tensor, right: Tensor, bias: Tensor | None) -> Tensor:
    return cast(Tensor, torch.ops.mkldnn._linear_pointwise(left, right, bias, "none", [], ""))


@cache
def _has_onednn_linear() -> bool:
    """The operator is private, so any release of PyTorch may drop or change it. It must get a small product right."""
    if not (torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()):  # type: ignore[no-untyped-call]
        return False
    numbers = torch.arange(15, dtype=torch.float32, device="cpu").reshape(5, 3)
    trials = (numbers[:4], numbers[3:], numbers[0, 1:]), (numbers[:4].T, numbers[1:].T, None)
    try:
        return all(torch.equal(_onednn_linear(*each), torch.nn.functional.linear(*each)) for each in trials)
    except (AttributeError, RuntimeError, TypeError):
        return False


def products(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` for two stacks of matrices, as float32."""
    if left.is_cpu and left.shape[1] >= _FEWEST_LINES:
        each = [linear(a, b.T) for a, b in zip(left, right, strict=True)]
        return (each[0][None] if len(each) == 1 else torch.stack(each)).float()
    return torch.bmm(left, right).float()


@contextmanager
def threads(number: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(number or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
