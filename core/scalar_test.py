"""What kernels and the reference both take from core/, against NumPy and ml_dtypes."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

FLOATS = ["float16", "bfloat16", "float32", "float64"]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def replay_expecting(tiebreak, expected, op, *inputs, **attrs):
    np.save("expected.npy", expected)
    case = tiebreak.case(op, *inputs, attrs=attrs, expected=[{"npy": "expected.npy"}])
    assert tiebreak.report("replay", "--target", "reference", case)["cases"] == 1


@pytest.mark.parametrize("dtype", FLOATS[:3])
def test_rounding_to_a_narrow_float(tiebreak, dtype):
    # Numbers of the type, the points halfway between them, and points just beside those.
    unsigned = np.dtype(f"u{np.dtype(dtype).itemsize}")
    greatest = np.array(ml_dtypes.finfo(dtype).max, dtype).view(unsigned)
    bits = np.r_[0:40, np.random.default_rng(1).integers(0, greatest, 900)].astype(unsigned)
    low, high = (each.view(dtype).astype("f8") for each in (bits, bits + 1))
    numbers = np.concatenate([low + (high - low) * part for part in (0, 0.499, 0.5, 0.501)])
    numbers[::3] *= -1
    data = {"dtype": dtype, "data": numbers.tolist()}
    replay_expecting(tiebreak, numbers.astype(dtype), "flip", data, axes=[])


@pytest.mark.parametrize("dtype", [*FLOATS, *INTEGERS, "bool"])
def test_the_ends_of_a_type_and_its_one(tiebreak, dtype):
    info = np.iinfo(dtype) if dtype in INTEGERS else None
    ends = (info.min, info.max) if info else (0, 1) if dtype == "bool" else (-np.inf, np.inf)
    for op, end in zip(("reduce_max", "reduce_min"), ends):
        replay_expecting(tiebreak, np.array(end, dtype), op, {"dtype": dtype, "data": []})
    mask = np.array([0, 1], dtype)
    replay_expecting(
        tiebreak, mask, "one_hot", {"dtype": "i64", "data": [1]}, shape=[2], dtype=dtype
    )


def test_row_major_strides(tiebreak):
    x = np.zeros((2, 3, 5), "u1")
    np.save("x.npy", np.asfortranarray(x))
    for tensor, strides in (({"npy": "x.npy"}, [1, 2, 6]), ({"strides": x.strides}, None)):
        listed = {} if "npy" in tensor else {"dtype": "u8", "data": x.tolist()}
        Path("kept.json").unlink(missing_ok=True)
        tiebreak("keep", tiebreak.case("flip", {**tensor, **listed}), "kept.json", "--why", "-")
        assert json.loads(Path("kept.json").read_text())["inputs"][0].get("strides") == strides
