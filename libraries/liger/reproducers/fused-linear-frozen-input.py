import torch
from liger_kernel.transformers import LigerFusedLinearCrossEntropyLoss

device = "cuda" if torch.cuda.is_available() else "cpu"
hidden = torch.ones(1, 1, device=device)  # From a frozen model: only the head is trained.
weight = torch.zeros(2, 1, device=device, requires_grad=True)
target = torch.tensor([0], device=device)

(expected,) = torch.autograd.grad(
    torch.nn.functional.cross_entropy(hidden @ weight.T, target), weight
)
LigerFusedLinearCrossEntropyLoss()(weight, hidden, target).backward()
print("expected", expected.tolist())
print("actual", weight.grad)
assert weight.grad is not None
assert torch.allclose(weight.grad, expected)
