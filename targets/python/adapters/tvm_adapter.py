"""Apache TVM on LLVM, through the Relax ONNX importer."""

from __future__ import annotations

import warnings

import numpy as np
import onnx
import tvm
from onnx_operators import (
    Runner,
    argmax,  # noqa: F401
    argmin,  # noqa: F401
    flip,  # noqa: F401
    gather,  # noqa: F401
    gather_elements,  # noqa: F401
    gather_nd,  # noqa: F401
    reduce_max,  # noqa: F401
    reduce_min,  # noqa: F401
    scatter_elements,  # noqa: F401
    scatter_nd,  # noqa: F401
    top_k_graph,
    use,
)
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

import tiebreak

PROFILE = "tvm"
VERSION = tvm.__version__
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"
COMPILES = "per-shape"
# The importer has one path for extents that it knows, and one for those read at run time.
VARIANTS = {"shapes": ["static", "dynamic"]}


def _compile(model: onnx.ModelProto, target: str) -> Runner:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = from_onnx(model)
    module = relax.transform.LegalizeOps()(relax.transform.DecomposeOpsForInference()(module))
    machine = relax.VirtualMachine(tvm.compile(module, target=target), tvm.cpu())

    def run(feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        returned = machine["main"](*map(tvm.runtime.tensor, feeds.values()))
        results = returned if len(model.graph.output) > 1 else [returned]
        return [np.asarray(result.numpy()) for result in results]

    return run


def configure(shapes: str = "static", indices: str = "input", target: str = "llvm") -> None:
    use(lambda model: _compile(model, target), shapes, indices)


# The importer says that it has no unsorted form, and its sort that it has no other types.
@tiebreak.kernel("top_k", types="i32 i64 f16 f32 f64")
def top_k(x: np.ndarray, k: int, axis: int, largest: bool) -> list[np.ndarray]:
    return top_k_graph(x, k, axis, largest, sorted=True)
