"""Imports Unsloth's cross entropy alone. With no GPU, Triton's interpreter runs it."""

import contextlib
from importlib import import_module

import torch
from stubs import HAS_GPU, interpret_kernels_of, provide, stub_packages

if not HAS_GPU:
    interpret_kernels_of("unsloth")
stub_packages("unsloth", "unsloth_zoo", "transformers", real=["unsloth.kernels.cross_entropy_loss"])
# The real module loads bitsandbytes and asks the driver.
provide(
    "unsloth.kernels.utils",
    MAX_FUSED_SIZE=65536,
    calculate_settings=lambda n: (import_module("triton").next_power_of_2(n), 8),
    torch_gpu_device=torch.cuda.device if HAS_GPU else contextlib.nullcontext,
    triton_cast=import_module("triton.language").cast,
    triton_tanh=import_module("triton.language.extra.libdevice").tanh,
)
provide("unsloth_zoo.utils", Version=import_module("packaging.version").Version)
