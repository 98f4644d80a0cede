"""With no GPU, Triton's interpreter runs the kernels. Liger needs no stubs."""

import os

import torch

if not torch.cuda.device_count():
    os.environ["TRITON_INTERPRET"] = "1"
