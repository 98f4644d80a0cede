"""Apache TVM on LLVM, through the Relax ONNX importer."""

from __future__ import annotations

import warnings

import tvm
from onnx_graph import backend, use
from onnx_operators import (  # noqa: F401
    argmax,
    argmin,
    desample,
    flip,
    gather,
    gather_elements,
    gather_nd,
    max_pool,
    one_hot,
    reduce_max,
    reduce_min,
    scatter_elements,
    scatter_nd,
    top_k,
)

from tiebreak._library import Library

PROFILE = "tvm"
VERSION = tvm.__version__
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"
COMPILES = "per-shape"
# The importer has one path for extents that it knows, and one for those read at run time.
VARIANTS = {"shapes": ["static", "dynamic"]}

backend.most_symbolic = 3  # With seven, a scatter takes half a minute to compile.
backend.static_unpool = True
warnings.filterwarnings("ignore", module="tvm")  # The importer warns of every symbolic extent.
_library = Library(
    "import onnx.parser\nimport tvm\nfrom tvm.relax.frontend.onnx import from_onnx",
    operand=lambda _: "tvm.runtime.tensor({})",
    to_numpy=lambda tensor: tensor.numpy(),
    lacks="TopK sorted must be 1 for Relax frontend"
    "|Currently only 1D/2D/3D/ pooling is supported"
    r"|Unsupported input dtype: \w+",
)


def configure(
    shapes: str = "static",
    indices: str = "input",
    target: str = "llvm",
    opset: str = "21",
    padding: str = "pads",
) -> None:
    """`opset` is 13 or later."""
    if opset.isdigit() and int(opset) < 13:
        raise ValueError("opset is 13 or later, where the importer's gathers begin")
    load = f'vm = tvm.relax.VirtualMachine(tvm.compile(from_onnx(model), "{target}"), tvm.cpu())'
    call = 'vm["main"]({arguments})'
    # The importer has no Indices output of MaxPool.
    forms = {"shapes": shapes, "indices": indices, "pool": "values", "padding": padding}
    use(lambda model: model.run(_library, load, call, f"list({call})"), opset, **forms)
