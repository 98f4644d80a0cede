"""vLLM's greedy samplers, top-k and top-p filters, and log-probabilities."""

from pathlib import Path

import numpy as np
import torch
from vllm.model_executor.determinism import batch_invariant
from vllm.v1.sample.ops import topk_topp_sampler, topk_topp_triton
from vllm.v1.worker.gpu.sample import greedy_argmax, gumbel, logprob
from vllm.v1.worker.gpu.spec_decode.xpress import kernels as xpress

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
VLLM = {"arrays": "torch", "device": DEVICE, "profile": "vllm", "valid_only": True}
# The longest block of these kernels holds 8,192 tokens.
LOGITS = {
    **VLLM,
    "types": "f16 bf16 f32",
    "layout": "rows",
    "rows": range(1, 4),
    "length": range(1, 10_000),
}
ARGMAX = {**LOGITS, "rank": 2, "axis": -1}
FILTER = {
    **LOGITS,
    "types": "f32",
    "length": range(2, 10_000),
    "values": "nan",
    "layout": "positive",
}
LOG_PROBABILITY = {**LOGITS, "index_types": "i64", "values": "negative-index"}


def without_nan(x):
    return np.where(np.isnan(x), x.dtype.type(-np.inf), x)


@tiebreak.kernel("argmax", **{**ARGMAX, "layout": "positive"}, before=without_nan)
def greedy(logits):
    return greedy_argmax.greedy_argmax(logits)


@tiebreak.kernel("argmax", **ARGMAX, values="nan")
def gumbel_at_zero_temperature(logits):
    requests = torch.arange(len(logits), device=DEVICE)
    temperature = torch.zeros(len(logits), device=DEVICE)
    return gumbel.gumbel_sample(logits, requests, temperature, requests, requests, True, False)


@tiebreak.kernel("argmax", **ARGMAX, values="nan")
def xpress_argmax(logits):
    rows, chunks = len(logits), -(-logits.shape[1] // 4096)
    maxima = torch.empty(rows, chunks, device=DEVICE)
    winners = torch.empty(rows, chunks, dtype=torch.int64, device=DEVICE)
    block = winners.new_empty(1, rows + 1)
    xpress.fused_add_argmax_to_blk(logits, logits.new_zeros(logits.shape), maxima, winners, block)
    return block[0, 1:]


@tiebreak.kernel("argmax", **{**ARGMAX, "layout": "contiguous"}, values="nan")
def xpress_candidate_argmax(logits):
    candidates = torch.arange(logits.shape[1], device=DEVICE).repeat(len(logits), 1)
    block = candidates.new_empty(1, len(logits) + 1)
    xpress.fused_topc_argmax_to_blk(logits[None], torch.zeros_like(logits), candidates, block)
    return block[0, 1:]


# It promises to keep exactly k, with ties broken by the lowest index.
@tiebreak.kernel(
    "top_k_top_p", **{**FILTER, "profile": "strict", "layout": {"x": "rows"}}, in_place=True
)
def triton_filter(logits, k, p=None):
    topk_topp_triton.apply_top_k_top_p_triton(logits, k, p)


@tiebreak.kernel("top_k_top_p", **FILTER, in_place=True)
def pytorch_filter(logits, k, p=None):
    topk_topp_sampler.apply_top_k_top_p_pytorch(logits, k, p)


@tiebreak.kernel("top_k_top_p", **FILTER, in_place=True)
def top_k_only(logits, k):
    topk_topp_sampler.apply_top_k_only(logits, k)


@tiebreak.kernel("cross_entropy", **LOG_PROBABILITY, dtype="f32")
def token_logprobs(logits, tokens):
    return -logprob.compute_token_logprobs(logits, tokens[:, None])[:, 0]


def count_at_least(logits, tokens):
    """As `batched_count_greater_than`, which the PyTorch sampler uses."""
    return (logits >= np.take_along_axis(logits, tokens[:, None], 1)).sum(1)


@tiebreak.kernel(
    "cross_entropy", **{**LOG_PROBABILITY, "values": "negative-index nan"}, reference=count_at_least
)
def token_ranks(logits, tokens):
    return logprob.compute_topk_scores(logits, 0, tokens, logits_mode=True).selected_token_ranks


@tiebreak.kernel("cross_entropy", **{**LOG_PROBABILITY, "layout": "positive"})
def batch_invariant_log_softmax(logits, tokens):
    return -batch_invariant.log_softmax(logits).gather(1, tokens[:, None])[:, 0]


def test_greedy():
    tiebreak.check(greedy, cases=300, known=KNOWN)


def test_gumbel_at_zero_temperature():
    tiebreak.check(gumbel_at_zero_temperature, cases=200, known=KNOWN)


def test_xpress_argmax():
    tiebreak.check(xpress_argmax, cases=200, known=KNOWN)


def test_xpress_candidate_argmax():
    tiebreak.check(xpress_candidate_argmax, cases=200, known=KNOWN)


def test_triton_filter():
    tiebreak.check(triton_filter, cases=100, known=KNOWN)


def test_pytorch_filter():
    tiebreak.check(pytorch_filter, cases=1000, known=KNOWN)


def test_top_k_only():
    tiebreak.check(top_k_only, cases=1000, known=KNOWN)


def test_token_logprobs():
    tiebreak.check(token_logprobs, cases=200, known=KNOWN)


def test_token_ranks():
    tiebreak.check(token_ranks, cases=200, known=KNOWN)


def test_batch_invariant_log_softmax():
    tiebreak.check(batch_invariant_log_softmax, cases=200, known=KNOWN)
