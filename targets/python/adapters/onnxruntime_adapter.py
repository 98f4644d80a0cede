"""ONNX Runtime. With dynamic shapes, one session serves every case of a type and rank."""

from __future__ import annotations

import onnxruntime as ort
from onnx_graph import use
from onnx_operators import *  # noqa: F403

from tiebreak._library import Library

PROFILE = "onnx"
VERSION = ort.__version__
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"  # It takes no bf16 from NumPy.
COMPILES = "per-graph"
# Without its second output, MaxPool runs on other kernels.
VARIANTS = {"pool": ["indices", "values"]}

_LEVELS = {
    "all": "ORT_ENABLE_ALL",
    "extended": "ORT_ENABLE_EXTENDED",
    "basic": "ORT_ENABLE_BASIC",
    "none": "ORT_DISABLE_ALL",
}
_LACKS = (
    "Could not find an implementation for"
    "|Failed to find kernel for"
    "|fallback to CPU EP has been explicitly disabled"
    "|data type is not supported"
    "|Unsupported pooling size"
)


def _session_options(provider: str, threads: int, optimize: str) -> str:
    lines = [
        "options = ort.SessionOptions()",
        f"options.intra_op_num_threads = {threads}",
        "options.log_severity_level = 4",
        "options.enable_cpu_mem_arena = False",  # Each cached session would keep its largest case.
        'options.add_session_config_entry("session.intra_op.allow_spinning", "0")',
    ]
    if optimize != "all":
        level = f"ort.GraphOptimizationLevel.{_LEVELS[optimize]}"
        lines.append(f"options.graph_optimization_level = {level}")
    if provider != "CPUExecutionProvider":  # Or the CPU would answer in the provider's name.
        lines.append('options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")')
    return "\n".join(lines)


def configure(
    provider: str = "CPUExecutionProvider",
    threads: str = "2",
    optimize: str = "all",
    opset: str = "21",
    shapes: str = "dynamic",
    indices: str = "input",
    pool: str = "indices",
    padding: str = "pads",
) -> None:
    """`optimize` is all, extended, basic or none. Another `provider` may not fall back to the CPU,
    and what it lacks is unsupported. Up to opset 11, the profile is `onnx-11`.
    """
    global COMPILES, PROFILE
    if provider not in ort.get_available_providers():
        raise ValueError(f"no {provider}; there are: {', '.join(ort.get_available_providers())}")
    if optimize not in _LEVELS:
        raise ValueError(f"optimize is one of: {', '.join(_LEVELS)}")
    options = _session_options(provider, int(threads), optimize)
    library = Library(f"import onnx.parser\nimport onnxruntime as ort\n\n{options}", lacks=_LACKS)
    load = f'session = ort.InferenceSession(model.SerializeToString(), options, ["{provider}"])'
    call = "session.run(None, {feeds})"
    forms = {"shapes": shapes, "indices": indices, "pool": pool, "padding": padding}
    use(lambda model: model.run(library, load, f"{call}[0]", call), opset, **forms)
    COMPILES = "per-graph" if shapes == "dynamic" else "per-shape"
    PROFILE = "onnx" if int(opset) > 11 else "onnx-11"
