"""What is timed. Every workload has seeded data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ml_dtypes
import numpy as np

Maker = Callable[[np.random.Generator], np.ndarray]
TYPES = {"f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    makers: list[Maker]
    attrs: dict[str, Any] = field(default_factory=dict)

    def inputs(self) -> list[np.ndarray]:
        generator = np.random.default_rng(1)
        return [make(generator) for make in self.makers]


def values(dtype: str, *shape: int) -> Maker:
    if dtype in TYPES:
        return lambda g: g.standard_normal(shape, np.float32).astype(TYPES[dtype])
    # Short of the type's limit, at which a kernel could stop early.
    low, high = (-100, 100) if dtype == "i8" else (0, 200)
    return lambda g: g.integers(low, high, shape, np.dtype(f"{dtype[0]}1"))


def indices(extent: int, *shape: int) -> Maker:
    return lambda g: g.integers(0, extent, shape)


def argmax(dtype: str, shape: tuple[int, ...], *axes: int, tie: str = "first") -> Workload:
    where = f"axis {axes[0]}" if len(axes) == 1 else f"axes {','.join(map(str, axes))}"
    name = f"argmax {dtype} [{','.join(map(str, shape))}], {where}"
    attrs = {"axes": list(axes), "tie": tie}
    return Workload(name + ", last" * (tie == "last"), "argmax", [values(dtype, *shape)], attrs)


LOGITS = argmax("f32", (1, 151936), 1)
LONG = argmax("f32", (1, 2**24), 1)
LONG_ROWS = [LOGITS, argmax("f16", (1, 151936), 1), argmax("i8", (1, 2**20), 1), LONG]
SEGMENTS = argmax("f32", (1, 21, 512, 512), 1)
HEADLINE = [
    *LONG_ROWS,
    argmax("f32", (256, 1000), 1),
    argmax("f32", (65536, 10), 1),
    SEGMENTS,
    argmax("u8", (1, 21, 512, 512), 1),
    argmax("f32", (1024, 1024), 0),
]
LAST_TIES = {
    argmax("f32", (1, 151936), 1, tie="last").name: LOGITS.name,
    argmax("f32", (1, 21, 512, 512), 1, tie="last").name: SEGMENTS.name,
}
TENTH = argmax("f32", (1, 2**24 // 10), 1)
SHAPE = [64, 21, 500, 500]
POOL = {"window": [1, 1, 2, 2], "stride": [1, 1, 2, 2], "padding": [[0, 0]] * 4}
PADDED_POOL = {**POOL, "window": [1, 1, 3, 3], "padding": [[0, 0], [0, 0], [1, 1], [1, 1]]}

ALL = [
    *HEADLINE,
    argmax("bf16", (1, 151936), 1),
    argmax("f32", (1, 151936), 1, tie="last"),
    argmax("f32", (1, 21, 512, 512), 1, tie="last"),
    argmax("f32", (64, 128, 64), 0, 2),
    argmax("f32", (16,), 0),
    TENTH,
    Workload(
        "argmax f32 [1,151936], rising",
        "argmax",
        [lambda _: np.arange(151936, dtype=np.float32)[None]],
        {"axes": [1], "tie": "first"},
    ),
    Workload(
        "reduce_max f32 [256,1000], axis 1", "reduce_max", [values("f32", 256, 1000)], {"axes": [1]}
    ),
    Workload(
        "reduce_max f32 [1024,1024], axis 0",
        "reduce_max",
        [values("f32", 1024, 1024)],
        {"axes": [0]},
    ),
    Workload(
        "gather_elements f32 [256,1000], axis 1",
        "gather_elements",
        [values("f32", 256, 1000), indices(1000, 256, 1000)],
        {"axis": 1},
    ),
    Workload(
        "scatter add f32 [256,1000], axis 1",
        "scatter_elements",
        [values("f32", 256, 1000), indices(1000, 256, 1000), values("f32", 256, 1000)],
        {"axis": 1, "reduction": "add"},
    ),
    Workload(
        "argmax_pool f32 [1,64,112,112], 2x2",
        "argmax_pool",
        [values("f32", 1, 64, 112, 112)],
        {**POOL, "border": "ignore", "index": "plane"},
    ),
    Workload(
        "argmax_pool f32 [1,64,112,112], 3x3 padded",
        "argmax_pool",
        [values("f32", 1, 64, 112, 112)],
        {**PADDED_POOL, "border": "ignore", "index": "plane"},
    ),
    Workload(
        "softmax_cross_entropy f32 [256,1000]",
        "softmax_cross_entropy",
        [values("f32", 256, 1000), indices(1000, 256)],
    ),
    Workload("ravel i64 [65536,4]", "ravel", [indices(21, 65536, 4)], {"shape": SHAPE}),
    Workload(
        "unravel i64 [65536]", "unravel", [indices(int(np.prod(SHAPE)), 65536)], {"shape": SHAPE}
    ),
]
