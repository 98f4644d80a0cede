"""SGLang's kernels that choose tokens from logits."""

from pathlib import Path

import torch
from sglang.kernels.ops.sampling import softcap_row_argmax
from sglang.kernels.ops.speculative import dflash_candidates, lilicorr, row_argmax, topk1
from sglang.srt.layers import logsumexp

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
SGLANG = {"arrays": "torch", "device": DEVICE, "profile": "pytorch", "valid_only": True}
# The longest block of these kernels holds 16,384 tokens.
LOGITS = {
    **SGLANG,
    "types": "f16 bf16 f32",
    "layout": "rows",
    "rows": range(1, 4),
    "length": range(1, 20_000),
}
ARGMAX = {**LOGITS, "rank": 2, "axis": -1}
TOP_K = {**ARGMAX, "values": "nan", "k": range(1, 9)}


@tiebreak.kernel("argmax", **{**ARGMAX, "types": "f32"})
def div_argmax(x):
    return row_argmax.div_argmax(x, x.new_ones(x.shape))


@tiebreak.kernel("argmax", **ARGMAX, values="nan")
def draft_argmax(logits):
    return topk1.draft_topk1_argmax_only(logits)[1][:, 0]


@tiebreak.kernel("argmax", **{**ARGMAX, "length": range(2, 20_000)}, values="nan")
def argmax_of_two_shards(logits):
    half = logits.shape[1] // 2
    shards = [
        softcap_row_argmax.softcap_row_argmax(shard, None, shard.shape[1], start)
        for start, shard in [(0, logits[:, :half]), (half, logits[:, half:])]
    ]
    return softcap_row_argmax.merge_row_argmax_shards(torch.stack(shards))


@tiebreak.kernel(
    "cross_entropy", **{**LOGITS, "layout": "positive"}, values="negative-index", dtype="f32"
)
def row_logsumexp(logits, tokens):
    greatest, log_sum = logsumexp.row_logsumexp(logits)
    return log_sum - (logits.gather(1, tokens.long()[:, None])[:, 0].float() - greatest)


# It promises that ties go to the lowest index.
@tiebreak.kernel("top_k", **{**TOP_K, "layout": "positive", "profile": "strict"})
def logsumexp_top_k(logits, k):
    _, _, values, tokens = logsumexp.row_logsumexp_topk(logits, k)
    return values.to(logits.dtype), tokens


@tiebreak.kernel("top_k", **{**TOP_K, "length": range(1, 3000), "profile": "strict"})
def dflash_top_k(logits, k):
    packed = dflash_candidates.topk_packed(logits, k, 0)
    return packed[:, :k].to(logits.dtype), packed[:, k:].long()


@tiebreak.kernel("top_k", **TOP_K)
def lilicorr_top_k(logits, k):
    values, tokens, _ = lilicorr.lilicorr_topk_lse(logits, k)
    return values.to(logits.dtype), tokens


def test_div_argmax():
    tiebreak.check(div_argmax, cases=150, known=KNOWN)


def test_draft_argmax():
    tiebreak.check(draft_argmax, cases=150, known=KNOWN)


def test_argmax_of_two_shards():
    tiebreak.check(argmax_of_two_shards, cases=150, known=KNOWN)


def test_row_logsumexp():
    tiebreak.check(row_logsumexp, cases=200, known=KNOWN)


def test_logsumexp_top_k():
    tiebreak.check(logsumexp_top_k, cases=100, known=KNOWN)


def test_dflash_top_k():
    tiebreak.check(dflash_top_k, cases=100, known=KNOWN)


def test_lilicorr_top_k():
    tiebreak.check(lilicorr_top_k, cases=100, known=KNOWN)
