"""vLLM's routers, which choose each token's experts."""

from pathlib import Path

import torch
from vllm.model_executor.layers.fused_moe.router import (
    cpu_router,
    dsv4_topk,
    grouped_topk_router,
    rocm_sigmoid_bias_flat_topk,
)
from vllm.model_executor.models import gemma4
from vllm.models.flint.ops import moe as flint
from vllm.models.inkling.nvidia import moe as inkling
from vllm.models.muse_spark.common.ops import fused_routing
from vllm.models.nemotron_shortcut.nvidia.moe import fused_topk

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
VLLM = {"arrays": "torch", "device": DEVICE, "profile": "vllm", "valid_only": True}
# A router's logits are a product of finite matrices.
LOGITS = {**VLLM, "rows": range(1, 4), "length": range(1, 513), "values": "finite"}
ROUTER = {**LOGITS, "k": range(1, 9), "dtype": "f32", "index_dtype": "i32"}
GROUPED = {
    **ROUTER,
    "types": {"scores": "f16 bf16 f32", "bias": "f32"},
    "layout": "contiguous",
    "activation": ("softmax", "sigmoid"),
    "sorted": False,
}
TOP_K = {**LOGITS, "rank": 2, "axis": -1}


def pytorch_router(scores, *args):
    return grouped_topk_router.grouped_topk.__wrapped__(scores, scores, *args)  # Not compiled.


@tiebreak.kernel("grouped_top_k", **GROUPED, group_score="top2_sum")
def grouped_with_bias(scores, bias, k, groups, groups_kept, activation, renormalize, scale):
    return pytorch_router(scores, k, renormalize, groups, groups_kept, activation, scale, bias)


@tiebreak.kernel("grouped_top_k", **{**GROUPED, "types": "f16 bf16 f32"})
def grouped_without_bias(scores, k, groups, groups_kept, activation, renormalize, scale):
    return pytorch_router(scores, k, renormalize, groups, groups_kept, activation, scale)


@tiebreak.kernel("grouped_top_k", **GROUPED, group_score="top2_sum")
def cpu_grouped(scores, bias, k, groups, groups_kept, activation, renormalize, scale):
    return cpu_router._grouped_topk(
        scores, k, renormalize, groups, groups_kept, activation, scale, bias
    )


@tiebreak.kernel(
    "grouped_top_k", **ROUTER, types="f16 bf16 f32", activation="softmax", sorted=False
)
def cpu_softmax(scores, k, renormalize):
    return cpu_router._softmax_topk(scores, k, renormalize)


# Its bounds are those of `can_use_sigmoid_bias_flat_topk`. It divides by at least 1e-20, which
# matters only for logits below -46.
@tiebreak.kernel(
    "grouped_top_k",
    **{**ROUTER, "rows": 1},
    types="f16 bf16 f32",
    layout="contiguous",
    activation="sigmoid",
    value_range=(-40, 1e4),
)
def rocm_sigmoid(scores, bias, k, renormalize, scale, out):
    rocm_sigmoid_bias_flat_topk.sigmoid_bias_flat_topk(scores, bias, *out, renormalize, scale)


@tiebreak.kernel(
    "grouped_top_k", **ROUTER, types="f16 bf16 f32", activation="softmax", renormalize=True
)
def gemma4_router(scores, k):
    scales = torch.ones(scores.shape[1], device=DEVICE)
    return gemma4.gemma4_fused_routing_kernel_triton(scores, k, scales)


@tiebreak.kernel(
    "grouped_top_k",
    **ROUTER,
    types="f32",
    layout={"bias": "contiguous"},
    activation=("softmax", "sigmoid"),
    renormalize=True,
)
def muse_spark_router(scores, bias, k, activation, scale):
    return fused_routing.fused_muse_spark_routing(scores, bias, k, scale, None, activation)


@tiebreak.kernel(
    "grouped_top_k",
    **{**ROUTER, "k": (1, 2, 4, 8)},
    types="f32",
    layout="rows",
    activation="sigmoid",
    renormalize=True,
)
def inkling_router(scores, k, scale, bias=None):
    experts = scores.shape[1]
    return inkling.inkling_gate_select(scores, experts, experts, k, 0, bias, scale, None)


# The weights of the next three are not those of `grouped_top_k`, so only their choice is judged.


@tiebreak.kernel(
    "top_k",
    **{**TOP_K, "profile": "strict", "values": ""},
    types="f32",
    k=range(1, 32),
    sorted=False,
)
def nemotron_router(scores, k):
    bias = scores.new_zeros(scores.shape[1])
    _, ids = fused_topk.fused_logit_bias_topk(
        scores, bias, k, renormalize=False, routed_scaling_factor=1.0
    )
    return None, ids


@tiebreak.kernel(
    "top_k", **{**TOP_K, "rows": 1, "length": (256, 384)}, types="f32", layout="contiguous", k=6
)
def deepseek_v4_router(bias):
    logits = torch.full_like(bias, -200.0)  # Each score is 0, so the bias decides.
    return None, dsv4_topk.dsv4_topk(logits, bias[0], torch.int32, 1.0)[1]


@tiebreak.kernel(
    "top_k",
    **{**TOP_K, "length": (8, 16, 32, 64, 128, 256)},
    types="bf16",
    layout="contiguous",
    k=range(1, 9),
)
def flint_router(logits, k):
    ids = torch.empty(len(logits), k, dtype=torch.int32, device=DEVICE)
    weights = torch.empty(len(logits), k, device=DEVICE)
    flint._topk_kernel[(len(logits),)](logits, ids, weights, E=logits.shape[1], TOPK=k)
    return None, ids


def test_grouped_with_bias():
    tiebreak.check(grouped_with_bias, cases=1000, known=KNOWN)


def test_grouped_without_bias():
    tiebreak.check(grouped_without_bias, cases=1000, known=KNOWN)


def test_cpu_grouped():
    tiebreak.check(cpu_grouped, cases=1000, known=KNOWN)


def test_cpu_softmax():
    tiebreak.check(cpu_softmax, cases=1000, known=KNOWN)


def test_rocm_sigmoid():
    tiebreak.check(rocm_sigmoid, cases=300, known=KNOWN)


def test_gemma4_router():
    tiebreak.check(gemma4_router, cases=100, known=KNOWN)


def test_muse_spark_router():
    tiebreak.check(muse_spark_router, cases=150, known=KNOWN)


def test_inkling_router():
    tiebreak.check(inkling_router, cases=150, known=KNOWN)


def test_nemotron_router():
    tiebreak.check(nemotron_router, cases=150, known=KNOWN)


def test_deepseek_v4_router():
    tiebreak.check(deepseek_v4_router, cases=100, known=KNOWN)


def test_flint_router():
    tiebreak.check(flint_router, cases=100, known=KNOWN)
