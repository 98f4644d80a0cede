"""Liger's kernels that take or give indices."""

from pathlib import Path

import torch
from liger_kernel.ops import LigerEmbeddingFunction
from liger_kernel.ops.fused_moe import compute_routing_metadata
from liger_kernel.ops.grpo_loss import fused_selective_log_softmax
from liger_kernel.transformers import (
    LigerCrossEntropyLoss,
    LigerFusedLinearCrossEntropyLoss,
    LigerVocabParallelCrossEntropy,
)

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
LIGER = {"arrays": "torch", "device": DEVICE, "profile": "liger", "valid_only": True}
# A block of the cross entropy holds 32,768 classes.
LOGITS = {**LIGER, "types": "f16 bf16 f32", "rows": range(1, 5), "length": range(1, 40_000)}


@tiebreak.kernel("cross_entropy_grad", **LOGITS, reduction="mean")
def gradient(logits, target, upstream):
    logits = logits.clone().requires_grad_()  # Liger writes the gradient over its input.
    LigerCrossEntropyLoss()(logits, target).backward(upstream)
    return logits.grad


@tiebreak.kernel("cross_entropy", **LOGITS)
def loss(logits, target, ignore_index, label_smoothing, softcap, reduction):
    return LigerCrossEntropyLoss(
        ignore_index=ignore_index,
        label_smoothing=label_smoothing,
        softcap=softcap or None,
        reduction=reduction,
    )(logits, target)


@tiebreak.kernel("cross_entropy_grad", **LOGITS, layout={"x": "rows"}, in_place=True)
def gradient_in_place(logits, target, upstream, ignore_index, label_smoothing, softcap, reduction):
    logits = logits.detach().requires_grad_()
    LigerCrossEntropyLoss(
        ignore_index=ignore_index,
        label_smoothing=label_smoothing,
        softcap=softcap or None,
        reduction=reduction,
        in_place=True,
    )(logits, target).backward(upstream)


@tiebreak.kernel("argmax", **LOGITS, rank=2, axis=-1, values="nan")
def predicted_tokens(logits):
    target = torch.zeros(len(logits), dtype=torch.int64, device=DEVICE)
    return LigerCrossEntropyLoss(return_predicted_tokens=True)(logits, target).predicted_tokens


VOCAB_PARALLEL = {**LOGITS, "reduction": "none", "label_smoothing": (0, 0.1, 0.5)}


@tiebreak.kernel("cross_entropy", **VOCAB_PARALLEL, dtype="f32")
def vocab_parallel_loss(logits, target, ignore_index, label_smoothing):
    module = LigerVocabParallelCrossEntropy(
        ignore_index=ignore_index, label_smoothing=label_smoothing
    )
    return module(logits[None], target[None])[0]


@tiebreak.kernel("cross_entropy_grad", **VOCAB_PARALLEL)
def vocab_parallel_gradient(logits, target, upstream, ignore_index, label_smoothing):
    logits = logits.detach().requires_grad_()
    module = LigerVocabParallelCrossEntropy(
        ignore_index=ignore_index, label_smoothing=label_smoothing
    )
    module(logits[None], target[None])[0].backward(upstream)
    return logits.grad


# The logits pass through a product, which would spread an infinity.
FUSED = {**LOGITS, "length": range(1, 2000), "values": "finite"}


@tiebreak.kernel("cross_entropy_grad", **FUSED)
def fused_linear_gradient(logits, target, upstream, ignore_index, label_smoothing, reduction):
    """With one-hot hidden states, the weight is the transposed logits."""
    hidden = torch.eye(len(logits), dtype=logits.dtype, device=DEVICE, requires_grad=True)
    weight = logits.T.detach().requires_grad_()
    LigerFusedLinearCrossEntropyLoss(
        ignore_index=ignore_index, label_smoothing=label_smoothing, reduction=reduction
    )(weight, hidden, target).backward(upstream.float())
    return weight.grad.T


@tiebreak.kernel("cross_entropy_grad", **FUSED)
def fused_linear_gradient_of_head_alone(logits, target, upstream, reduction):
    hidden = torch.eye(len(logits), dtype=logits.dtype, device=DEVICE)
    weight = logits.T.detach().requires_grad_()
    module = LigerFusedLinearCrossEntropyLoss(reduction=reduction)
    module(weight, hidden, target).backward(upstream.float())
    return torch.zeros_like(logits) if weight.grad is None else weight.grad.T


@tiebreak.kernel(
    "cross_entropy", **{**LOGITS, "length": range(1, 5000)}, values="negative-index", dtype="f32"
)
def selective_log_softmax(logits, target):
    with_last = torch.cat([logits, logits[:1]])  # The last position has no next token.
    return -fused_selective_log_softmax(with_last[None], target[None], temperature=1.0)[0]


@tiebreak.kernel(
    "gather",
    **LIGER,
    types="f16 bf16 f32",
    rank=2,
    axis=0,
    length=range(1, 300),
    rows=range(1, 300),
    values="negative-index",
    max_elements=4096,
    backward=True,
)
def embedding(table, indices):
    return LigerEmbeddingFunction.apply(table, indices)


@tiebreak.kernel(
    "align_blocks",
    **LIGER,
    index_types="i32",
    index_dtype="i32",
    layout="contiguous",
    rows=range(1, 300),
    length=range(1, 9),
    experts=range(1, 33),
    block=1,
)
def routing_metadata(ids, experts):
    _, starts, _, slots, _, _, tile_experts = compute_routing_metadata(ids, experts, 1)
    return slots, tile_experts, starts[-1]


def test_gradient():
    tiebreak.check(gradient, cases=100, known=KNOWN)


def test_loss():
    tiebreak.check(loss, cases=200, known=KNOWN)


def test_gradient_in_place():
    tiebreak.check(gradient_in_place, cases=300, known=KNOWN)


def test_predicted_tokens():
    tiebreak.check(predicted_tokens, cases=200, known=KNOWN)


def test_vocab_parallel_loss():
    tiebreak.check(vocab_parallel_loss, cases=400, known=KNOWN)


def test_vocab_parallel_gradient():
    tiebreak.check(vocab_parallel_gradient, cases=300, known=KNOWN)


def test_fused_linear_gradient():
    tiebreak.check(fused_linear_gradient, cases=100, known=KNOWN)


def test_fused_linear_gradient_of_head_alone():
    tiebreak.check(fused_linear_gradient_of_head_alone, cases=50, known=KNOWN)


def test_selective_log_softmax():
    tiebreak.check(selective_log_softmax, cases=150, known=KNOWN)


def test_embedding():
    tiebreak.check(embedding, cases=80, known=KNOWN)


def test_routing_metadata():
    tiebreak.check(routing_metadata, cases=50, known=KNOWN)
