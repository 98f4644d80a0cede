import torch
from flash_attn.losses.cross_entropy import CrossEntropyLoss

device = "cuda" if torch.cuda.is_available() else "cpu"
logits = torch.zeros(1, 16386, device=device)
logits[:, :16384] = -torch.inf  # Only the last two classes are allowed.
labels = torch.tensor([16385], device=device)

expected = torch.nn.CrossEntropyLoss()(logits, labels)
actual = CrossEntropyLoss()(logits, labels)
print("expected", expected.item())
print("actual", actual.item())
assert torch.allclose(actual, expected)
