"""The top-k kernels of vLLM's sparse attention and of its copy of triton_kernels."""

from pathlib import Path

import numpy as np
import torch
from triton_kernels.topk import topk
from vllm.model_executor.kernels.attention.dsa import candidate_blocks
from vllm.models.minimax_m3.amd.ops import indexer_cp_exchange
from vllm.models.minimax_m3.common.ops import index_topk

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
VLLM = {"arrays": "torch", "device": DEVICE, "profile": "vllm", "valid_only": True}
# A block is 32 rows by 32 experts, and k is a power of two that fits in one.
EXPERTS = {
    **VLLM,
    "types": "f16 bf16 f32",
    "rank": 2,
    "axis": -1,
    "rows": range(1, 40),
    "length": range(1, 200),
    "k": (1, 2, 4, 8, 32),
    "values": "nan",
    "sorted": False,
}
# Scores are products of finite matrices. MiniMax reserves those from 1e29 up, and -1e30.
BLOCKS = {
    **VLLM,
    "types": "f32",
    "index_types": "i32",
    "index_dtype": "i32",
    "rows": range(1, 3),
    "values": "finite",
    "value_range": (-1e28, 1e28),
}


@tiebreak.kernel("top_k", **EXPERTS)
def triton_kernels_top_k(x, k):
    return topk(x, k, apply_softmax=False)[:2]


@tiebreak.kernel(
    "top_k",
    **{**EXPERTS, "rows": range(1, 4), "length": range(1, 70)},
    layout="rows",
    backward=True,
)
def triton_kernels_top_k_gradient(x, k):
    return topk(x, k, apply_softmax=False)[:2]


@tiebreak.kernel("ragged_top_k", **BLOCKS, length=range(1, 2200), k=range(1, 33))
def minimax_prefill(scores, lengths, k):
    """Each row is a request with one query, in the last of its blocks of 128 tokens."""
    queries = torch.arange(len(scores) + 1, dtype=torch.int32, device=DEVICE)
    prefixes = (lengths - 1) * 128
    return index_topk.minimax_m3_index_topk(scores[None], queries, prefixes, 1, k, 0, 0)[0]


@tiebreak.kernel("ragged_top_k", **BLOCKS, length=range(2, 1200), k=(4, 6, 16))
def minimax_two_shards(scores, lengths, k):
    rows, blocks = scores.shape
    tokens = lengths * 128
    keys = torch.empty(2, 1, rows, k, dtype=torch.int64, device=DEVICE)
    common = {"query_len": 1, "init_blocks": 0, "local_blocks": 0}
    for rank, out in enumerate(keys):
        shard = scores[None, :, rank::2]
        indexer_cp_exchange.local_topk_keys(
            shard, tokens, topk=k, rank=rank, world=2, global_blocks=blocks, out=out, **common
        )
    chosen = torch.empty(1, rows, k, dtype=torch.int32, device=DEVICE)
    return indexer_cp_exchange.merge_topk_keys(keys, chosen, tokens, **common)[0]


def pin_newest(scores, lengths, starts):
    pinned, rows = scores.copy(), np.flatnonzero(lengths)
    pinned[rows, (starts + lengths - 1)[rows]] = np.inf
    return pinned


@tiebreak.kernel(
    "ragged_top_k", **BLOCKS, length=range(1, 5000), k=range(1, 300), before=pin_newest
)
def candidate_blocks_of_one(scores, lengths, starts, k, out):
    candidate_blocks.select_candidate_blocks(scores, starts, starts + lengths, k, 1, out)


def test_triton_kernels_top_k():
    tiebreak.check(triton_kernels_top_k, cases=40, known=KNOWN)


def test_triton_kernels_top_k_gradient():
    tiebreak.check(triton_kernels_top_k_gradient, cases=30, known=KNOWN)


def test_minimax_prefill():
    tiebreak.check(minimax_prefill, cases=30, known=KNOWN)


def test_minimax_two_shards():
    tiebreak.check(minimax_two_shards, cases=30, known=KNOWN)


def test_candidate_blocks_of_one():
    tiebreak.check(candidate_blocks_of_one, cases=60, known=KNOWN)
