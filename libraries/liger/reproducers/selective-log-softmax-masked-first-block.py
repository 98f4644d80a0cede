import torch
from liger_kernel.ops.grpo_loss import fused_selective_log_softmax

device = "cuda" if torch.cuda.is_available() else "cpu"
logits = torch.zeros(1, 2, 2050, device=device)
logits[..., :2048] = -torch.inf  # Only the last two tokens are allowed.
ids = torch.tensor([[2049]], device=device)

expected = logits.log_softmax(-1)[0, 0, 2049]
actual = fused_selective_log_softmax(logits, ids, temperature=1.0)[0, 0]
print("expected", expected.item())
print("actual", actual.item())
assert torch.allclose(actual, expected)
