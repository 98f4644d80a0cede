"""A Triton top-k for expert routing. With no GPU, Triton's interpreter runs it."""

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
def top_k_rows(
    x, values, indices, length, K: tl.constexpr, MASK_BY_VALUE: tl.constexpr, BLOCK: tl.constexpr
):
    row = tl.program_id(0)
    columns = tl.arange(0, BLOCK)
    running = columns < length
    scores = tl.load(x + row * length + columns, mask=running, other=-float("inf")).to(tl.float32)
    for place in tl.static_range(K):
        best = tl.max(scores)
        winner = tl.min(tl.where(running & (scores == best), columns, BLOCK))
        tl.store(values + row * K + place, tl.load(x + row * length + winner))
        tl.store(indices + row * K + place, winner)
        scores = tl.where(columns == winner, -float("inf"), scores)
        if not MASK_BY_VALUE:
            running = running & (columns != winner)


def top_k_with(mask_by_value):
    @tiebreak.kernel(
        "top_k",
        arrays="torch",
        device=DEVICE,
        types="f16 f32",
        rank=2,
        layout="contiguous",
        length=range(8, 513, 8),
        rows=range(1, 5),
        k=(1, 2, 8),
        values="nan",
    )
    def triton_top_k(x, k):
        values = x.new_empty(len(x), k)
        indices = torch.empty(len(x), k, dtype=torch.int32, device=x.device)
        top_k_rows[(len(x),)](x, values, indices, x.shape[1], k, mask_by_value, BLOCK=512)
        return values, indices

    return triton_top_k


def test_triton_top_k():
    tiebreak.check(top_k_with(mask_by_value=False), cases=300)


def test_masking_a_winner_with_infinity_gives_it_twice():
    with pytest.raises(AssertionError, match=r"index \d is given twice"):
        tiebreak.check(top_k_with(mask_by_value=True), cases=100)
