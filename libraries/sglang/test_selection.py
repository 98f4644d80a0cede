"""The top-k of SGLang's sparse attention."""

from pathlib import Path

import torch
from sglang.kernels.ops.attention.minimax_sparse.decode import flash_with_topk_idx

import tiebreak

KNOWN = Path(__file__).with_name("known.json")


# Scores are products of finite matrices, and -1e30 is reserved. A row is split into 16 chunks,
# which are sorted in blocks of at least 64.
@tiebreak.kernel(
    "ragged_top_k",
    arrays="torch",
    device="cuda" if torch.cuda.device_count() else "cpu",
    profile="pytorch",
    valid_only=True,
    types="f32",
    index_types="i32",
    index_dtype="i32",
    layout={"lengths": "contiguous"},
    rows=1,
    length=range(1, 1100),
    k=range(1, 17),
    values="finite",
    value_range=(-1e28, 1e28),
    sorted=False,
)
def minimax_decode(scores, lengths, k):
    return flash_with_topk_idx.select_decode_topk(
        score=scores[None], seq_lens=lengths * 128, block_size=128, topk=k, use_jit_topk=False
    )[0]


def test_minimax_decode():
    tiebreak.check(minimax_decode, cases=30, known=KNOWN)
