import torch
from sglang.kernels.ops.attention.minimax_sparse.decode import flash_with_topk_idx

device = "cuda" if torch.cuda.is_available() else "cpu"
if device == "cpu":  # The interpreter cannot time the autotuner's configurations.
    del flash_with_topk_idx._topk_index_partial_kernel.fn.configs[:-1]

score = torch.zeros(1, 1, 32, device=device)  # Each of the 16 chunks has room for two blocks.
score[0, 0, :2] = torch.tensor([1.0, -0.0])
seq_lens = torch.tensor([256], dtype=torch.int32, device=device)

actual = flash_with_topk_idx.select_decode_topk(
    score=score, seq_lens=seq_lens, block_size=128, topk=1, use_jit_topk=False
).item()
print("expected block 0")
print("actual block", actual)
assert actual == 0
