"""What the declarations of all the families share."""

import functools
from pathlib import Path

import torch

import tiebreak

DEVICE = "cuda" if torch.cuda.device_count() else "cpu"  # is_available() would open it.
FLOATS = "f16 bf16 f32 f64"
NUMBERS = f"i8 u8 i16 i32 i64 {FLOATS}"
ANY_RANK = range(1, 5)
INDEXING = str(Path(__file__).with_name("indexing.json"))  # A profile.

# FlagGems replaces ATen's operators, so it takes what they take. It does not check indices.
kernel = functools.partial(
    tiebreak.kernel,
    profile="pytorch",
    arrays="torch",
    device=DEVICE,
    types=f"bool {NUMBERS}",
    valid_only=True,
)
check = functools.partial(tiebreak.check, known=Path(__file__).with_name("known.json"))
