"""vLLM's gathers and scatters of rows, and its kernels that order tokens by expert."""

from pathlib import Path

import numpy as np
import torch
from vllm.model_executor.layers.fused_moe import deep_gemm_utils
from vllm.model_executor.layers.fused_moe.experts import (
    gpt_oss_triton_kernels_moe,
    ocp_mx_routed_dequant,
)
from vllm.model_executor.layers.mamba.ops import gather_initial_states, scatter_states
from vllm.models.nemotron_shortcut.nvidia import gdp_splitgather

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
VLLM = {"arrays": "torch", "device": DEVICE, "profile": "vllm", "valid_only": True}
# `length` counts the table's rows, and `rows` the elements of each, of which a block holds 1,024.
TABLE = {
    **VLLM,
    "types": "f16 bf16 f32",
    "rank": 2,
    "axis": 0,
    "index_rank": 1,
    "length": range(1, 20),
    "max_elements": 5000,
}
ANY_WIDTH = {**TABLE, "rows": range(1, 2100)}
WHOLE_WORDS = {**TABLE, "rows": range(8, 2100, 8), "aligned": 16}
IDS = {**VLLM, "index_types": "i32", "layout": "contiguous", "length": range(1, 9)}


@tiebreak.kernel("gather", **ANY_WIDTH, layout={"x": "rows"}, values="negative-index")
def mamba_gather(states, indices):
    present = torch.ones(len(indices), dtype=torch.bool, device=DEVICE)
    return gather_initial_states.gather_initial_states(states, indices, present)


@tiebreak.kernel(
    "scatter", **WHOLE_WORDS, layout={"updates": "rows"}, values="negative-index duplicates"
)
def mamba_scatter(states, indices, updates):
    states = torch.cat([states[:1], states]).contiguous()  # Slot 0 is the null block.
    scatter_states.scatter_states(states, updates, indices + 1)
    return states[1:]


@tiebreak.kernel("gather", **WHOLE_WORDS, layout="contiguous", values="negative-index")
def split_gather(x, tokens):
    first = len(tokens) // 2
    (out,) = gdp_splitgather.gather(tokens, first, (x,))
    return torch.cat([out[:first], out[gdp_splitgather.padded_n1(first) :]])


# It adds to 0 in f32, which turns -0 into 0.
@tiebreak.kernel(
    "gather",
    **{**TABLE, "rows": range(128, 2100, 128)},
    layout={"x": "rows"},
    values="negative-index negative-zero",
)
def expert_gather(x, indices):
    experts = torch.zeros(len(indices), 1, dtype=torch.int32, device=DEVICE)
    out = x.new_empty(len(indices), x.shape[1])
    deep_gemm_utils.ep_gather(x, experts, experts + 1.0, indices[:, None], None, out)
    return out


def distinct_experts(ids, experts):
    used, renumbered = np.unique(ids, return_inverse=True)
    padding = min(ids.size, experts) - len(used)
    return np.pad(used, (0, padding), constant_values=-1), renumbered.reshape(ids.shape)


@tiebreak.kernel(
    "align_blocks",
    **IDS,
    rows=range(1, 300),
    experts=range(1, 300),
    block=1,
    reference=distinct_experts,
)
def dedup_experts(ids, experts):
    return ocp_mx_routed_dequant.dedup_routed_experts(ids, experts)


@tiebreak.kernel(
    "align_blocks",
    **IDS,
    rows=range(1, 70),
    experts=range(1, 40),
    block=1,
    index_dtype="i32",
    values="duplicates",
)
def gpt_oss_routing(ids, experts):
    weights = torch.ones(ids.shape, device=DEVICE)
    data, gather, _ = gpt_oss_triton_kernels_moe.make_routing_data(ids, weights, experts)
    owners = torch.repeat_interleave(data.expt_hist)
    return gather.src_indx, owners, data.expt_hist.sum(dtype=torch.int32)


def test_mamba_gather():
    tiebreak.check(mamba_gather, cases=100, known=KNOWN)


def test_mamba_scatter():
    tiebreak.check(mamba_scatter, cases=100, known=KNOWN)


def test_split_gather():
    tiebreak.check(split_gather, cases=100, known=KNOWN)


def test_expert_gather():
    tiebreak.check(expert_gather, cases=100, known=KNOWN)


def test_dedup_experts():
    tiebreak.check(dedup_experts, cases=100, known=KNOWN)


def test_gpt_oss_routing():
    tiebreak.check(gpt_oss_routing, cases=20, known=KNOWN)
