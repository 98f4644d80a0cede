import torch
from vllm.models.minimax_m3.common.ops import index_topk

device = "cuda" if torch.cuda.is_available() else "cpu"
if device == "cpu":  # The interpreter cannot time the autotuner's configurations.
    del index_topk._topk_index_kernel.fn.configs[:-1]

scores = torch.tensor([[[1.0, -0.0]]], device=device)  # One query sees two blocks.
cu_seqlens = torch.tensor([0, 1], dtype=torch.int32, device=device)
prefix_lens = torch.tensor([128], dtype=torch.int32, device=device)

actual = index_topk.minimax_m3_index_topk(
    scores, cu_seqlens, prefix_lens, max_query_len=1, topk=1, init_blocks=0, local_blocks=0
).item()
print("expected block 0")
print("actual block", actual)
assert actual == 0
