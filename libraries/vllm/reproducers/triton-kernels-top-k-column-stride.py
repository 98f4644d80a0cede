import torch
from vllm.utils.import_utils import import_triton_kernels

import_triton_kernels()
from triton_kernels.topk import topk  # noqa: E402

device = "cuda" if torch.cuda.is_available() else "cpu"
x = torch.tensor([[0.0, 1.0, 0.0], [2.0, 0.0, 0.0]], device=device).T[:2]  # [[0, 2], [1, 0]]

expected = x.topk(2).values.amax(1)
actual = topk(x, 2, apply_softmax=False)[0].amax(1)
print("expected maxima", expected.tolist())
print("actual maxima", actual.tolist())
assert torch.equal(actual, expected)
