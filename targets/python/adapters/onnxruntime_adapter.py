"""ONNX Runtime. With dynamic shapes, one session serves every case of a type and rank."""

from __future__ import annotations

import numpy as np
import onnx
import onnxruntime as ort
from onnx_operators import *  # noqa: F403
from onnx_operators import Runner, use
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

PROFILE = "onnx"
VERSION = ort.__version__
TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64"  # It takes no bf16 from NumPy.
COMPILES = "per-graph"


def configure(
    provider: str = "CPUExecutionProvider",
    threads: str = "2",
    shapes: str = "dynamic",
    indices: str = "input",
) -> None:
    global COMPILES
    COMPILES = "per-shape" if shapes == "static" else "per-graph"
    if provider not in ort.get_available_providers():
        raise ValueError(f"no {provider}; there are: {', '.join(ort.get_available_providers())}")
    options = ort.SessionOptions()
    options.intra_op_num_threads = int(threads)
    options.log_severity_level = 4
    options.enable_cpu_mem_arena = False  # Each cached session would keep its largest case.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if provider != "CPUExecutionProvider":  # Or the CPU would answer in the provider's name.
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")

    def load(model: onnx.ModelProto) -> Runner:
        try:
            session = ort.InferenceSession(model.SerializeToString(), options, [provider])
        except Exception as error:
            if isinstance(error, NoKernel) or "fallback to CPU" in str(error):
                raise NotImplementedError("no kernel for this type") from error
            raise

        def run(feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
            try:
                return list(map(np.asarray, session.run(None, feeds)))
            except Exception as error:
                if "data type is not supported" in str(error):
                    raise NotImplementedError("no kernel for this type") from error
                if "Unsupported pooling size" in str(error):
                    raise NotImplementedError("pooling over more than three axes") from error
                raise

        return run

    use(load, shapes, indices)
