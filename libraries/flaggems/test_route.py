"""The kernels with which FlagGems replaces vLLM's routing of tokens to experts."""

import flag_gems
import torch
from declarations import check, kernel

ROUTER = {"profile": "vllm", "dtype": "f32", "index_dtype": "i32", "rows": range(1, 4)}


# vLLM's own kernel takes contiguous logits alone.
@kernel(
    "grouped_top_k",
    **ROUTER,
    types="f16 bf16 f32",
    layout="contiguous",
    length=range(1, 1100),
    k=(1, 2, 6),
    activation="softmax",
)
def topk_softmax(logits, k, renormalize, out):
    weights, experts = out
    flag_gems.topk_softmax(weights, experts, torch.empty_like(experts), logits, renormalize)


@kernel(
    "grouped_top_k",
    **ROUTER,
    types={"scores": "f16 bf16 f32", "bias": "f32"},
    layout={"scores": "rows", "bias": "contiguous"},
    length=range(16, 129, 16),
    k=(1, 2, 6, 8),
    groups=(1, 2, 8),
    # Like vLLM's, it deliberately passes over a group whose score is not finite.
    values="finite",
    value_range=(-1e4, 1e4),
    group_score="top2_sum",
    activation=("none", "sigmoid"),
)
def grouped_topk(scores, bias, k, groups, groups_kept, activation, renormalize, scale):
    scoring = int(activation == "sigmoid")
    return flag_gems.grouped_topk(scores, groups, groups_kept, k, renormalize, scale, bias, scoring)


@kernel(
    "align_blocks",
    profile="vllm",
    types="i32 i64",
    index_dtype="i32",
    layout="contiguous",
    experts=range(1, 10),
    block=(1, 4, 16, 64),
    max_elements=600,
)
def moe_align_block_size(ids, experts, block):
    return flag_gems.moe_align_block_size(ids, block, experts)


def test_topk_softmax():
    check(topk_softmax, cases=50)


def test_grouped_topk():
    check(grouped_topk, cases=60)


def test_moe_align_block_size():
    check(moe_align_block_size, cases=60)
