"""With no GPU, lets FlagGems run its NVIDIA backend on the CPU, under Triton's interpreter.

Import it before FlagGems. No kernel and no wrapper is changed.
"""

import ast
import contextlib
import os
import sys
import types
from typing import Any

import torch


def _stand_in_for_the_device() -> None:
    os.environ.update(TRITON_INTERPRET="1", GEMS_VENDOR="nvidia")
    properties = types.SimpleNamespace(multi_processor_count=108, L2_cache_size=40 << 20)
    torch.cuda.current_device = lambda: 0
    torch.cuda.get_device_properties = lambda _=None: properties
    torch.cuda.get_device_capability = lambda _=None: (8, 0)
    torch.cuda.device = contextlib.nullcontext
    # Some wrappers refuse a CPU tensor, and one_hot would pass it on to PyTorch.
    torch.Tensor.is_cuda = property(
        lambda _: sys._getframe(1).f_globals["__name__"].startswith("flag_gems.")
    )


def _bypass_the_caches() -> None:
    """FlagGems keeps compiled kernels and their timings, and the interpreter has neither."""
    import triton

    caches: Any = types.ModuleType("flag_gems.utils.libentry")
    caches.libentry = lambda: lambda kernel: kernel
    caches.libtuner = lambda configs, key, **_: triton.autotune(configs, key)
    sys.modules[caches.__name__] = caches
    triton.runtime.Autotuner._bench = lambda *_, **__: [0.0]


def _import_flag_gems() -> None:
    """Its generator of pointwise kernels insists on a JITFunction, for its key and source."""
    from triton.runtime import interpreter, jit

    compiled, interpreted = jit.JITFunction, interpreter.InterpretedFunction
    interpreted.cache_key = property(lambda kernel: kernel.fn.__module__.replace(".", "_"))
    interpreted.src = property(lambda kernel: compiled(kernel.fn).src)
    interpreted.__globals__ = property(lambda kernel: kernel.fn.__globals__)
    jit.JITFunction = interpreted
    try:
        import flag_gems
    finally:
        jit.JITFunction = compiled
    flag_gems.device = "cpu"
    # Triton 3.9 has no block pointers, so take the plain ones that other backends use.
    flag_gems.utils.codegen_config_utils.get_codegen_config().prefer_block_pointer = False


def _complete_the_interpreter() -> None:
    """For the reproducers: compiled kernels have `dtype.value`, and `and` and `not` on tensors."""
    import triton.language as tl
    from triton.runtime.interpreter import ASTTransformer

    def call(name: str, *operands: ast.expr) -> ast.expr:
        module = ast.parse(f"__import__({__name__!r})", mode="eval").body
        return ast.Call(ast.Attribute(module, name, ast.Load()), list(operands), [])

    def visit_and(self: Any, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        return call("_and", *node.values) if isinstance(node.op, ast.And) else node

    def visit_not(self: Any, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return call("_not", node.operand) if isinstance(node.op, ast.Not) else node

    tl.dtype.value = property(lambda dtype: dtype)
    ASTTransformer.visit_BoolOp, ASTTransformer.visit_UnaryOp = visit_and, visit_not


def _and(first: Any, *rest: Any) -> Any:
    if not rest:
        return first
    return first & _and(*rest) if hasattr(first, "handle") else first and _and(*rest)


def _not(operand: Any) -> Any:
    return operand == 0 if hasattr(operand, "handle") else not operand


if not torch.cuda.device_count():
    _stand_in_for_the_device()
    _bypass_the_caches()
    _complete_the_interpreter()
    _import_flag_gems()
