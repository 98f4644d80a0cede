"""SGLang's routers, and its kernels that order tokens by expert."""

from pathlib import Path

import torch
from sglang.kernels.ops.diffusion.routing import group_limited_topk_triton
from sglang.kernels.ops.moe import gate_topk, gemma4_routing, moe_fused_gate, router
from sglang.srt.hardware_backend.musa.kernels import topk as musa
from sglang.srt.rocm_muse_spark import muse_moe_triton

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
SGLANG = {"arrays": "torch", "device": DEVICE, "profile": "pytorch", "valid_only": True}
# A router's logits are a product of finite matrices.
LOGITS = {**SGLANG, "rows": range(1, 6), "length": range(1, 300), "values": "finite"}
ROUTER = {**LOGITS, "k": range(1, 9), "dtype": "f32", "index_dtype": "i32"}
FLOATS = "f16 bf16 f32"
BIASED = {"scores": FLOATS, "bias": "f32"}
IDS = {
    **SGLANG,
    "index_types": "i32",
    "index_dtype": "i32",
    "length": range(1, 9),
    "block": (16, 64),
}


# It calls itself a stable `torch.topk`. A block is 32 rows by 32 experts.
@tiebreak.kernel(
    "top_k",
    **{**LOGITS, "rows": range(1, 40), "length": range(1, 200), "profile": "strict"},
    types=FLOATS,
    rank=2,
    axis=-1,
    layout="contiguous",
    k=range(1, 33),
)
def gate_top_k(x, k):
    return gate_topk.gate_topk(x, k)


@tiebreak.kernel(
    "grouped_top_k",
    **ROUTER,
    types=BIASED,
    activation="sigmoid",
    group_score="top2_sum",
    groups=(1, 2, 3, 4, 8),
)
def fused_gate(scores, bias, k, groups, groups_kept, renormalize, scale):
    return moe_fused_gate.moe_fused_gate(
        scores, bias, k, "sigmoid", 0, renormalize, scale, True, 0.0, groups, groups_kept
    )


@tiebreak.kernel("grouped_top_k", **ROUTER, types=FLOATS, activation="softmax")
def fused_gate_softmax(scores, k, renormalize):
    return moe_fused_gate.moe_fused_gate(scores, None, k, "softmax", 0, renormalize)


@tiebreak.kernel("grouped_top_k", **ROUTER, types=FLOATS, activation="softmax", renormalize=True)
def gemma4_router(scores, k):
    scales = torch.ones(scores.shape[1], device=DEVICE)
    return gemma4_routing.gemma4_fused_routing(scores, scales, k)


@tiebreak.kernel(
    "grouped_top_k",
    **{**ROUTER, "length": (8, 16, 64)},
    types=FLOATS,
    layout="contiguous",
    activation="softmax",
)
def linear_router(scores, k):
    identity = torch.eye(scores.shape[1], device=DEVICE)
    return router.fused_moe_router_cudacore(scores, identity, k, 0.0)


# `can_use_group_limited_topk` wants a power of two of experts in each of several groups. Its
# caller passes probabilities plus a bias.
@tiebreak.kernel(
    "grouped_top_k",
    **{**ROUTER, "length": (16, 32, 128), "index_dtype": "i64"},
    types="f32",
    layout="contiguous",
    value_range=(-1e4, 1e4),
    groups=(2, 4, 8),
    group_score="top2_sum",
    sorted=False,
)
def group_limited(scores, k, groups, groups_kept):
    return None, group_limited_topk_triton.group_limited_topk(scores, groups, groups_kept, k)


@tiebreak.kernel("grouped_top_k", **ROUTER, types=FLOATS, layout="contiguous", activation="softmax")
def musa_softmax(scores, k, renormalize, out):
    del k  # It is the width of `out`.
    musa.topk_softmax(*out, scores, renormalize)


@tiebreak.kernel("grouped_top_k", **ROUTER, types=BIASED, layout="contiguous", activation="sigmoid")
def musa_sigmoid(scores, bias, k, renormalize, out):
    del k
    musa.topk_sigmoid(*out, scores, renormalize, bias)


@tiebreak.kernel("align_blocks", **IDS, rows=range(1, 300), experts=range(1, 65))
def align_in_pytorch(ids, experts, block):
    return muse_moe_triton.moe_align_block_size_torch(ids, experts, 0, block)


@tiebreak.kernel("align_blocks", **IDS, rows=range(1, 9), experts=range(1, 33))
def align_few(ids, experts, block):
    return muse_moe_triton.moe_align_block_size_small(ids, experts, 0, block)


@tiebreak.kernel("align_blocks", **IDS, rows=range(1, 300), experts=(1, 2, 8, 32))
def align_many(ids, experts, block):
    return muse_moe_triton.moe_align_block_size_triton(ids, experts, 0, block)


def test_gate_top_k():
    tiebreak.check(gate_top_k, cases=40, known=KNOWN)


def test_fused_gate():
    tiebreak.check(fused_gate, cases=150, known=KNOWN)


def test_fused_gate_softmax():
    tiebreak.check(fused_gate_softmax, cases=100, known=KNOWN)


def test_gemma4_router():
    tiebreak.check(gemma4_router, cases=100, known=KNOWN)


def test_linear_router():
    tiebreak.check(linear_router, cases=100, known=KNOWN)


def test_group_limited():
    tiebreak.check(group_limited, cases=100, known=KNOWN)


def test_musa_softmax():
    tiebreak.check(musa_softmax, cases=80, known=KNOWN)


def test_musa_sigmoid():
    tiebreak.check(musa_sigmoid, cases=80, known=KNOWN)


def test_align_in_pytorch():
    tiebreak.check(align_in_pytorch, cases=500, known=KNOWN)


def test_align_few():
    tiebreak.check(align_few, cases=100, known=KNOWN)


def test_align_many():
    tiebreak.check(align_many, cases=100, known=KNOWN)
