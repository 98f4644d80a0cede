"""Kernels on PyTorch tensors. frameworks_test.py runs these where PyTorch is installed."""

import pytest
import torch

from tiebreak import check, kernel

ROWS = {"arrays": "torch", "rank": 2, "axis": -1, "length": range(1, 200)}


@pytest.fixture(params=["in place", "moved"], autouse=True)
def device(request, monkeypatch):
    """A move to another device is a copy, which is all that it takes to stand in for one."""
    if request.param == "moved":
        to = torch.Tensor.to
        monkeypatch.setattr(torch.Tensor, "to", lambda x, where: to(x, where, copy=True))


def test_every_layout_that_torch_has_arrives():
    seen = []

    @kernel("argmax", **ROWS, types="bf16 f32 i8")
    def argmax(x):
        seen.append((x.dtype, x.storage_offset(), x.stride(), x.is_contiguous()))
        return x.argmax(1)

    check(argmax, cases=1500)
    types, offsets, strides, contiguous = map(set, zip(*seen))
    assert types == {torch.bfloat16, torch.float32, torch.int8}
    assert {0, 1} < offsets
    assert contiguous == {True, False}
    assert min(map(min, strides)) == 0


def test_several_results_and_types_as_attributes():
    @kernel("cummax", **ROWS, profile="pytorch", types="bf16", tie="last", values="nan")
    def cummax(x, index_dtype):
        values, indices = torch.cummax(x, 1)
        return values, indices.type(index_dtype)

    check(cummax, cases=500)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x.as_strided(x.shape, x.stride(), 0).argmax(1), "misaligned"),
        (lambda x: x.as_strided(x.shape, (x.shape[1], 1)).argmax(1), "strided"),
        (lambda x: x.as_strided((len(x), x.shape[1] + 1), x.stride()).argmax(1), r"\[1, 1\]"),
        (lambda x: [x.argmax(1), x[0, 0].fill_(7)][0], "an operand was changed"),
        (
            lambda x: [x.argmax(1), x.as_strided((2,), (x.numel(),))[1].fill_(7)][0],
            "memory beside an operand was written",
        ),
    ],
)
def test_faults_of_memory(function, message):
    with pytest.raises(AssertionError, match=message):
        check(kernel("argmax", **ROWS, types="f32", layout="rows")(function), cases=300)


def test_a_device_that_is_not_there_is_an_error():
    with pytest.raises(ValueError, match='torch arrays cannot be made on "cuda:99"'):
        check(kernel("argmax", **ROWS, device="cuda:99")(lambda x: x))


@pytest.mark.parametrize("op", ["softmax_cross_entropy", "softmax_cross_entropy_grad"])
def test_pytorchs_own_loss_passes_on_long_rows(op):
    def loss(x, target):
        logits = x.clone().requires_grad_()
        losses = torch.nn.functional.cross_entropy(logits, target[:, 0], reduction="none")
        if op == "softmax_cross_entropy":
            return losses[:, None]
        return torch.autograd.grad(losses.sum(), logits)[0]

    limits = {"length": (7, 1000, 128_256), "rows": (1, 5), "values": "negative-index"}
    declared = {**ROWS, **limits, "types": "f32 f64", "index_types": "i64", "valid_only": True}
    check(kernel(op, **declared)(loss), cases=600)
