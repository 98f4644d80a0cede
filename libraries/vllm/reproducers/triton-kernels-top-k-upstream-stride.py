import torch
from vllm.utils.import_utils import import_triton_kernels

import_triton_kernels()
from triton_kernels.topk import topk  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
x = torch.tensor([[4.0, 3.0, 0.0], [4.0, 3.0, 0.0]], device=device, requires_grad=True)
upstream = torch.tensor([[1.0, 2.0], [3.0, 4.0]], device=device)

(expected,) = torch.autograd.grad(x.topk(2).values.T, x, upstream)
(actual,) = torch.autograd.grad(topk(x, 2, apply_softmax=False)[0].T, x, upstream)
print("expected", expected.tolist())
print("actual", actual.tolist())
assert torch.equal(actual, expected)
