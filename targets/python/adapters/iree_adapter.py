"""IREE's LLVM backend for the CPU, through its ONNX importer."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from onnx_graph import Model, use
from onnx_operators import (  # noqa: F401
    argmax,
    argmax_pool,
    argmin,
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

PROFILE = "iree"
VERSION = version("iree-base-compiler")
# By default it computes f64 as f32. MaxPool's few types are named so that no draw is wasted.
TYPES = {
    "*": "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32",
    "argmax_pool": "i8 u8 f16 f32",
    "max_pool": "i8 u8 f16 f32",
}
COMPILES = "per-shape"

_library = Library(
    """
import iree.compiler, iree.compiler.ir, iree.runtime
import onnx.parser
from iree.compiler.extras.onnx_importer import ModelInfo, NodeImporter
""",
    # How the compiler says that it has no lowering for this form of an operator.
    lacks=r"failed to legalize operation 'torch\.[\w.]+'",
    kept=32,
)
# The steps of iree-import-onnx and iree-compile, without files.
_LOAD = """
info = ModelInfo(onnx.shape_inference.infer_shapes(model, data_prop=True))
module = info.create_module(context=iree.compiler.ir.Context()).operation
NodeImporter.define_function(info.main_graph, module).import_all()
flags = {"target_backends": ["llvm-cpu"], "extra_args": ["--iree-llvmcpu-target-cpu=host"]}
binary = iree.compiler.compile_str(str(module), **flags)
main = iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main
"""


def _run(model: Model) -> Any:
    # Its buffers record no sign, so a caller views an unsigned result as such.
    first = model.outputs[0]
    fetch = f'.to_host().view("{first}")' if first.kind == "u" else ".to_host()"
    both = f"y, i = main({{arguments}})\ny{fetch}, i.to_host()"
    return model.run(_library, _LOAD, f"main({{arguments}}){fetch}", both)


def configure(
    opset: str = "21",
    shapes: str = "static",
    indices: str = "input",
    pool: str = "indices",
    padding: str = "pads",
) -> None:
    """`opset` is 12 or later."""
    if opset.isdigit() and int(opset) < 12:
        raise ValueError("opset is 12 or later, which is what the profile describes")
    use(_run, opset, shapes=shapes, indices=indices, pool=pool, padding=padding)
