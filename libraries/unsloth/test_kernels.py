"""Unsloth's cross entropy."""

from pathlib import Path

import torch
from unsloth.kernels.cross_entropy_loss import Fast_CrossEntropyLoss

import tiebreak

KNOWN = Path(__file__).with_name("known.json")
LOGITS = {
    "arrays": "torch",
    "device": "cuda" if torch.cuda.device_count() else "cpu",
    "profile": "pytorch",
    "types": "f16 bf16 f32",
    "valid_only": True,
    "rows": range(1, 4),
    "length": range(1, 70_000),  # Past 65,536 classes, another kernel works in chunks.
}


@tiebreak.kernel("cross_entropy", **LOGITS, dtype="f32")
def loss(logits, target, softcap):
    return Fast_CrossEntropyLoss.apply(logits, target, softcap)


@tiebreak.kernel("cross_entropy_grad", **LOGITS)
def gradient(logits, target, upstream, softcap):
    logits = logits.detach().requires_grad_()
    Fast_CrossEntropyLoss.apply(logits, target, softcap).backward(upstream.float())
    return logits.grad


def test_loss():
    tiebreak.check(loss, cases=500, known=KNOWN)


def test_gradient():
    tiebreak.check(gradient, cases=300, known=KNOWN)
