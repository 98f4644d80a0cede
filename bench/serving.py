"""Workloads for routing, sampling, losses, scans and searches, at the shapes of language models."""

from __future__ import annotations

from typing import Any

import numpy as np

from workloads import TYPES, Maker, Workload, indices, values

SOFTMAX = {"activation": "softmax", "renormalize": True}
SIGMOID = {"activation": "sigmoid", "renormalize": True, "scale": 2.5}
GROUPS = {"groups": 8, "groups_kept": 4, "group_score": "top2_sum"}


def _name(op: str, dtype: str, shape: tuple[int, ...], *notes: object) -> str:
    return ", ".join(
        [f"{op} {dtype} [{','.join(map(str, shape))}]", *map(str, filter(None, notes))]
    )


def _logits(dtype: str, *shape: int) -> Maker:
    return lambda g: (2 * g.standard_normal(shape, np.float32)).astype(TYPES[dtype])


def _full(dtype: str, value: float, *shape: int) -> Maker:
    return lambda _: np.full(shape, value, TYPES[dtype])


def route(dtype: str, shape: tuple[int, int], k: int, note: str, **attrs: Any) -> Workload:
    """A sigmoid comes with a bias, as in DeepSeek's router."""
    makers = [_logits(dtype, *shape)]
    if attrs.get("activation") == "sigmoid":
        makers.append(lambda g: g.standard_normal(shape[1], np.float32) / 10)
    name = _name("grouped_top_k", dtype, shape, k, note)
    return Workload(name, "grouped_top_k", makers, {"k": k, "dtype": "f32", **attrs})


def top_k_top_p(dtype: str, shape: tuple[int, int], k: int) -> Workload:
    makers = [_logits(dtype, *shape), _full("i64", k, shape[0]), _full("f32", 0.9, shape[0])]
    return Workload(_name("top_k_top_p", dtype, shape, k, "p 0.9"), "top_k_top_p", makers)


def loss(op: str, dtype: str, shape: tuple[int, int], **attrs: float) -> Workload:
    makers = [_logits(dtype, *shape), indices(shape[1], shape[0])]
    makers += [_full(dtype, 2)] * (op == "cross_entropy_grad")
    return Workload(_name(op, dtype, shape, *attrs), op, makers, {"reduction": "mean", **attrs})


def align(shape: tuple[int, int], experts: int, block: int) -> Workload:
    def routed(generator: np.random.Generator) -> np.ndarray:
        scores = generator.gumbel(size=(shape[0], experts)) + generator.standard_normal(experts)
        return scores.argsort()[:, -shape[1] :].astype(np.int32)

    name = _name("align_blocks", "i32", shape, f"{experts} experts")
    attrs = {"experts": experts, "block": block, "index_dtype": "i32"}
    return Workload(name, "align_blocks", [routed], attrs)


def scan(op: str, dtype: str, shape: tuple[int, ...], axis: int) -> Workload:
    name = _name(op, dtype, shape, f"axis {axis}")
    return Workload(name, op, [values(dtype, *shape)], {"axis": axis, "tie": "last"})


def search(dtype: str, shape: tuple[int, ...], sought: int) -> Workload:
    makers = [lambda g: np.sort(values(dtype, *shape)(g)), values(dtype, *shape[:-1], sought)]
    return Workload(_name("searchsorted", dtype, shape, f"{sought} values"), "searchsorted", makers)


BY_KERNEL = {
    "cummax and cummin": [
        scan("cummax", "f32", (4, 152064), 1),
        scan("cummin", "bf16", (4, 152064), 1),
        scan("cummax", "i64", (64, 4096), 1),
        scan("cummin", "f32", (1024, 128), 1),
        scan("cummax", "f32", (8, 1500, 32), 1),
        scan("cummax", "f32", (1, 21, 520, 520), 1),
    ],
    "searchsorted": [
        search("f32", (64, 151936), 1),
        search("f32", (4, 151936), 4096),
        search("f32", (32,), 262144),
        search("i32", (257,), 32768),
        search("i64", (4096,), 262144),
        search("i64", (169343,), 1166243),
    ],
    "grouped_top_k": [
        route("f32", (4096, 8), 2, "softmax", **SOFTMAX),
        route("bf16", (1024, 128), 4, "softmax", **SOFTMAX),
        route("f32", (1024, 128), 8, "softmax", **SOFTMAX),
        route("f32", (1024, 128), 8, "softmax of all", activation="softmax"),
        route("f32", (1024, 256), 8, "groups", **GROUPS),
        route("f32", (1024, 256), 8, "sigmoid, groups", **SIGMOID, **GROUPS),
        route("bf16", (4096, 256), 8, "sigmoid, groups", **SIGMOID, **GROUPS),
        route("f32", (1, 256), 8, "sigmoid, groups", **SIGMOID, **GROUPS),
        route("f32", (1024, 288), 8, "sigmoid", **SIGMOID),
        route("f32", (1024, 384), 8, "sigmoid", **SIGMOID),
        route("bf16", (1024, 512), 10, "softmax", **SOFTMAX),
        route("f32", (1024, 512), 22, "sigmoid", **SIGMOID),
    ],
    "top_k_top_p": [
        top_k_top_p("f32", (1, 151936), 50),
        top_k_top_p("bf16", (4, 152064), 50),
        top_k_top_p("f32", (64, 201088), 50),
        top_k_top_p("f32", (4, 152064), 152064),
        top_k_top_p("bf16", (4, 152064), 152064),
    ],
    "cross_entropy": [
        loss("cross_entropy", "f32", (4, 32000)),
        loss("cross_entropy", "f32", (64, 128256)),
        loss("cross_entropy", "bf16", (64, 128256)),
        loss("cross_entropy", "f16", (32, 50257)),
        loss("cross_entropy", "f32", (32, 50257), label_smoothing=0.1),
        loss("cross_entropy", "f32", (16, 151936), softcap=30.0),
        loss("cross_entropy_grad", "f32", (32, 50257)),
        loss("cross_entropy_grad", "bf16", (64, 128256)),
    ],
    "align_blocks": [
        align((4096, 2), 8, 64),
        align((1, 8), 256, 16),
        align((1024, 8), 128, 64),
        align((4096, 8), 256, 128),
        align((4096, 22), 512, 64),
    ],
}
ALL = [workload for workloads in BY_KERNEL.values() for workload in workloads]
