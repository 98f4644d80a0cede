import torch
from vllm.model_executor.layers.fused_moe.router.rocm_sigmoid_bias_flat_topk import (
    can_use_sigmoid_bias_flat_topk,
    sigmoid_bias_flat_topk,
)

device = "cuda" if torch.cuda.is_available() else "cpu"
logits, bias = torch.zeros(1, 2, device=device), torch.zeros(2, device=device)
weights = torch.zeros(1, 2, device=device)
ids = torch.full((1, 2), -7, dtype=torch.int32, device=device)

if can_use_sigmoid_bias_flat_topk(logits, bias, weights, ids, 1, 1):
    sigmoid_bias_flat_topk(logits, bias, weights, ids, need_renorm=False)
    print("expected first expert 0")
    print("actual first expert", ids[0, 0].item())
    assert ids.tolist() == [[0, 1]]
