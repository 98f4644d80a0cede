"""Kernels on PyTorch tensors. frameworks_test.py runs these where PyTorch is installed."""

import ctypes
import os

import pytest
import torch

from tiebreak import check, kernel

ROWS = {"arrays": "torch", "rank": 2, "axis": -1, "length": range(1, 200)}


@pytest.fixture(params=["cpu", "cpu:0"])
def rows(request):
    """A tensor is copied to "cpu:0" as to any other device."""
    return {**ROWS, "device": request.param}


def test_every_layout_that_torch_has_arrives(rows):
    seen = []

    @kernel("argmax", **rows, types="bf16 f32 i8")
    def argmax(x):
        seen.append((x.dtype, x.storage_offset(), x.stride(), x.is_contiguous()))
        return x.argmax(1)

    check(argmax, cases=1500, isolate=False)
    types, offsets, strides, contiguous = map(set, zip(*seen))
    assert types == {torch.bfloat16, torch.float32, torch.int8}
    assert {0, 1} < offsets
    assert contiguous == {True, False}
    assert min(map(min, strides)) == 0


def test_several_results_and_types_as_attributes(rows):
    @kernel("cummax", **rows, profile="pytorch", types="bf16", tie="last", values="nan")
    def cummax(x, index_dtype):
        values, indices = torch.cummax(x, 1)
        return values, indices.type(index_dtype)

    check(cummax, cases=500)


def overrun(tensor, result):
    ctypes.memset(tensor.data_ptr() + tensor.nbytes, 0, 4)
    return result


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x.as_strided(x.shape, x.stride(), 0).argmax(1), "misaligned"),
        (lambda x: x.as_strided(x.shape, (x.shape[1], 1)).argmax(1), "strided"),
        (lambda x: x.as_strided((len(x), x.shape[1] + 1), x.stride()).argmax(1), r"\[1, 1\]"),
        (lambda x: [x.argmax(1), x[0, 0].fill_(7)][0], "an operand was changed"),
        (lambda x: overrun(x, x.argmax(1)), "beside an operand"),
        (lambda x: overrun(torch.empty(3), x.argmax(1)), "that the kernel allocated"),
        (lambda x: overrun(x.new_zeros(3), x.argmax(1)), "that the kernel allocated"),
        (lambda x: overrun(y := x.clone(), y.argmax(1)), "that the kernel allocated"),
        (lambda x: torch.empty(len(x), dtype=torch.int32), "never written"),
        (lambda x: torch.cat([x, x.new_empty(len(x), 1)], 1).argmax(1), r"\[1, 1\]"),
    ],
)
def test_faults_of_memory(rows, function, message):
    with pytest.raises(AssertionError, match=message):
        check(kernel("argmax", **rows, types="f32", layout="rows")(function), cases=300)


@pytest.mark.parametrize("where", ["workspace", "result"])
def test_only_the_call_that_overruns_is_blamed_if_the_tensor_outlives_it(rows, where):
    kept = []

    def argmax(x):
        if not kept:
            kept.append(torch.zeros(3))
        if x.shape[1] <= 100:
            return x.argmax(1)
        result = x.argmax(1).clone()
        return overrun(kept[0] if where == "workspace" else result, result)

    with pytest.raises(AssertionError, match="that the kernel allocated") as failure:
        check(kernel("argmax", **rows, types="f32")(argmax), cases=300)
    assert str(failure.value).count("\nFound: ") == 1
    assert "f32 [1, 101]" in str(failure.value)
    assert "earlier call" not in str(failure.value)


def test_what_a_wrapper_allocates_is_a_tensor_like_any_other(rows):
    kept = []

    def argmax(x):
        kept[:] = kept or [torch.full((5,), 7)]
        assert kept[0].sum() == 35
        many = [torch.ones(n) for n in range(70)]
        assert sum(map(torch.sum, many)) == 70 * 69 / 2
        dense = torch.empty_like(x.t()).copy_(x.t()).t()
        assert (dense.storage_offset(), dense.data_ptr() % 64) == (0, 0)
        assert torch.zeros(1).resize_(99)[0] == 0
        assert torch.vmap(lambda row: torch.zeros_like(row) + row.clone())(x).shape == x.shape
        with torch.inference_mode():
            x.to(torch.float64).contiguous()
        torch.func.grad(lambda y: (y.clone() + torch.ones(1)).sum())(x)
        torch.empty(3, device="meta").clone()
        return torch.argmax(dense, 1, out=torch.empty(1, dtype=torch.int64))

    check(kernel("argmax", **rows, types="f32", max_elements=999)(argmax), cases=100)


def test_a_workspace_in_the_tests_own_process_survives_the_shrinking_of_a_finding():
    kept = []

    def last_tie(x):
        scratch = torch.empty(5) if kept else None
        kept[:] = kept or [torch.full((5,), 7)]
        return x.shape[1] - 1 - x.flip(1).argmax(1), scratch

    with pytest.raises(AssertionError, match="tie"):
        check(
            kernel("argmax", **ROWS, types="f32")(lambda x: last_tie(x)[0]), cases=99, isolate=False
        )
    assert kept[0].tolist() == [7] * 5


def test_out_and_in_place(rows):
    limits = {**rows, "types": "bf16 f32", "profile": "pytorch", "values": "nan negative-zero"}
    check(kernel("top_k", **limits)(lambda x, k, out: torch.topk(x, k, out=out)), cases=300)
    check(kernel("sort", **limits, in_place=True)(lambda x: x.copy_(x.sort()[0])), cases=300)
    with pytest.raises(AssertionError, match="beside the result"):
        check(
            kernel("argmax", **limits)(lambda x, out: overrun(out.copy_(x.argmax(1)), 0)), cases=9
        )


def off_by_one_when_compiled(graph, _):
    return lambda *inputs: [result + 1 for result in graph(*inputs)]


def test_no_call_of_a_compiled_function_runs_eagerly():
    """It is right only if it is compiled, and needs far more graphs than the compiler's limit."""
    compiled = torch.compile(
        lambda x: x.argmax(1) - x.new_ones(1, dtype=torch.int64),
        backend=off_by_one_when_compiled,
        dynamic=False,
    )
    for length in range(1, 12):
        compiled(torch.zeros(1, length))
    check(kernel("argmax", **ROWS, types="f32")(lambda x: compiled(x)), cases=100)


def test_a_kernel_that_keeps_a_limit_on_its_graphs_does_not_pass():
    compiled = torch.compile(lambda x: x.argmax(1), backend="eager", dynamic=False)

    def argmax(x):
        with torch._dynamo.config.patch(recompile_limit=2):
            return compiled(x)

    with pytest.raises(AssertionError, match="LimitHit"):
        check(kernel("argmax", **ROWS, types="f32")(argmax), cases=100)


def test_a_test_that_has_used_the_thread_pool_gets_a_worker_that_can_use_it():
    def argmax(x):
        torch.ones(1 << 20).sum()
        return os.abort() if x.shape[1] > 100 else x.argmax(1)

    argmax(torch.ones(1, 1))
    with pytest.raises(AssertionError, match=r"(?s)argmax/crash.*\[1, 101\]"):
        check(kernel("argmax", **ROWS, types="f32")(argmax), cases=50)


def test_a_device_that_is_not_there_is_an_error():
    with pytest.raises(ValueError, match='torch arrays cannot be made on "cuda:99"'):
        check(kernel("argmax", **ROWS, device="cuda:99")(lambda x: x))


@pytest.mark.parametrize("op", ["softmax_cross_entropy", "softmax_cross_entropy_grad"])
def test_pytorchs_own_loss_passes_on_long_rows(op):
    def loss(x, target):
        logits = x.clone().requires_grad_()
        losses = torch.nn.functional.cross_entropy(logits, target[:, 0], reduction="none")
        if op == "softmax_cross_entropy":
            return losses[:, None]
        return torch.autograd.grad(losses.sum(), logits)[0]

    limits = {"length": (7, 1000, 128_256), "rows": (1, 5), "values": "negative-index"}
    declared = {**ROWS, **limits, "types": "f32 f64", "index_types": "i64", "valid_only": True}
    check(kernel(op, **declared)(loss), cases=600)
