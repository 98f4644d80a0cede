"""argmax(x, -1) of more than 32,768 float64 elements does not compile."""

import os
import subprocess
import sys

if os.environ.get("TRITON_INTERPRET"):  # Only the compiler shows it, and that needs no GPU.
    settings = {"TRITON_INTERPRET": "", "FLAGGEMS_DB_URL": "sqlite://"}
    sys.exit(subprocess.call([sys.executable, "-B", __file__], env=os.environ | settings))

import triton
from flag_gems.ops.argmax import argmax_kernel_inner as kernel
from triton.backends.compiler import GPUTarget

print("expected a kernel for float64")
signature = {"inp": "*fp64", "out_index": "*i64", "M": "i32", "N": "i32"}
source = triton.compiler.ASTSource(
    kernel.jit_function, signature, {"TILE_N": 4096, "ONE_TILE_PER_CTA": False}
)
triton.compile(source, target=GPUTarget("cuda", 80, 32))
