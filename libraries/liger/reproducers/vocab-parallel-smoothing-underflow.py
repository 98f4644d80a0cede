import torch
from liger_kernel.transformers import LigerVocabParallelCrossEntropy

device = "cuda" if torch.cuda.is_available() else "cpu"
logits = torch.tensor([[0.0, -110.0]], device=device)
target = torch.tensor([0], device=device)

expected = torch.nn.functional.cross_entropy(logits, target, label_smoothing=0.1)
actual = LigerVocabParallelCrossEntropy(label_smoothing=0.1)(logits[None], target[None])[0, 0]
print("expected", expected.item())
print("actual", actual.item())
assert torch.allclose(actual, expected)
