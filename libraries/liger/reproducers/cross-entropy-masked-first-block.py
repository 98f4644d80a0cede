import torch
from liger_kernel.transformers import LigerCrossEntropyLoss

device = "cuda" if torch.cuda.is_available() else "cpu"
logits = torch.zeros(1, 32770, device=device)
logits[:, :32768] = -torch.inf  # Only the last two classes are allowed.
target = torch.tensor([32769], device=device)

expected = torch.nn.CrossEntropyLoss()(logits, target)
actual = LigerCrossEntropyLoss()(logits, target)
print("expected", expected.item())
print("actual", actual.item())
assert torch.allclose(actual, expected)
