"""Imports flash-attention without its extension. With no GPU, Triton's interpreter runs it."""

import contextlib

from stubs import HAS_GPU, interpret_kernels_of, provide, stub_packages

stub_packages("flash_attn_2_cuda", real=())
if not HAS_GPU:
    interpret_kernels_of("flash_attn")
    provide("torch.cuda", device=contextlib.nullcontext)
