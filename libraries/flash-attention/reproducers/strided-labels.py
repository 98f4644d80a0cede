import torch
from flash_attn.losses.cross_entropy import CrossEntropyLoss

device = "cuda" if torch.cuda.is_available() else "cpu"
logits = torch.tensor([[0.0, 9.0], [0.0, 9.0]], device=device)
labels = torch.tensor([[1, 0], [1, 0]], device=device)[:, 0]  # [1, 1], with stride 2

expected = torch.nn.CrossEntropyLoss(reduction="none")(logits, labels)
actual = CrossEntropyLoss(reduction="none")(logits, labels)
print("expected", [round(loss, 2) for loss in expected.tolist()])
print("actual", [round(loss, 2) for loss in actual.tolist()])
assert torch.allclose(actual, expected, atol=1e-5)
