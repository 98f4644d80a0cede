"""A Triton argmax with one program for each row. With no GPU, Triton's interpreter runs it."""

import os

import pytest
import torch

import tiebreak

DEVICE = "cuda" if torch.cuda.device_count() else "cpu"  # is_available() would open it.
if DEVICE == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"  # It is read when Triton is imported.

import triton  # noqa: E402
import triton.language as tl  # noqa: E402


@triton.jit
def argmax_rows(x, out, pitch, length, PADDING: tl.constexpr, BLOCK: tl.constexpr):
    row = x + tl.program_id(0) * pitch
    best = tl.full((), -float("inf"), tl.float32)
    winner = tl.zeros((), tl.int32)
    start = 0
    while start < length:
        columns = start + tl.arange(0, BLOCK)
        block = tl.load(row + columns, mask=columns < length, other=PADDING).to(tl.float32)
        most = tl.max(block)
        first = tl.min(tl.where(block == most, columns, length))
        winner = tl.where(most > best, first, winner)
        best = tl.maximum(best, most)
        start += BLOCK
    tl.store(out + tl.program_id(0), winner)


def argmax_with(padding):
    @tiebreak.kernel(
        "argmax",
        arrays="torch",
        device=DEVICE,
        types="f16 f32",
        rank=2,
        axis=-1,
        layout="rows",
        length=range(1, 8193),
        rows=range(1, 9),
        values="nan",
    )
    def triton_argmax(x):
        out = torch.empty(len(x), dtype=torch.int32, device=x.device)
        argmax_rows[(len(x),)](x, out, x.stride(0), x.shape[1], padding, BLOCK=1024)
        return out

    return triton_argmax


def test_triton_argmax():
    tiebreak.check(argmax_with(padding=-float("inf")), cases=500)


def test_padding_with_zero_beats_a_negative_row():
    with pytest.raises(AssertionError, match="argmax/wrong-value/f32/negative"):
        tiebreak.check(argmax_with(padding=0.0), cases=200)
