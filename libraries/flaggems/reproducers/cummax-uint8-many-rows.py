"""cummax and cummin of more than 16 rows of uint8 do not compile."""

import os
import subprocess
import sys

if os.environ.get("TRITON_INTERPRET"):  # Only the compiler shows it, and that needs no GPU.
    settings = {"TRITON_INTERPRET": "", "FLAGGEMS_DB_URL": "sqlite://"}
    sys.exit(subprocess.call([sys.executable, "-B", __file__], env=os.environ | settings))

import triton
from flag_gems.ops.cummax import scan_part_max_abc_loop_kernel as kernel
from triton.backends.compiler import GPUTarget

print("expected a kernel for uint8")
signature = {"inp": "*u8", "out": "*u8", "out_indices": "*i64"}
signature |= {"B": "i32", "C": "i32", "loop_num": "i32"}
source = triton.compiler.ASTSource(kernel.jit_function, signature, {"BLOCK_SIZE": 8})
triton.compile(source, target=GPUTarget("cuda", 80, 32))
