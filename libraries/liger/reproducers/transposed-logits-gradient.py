import torch
from liger_kernel.transformers import LigerCrossEntropyLoss

device = "cuda" if torch.cuda.is_available() else "cpu"
target = torch.tensor([0, 0], device=device)


def gradient(loss):
    logits = torch.tensor([[0.0, 0.0], [0.0, 1.0]], device=device).T.requires_grad_()
    loss(logits, target).backward()
    return logits.grad


expected, actual = gradient(torch.nn.CrossEntropyLoss()), gradient(LigerCrossEntropyLoss())
print("expected", expected.tolist())
print("actual", actual.tolist())
assert torch.allclose(actual, expected)
