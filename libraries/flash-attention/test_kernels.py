"""flash-attention's Triton cross entropy, and the index functions of `bert_padding`."""

from pathlib import Path

import numpy as np
import torch
from flash_attn import bert_padding
from flash_attn.losses.cross_entropy import CrossEntropyLoss

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
FLASH = {
    "arrays": "torch",
    "device": DEVICE,
    "profile": "pytorch",
    "types": "f16 bf16 f32",
    "valid_only": True,
}
# A block holds 16,384 classes forward and 4,096 backward.
LOGITS = {**FLASH, "rows": range(1, 5), "length": range(1, 20_000)}
# The callers pass what `nonzero` gives: distinct i64 indices that are not negative.
TOKENS = {
    **FLASH,
    "rank": range(2, 5),
    "axis": 0,
    "index_rank": 1,
    "index_types": "i64",
    "length": range(1, 300),
    "rows": range(1, 300),
    "values": "negative-index duplicates",
    "backward": True,
}


@tiebreak.kernel("cross_entropy", **LOGITS, dtype="f32")
def loss(logits, target, ignore_index, label_smoothing, reduction):
    return CrossEntropyLoss(ignore_index, reduction, label_smoothing)(logits, target)


@tiebreak.kernel("cross_entropy_grad", **LOGITS)
def gradient(logits, target, upstream, ignore_index, label_smoothing, reduction):
    logits = logits.detach().requires_grad_()
    module = CrossEntropyLoss(ignore_index, reduction, label_smoothing)
    module(logits, target).backward(upstream.float())
    return logits.grad


@tiebreak.kernel("gather", **TOKENS)
def index_first_axis(x, indices):
    return bert_padding.index_first_axis(x, indices)


@tiebreak.kernel("gather", **TOKENS)
def index_first_axis_residual(x, indices):
    return bert_padding.index_first_axis_residual(x, indices)[0]


def zeroed(x, *_):
    return np.zeros_like(x)


@tiebreak.kernel("scatter", **{**TOKENS, "backward": False}, before=zeroed)
def index_put_first_axis(x, indices, updates):
    return bert_padding.index_put_first_axis(updates, indices, len(x))


def test_loss():
    tiebreak.check(loss, cases=500, known=KNOWN)


def test_gradient():
    tiebreak.check(gradient, cases=500, known=KNOWN)


def test_index_first_axis():
    tiebreak.check(index_first_axis, cases=1000, known=KNOWN)


def test_index_first_axis_residual():
    tiebreak.check(index_first_axis_residual, cases=1000, known=KNOWN)


def test_index_put_first_axis():
    tiebreak.check(index_put_first_axis, cases=1000, known=KNOWN)
