"""Faults that a GPU shows in its own way: an illegal access, an assertion and an unmasked store.

With no GPU, Triton's interpreter runs the kernels.
"""

import json
import os
import subprocess
import sys

import pytest
import torch

import tiebreak

DEVICE = "cuda" if torch.cuda.device_count() else "cpu"  # is_available() would open it.
if DEVICE == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"  # It is read when Triton is imported.

import triton  # noqa: E402
import triton.language as tl  # noqa: E402

SMALL = {"arrays": "torch", "device": DEVICE, "types": "f32", "max_elements": 512}


@triton.jit
def take(x, indices, out, length, count, WRAPS: tl.constexpr, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    index = tl.load(indices + places, mask=places < count, other=0)
    if WRAPS:
        index = tl.where(index < 0, index + length, index)
    else:
        index = index.to(tl.uint32).to(tl.int64)
    tl.store(out + places, tl.load(x + index), mask=places < count)


def gather_with(wraps):
    @tiebreak.kernel(
        "gather",
        **SMALL,
        index_types="i32",
        rank=1,
        axis=0,
        length=range(1, 513),
        layout="contiguous",
        valid_only=True,
    )
    def triton_gather(x, indices, out):
        count = indices.numel()
        if count:
            take[(triton.cdiv(count, 128),)](x, indices, out, len(x), count, wraps, BLOCK=128)

    return triton_gather


def test_triton_gather():
    tiebreak.check(gather_with(wraps=True), cases=300)


def test_a_negative_index_that_is_read_as_unsigned_is_an_illegal_access():
    with pytest.raises(AssertionError, match=r"(?s)gather/(crash|memory).*= \[?-1\b"):
        tiebreak.check(gather_with(wraps=False), cases=50)


def test_an_assertion_on_a_bad_index_is_a_refusal():
    @tiebreak.kernel("gather", **SMALL, profile="pytorch", index_types="i64", rank=1, axis=0)
    def index(x, indices):
        return x[indices]

    tiebreak.check(index, cases=1000)


def test_an_assertion_on_a_valid_index_is_a_finding():
    @tiebreak.kernel("gather", **SMALL, index_types="i64", rank=1, axis=0, valid_only=True)
    def index_select(x, indices):
        """The mistake: index_select takes no negative index."""
        return x.index_select(0, indices.flatten()).view(indices.shape)

    with pytest.raises(AssertionError, match=r"= \[?-1\b"):
        tiebreak.check(index_select, cases=50)


@triton.jit
def max_rows(x, out, rows, length, MASKED: tl.constexpr, ROWS: tl.constexpr, BLOCK: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    column = tl.arange(0, BLOCK)[None, :]
    inside = (row[:, None] < rows) & (column < length)
    best = tl.max(tl.load(x + row[:, None] * length + column, inside, -float("inf")), 1)
    tl.store(out + row, best, mask=row < rows if MASKED else None)


def max_with(masked):
    @tiebreak.kernel(
        "reduce_max",
        **SMALL,
        rank=2,
        axis=-1,
        length=range(1, 33),
        layout="contiguous",
        values="nan denormal negative-zero",
    )
    def triton_max(x):
        out = x.new_empty(len(x))
        max_rows[(triton.cdiv(len(x), 8),)](x, out, *x.shape, masked, ROWS=8, BLOCK=32)
        return out

    return triton_max


def test_triton_max():
    tiebreak.check(max_with(masked=True), cases=300)


def test_a_store_with_no_mask_overruns_its_result():
    with pytest.raises(AssertionError, match="beside a tensor that the kernel allocated"):
        tiebreak.check(max_with(masked=False), cases=50)


def test_pytorchs_own_operators_can_be_fuzzed(tmp_path):
    """What it finds is PyTorch's, and `pytest -rP` shows it."""
    operators = ["argmax", "cummax", "gather_elements", "sort", "top_k"]
    report = tmp_path / "report.json"
    words = [sys.executable, "-m", "tiebreak", "fuzz", "--target=torch", "--option=form=new"]
    words += [f"--option=device={DEVICE}:0", f"--ops={','.join(operators)}", "--seed=1"]
    words += [
        "--cases=3000",
        "--time=120",
        "--max-elements=5000",
        "--out",
        tmp_path,
        "--report",
        report,
    ]
    assert subprocess.run(words, check=False).returncode in (0, 1)
    tested = json.loads(report.read_text())["targets"][0]["operators"]
    assert all(tested[name]["compared"] for name in operators)
