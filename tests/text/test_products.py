"""The products are right whatever becomes of PyTorch's private operator."""

import pytest
import torch

from realgap.training.text import devices


def takes_other_arguments(left, right):
    raise AssertionError


def forgets_the_bias(left, right, *rest):
    return left @ right.T


def is_refused(*arguments):
    raise RuntimeError("could not create a primitive")


@pytest.mark.parametrize("operator", [None, takes_other_arguments, forgets_the_bias, is_refused])
def test_the_public_operator_takes_over(monkeypatch, request, operator):
    class Namespace:
        pass

    if operator:
        Namespace._linear_pointwise = operator
    monkeypatch.setattr(torch.ops, "mkldnn", Namespace)
    devices._has_onednn_linear.cache_clear()
    request.addfinalizer(devices._has_onednn_linear.cache_clear)
    product = devices.linear(torch.tensor([[1.0, 2.0]]), torch.tensor([[3.0, 4.0]]), torch.tensor([0.5]))
    assert product.tolist() == [[11.5]]


@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="oneDNN is used only in place of MKL")
def test_the_pinned_release_has_the_faster_operator():
    assert devices._has_onednn_linear()
