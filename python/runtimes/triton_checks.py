"""Kernels under Triton's interpreter. frameworks_test.py runs these where Triton is installed."""

import math
import os
import subprocess
import sys

import pytest
import torch

from tiebreak import check, kernel
from tiebreak._errors import reply_to
from tiebreak._triton import CorrectedInterpreter

os.environ["TRITON_INTERPRET"] = "1"  # It is read when Triton is imported.

import triton
import triton.language as tl
from triton.language.extra import libdevice
from triton.runtime import interpreter

NAN, INF = math.nan, math.inf
BF16, F16, F32, F64 = torch.bfloat16, torch.float16, torch.float32, torch.float64
I8, I32, I64 = torch.int8, torch.int32, torch.int64
ROWS = {"arrays": "torch", "rank": 2, "axis": -1, "layout": "contiguous", "values": "nan"}
ROWS.update(length=range(1, 33), rows=range(1, 5))


def launch(function, *args, grid=(1,), seconds=INF, **kwargs):
    with CorrectedInterpreter() as corrected, corrected.call(seconds):
        function[grid](*args, **kwargs)


def reply(function, *args, **kwargs):
    with pytest.raises(Exception) as raised:  # noqa: PT011
        launch(function, *args, **kwargs)
    return reply_to(raised.value)


def same(actual, expected):
    expected = torch.as_tensor(expected, dtype=actual.dtype)
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


@triton.jit
def apply(x, out, F: tl.constexpr, N: tl.constexpr):
    i = tl.arange(0, N)
    tl.store(out + i, F(tl.load(x + i), i))


def applied(function, values, dtype=F32, to=F64):
    x, out = torch.as_tensor(values, dtype=dtype), torch.zeros(len(values), dtype=to)
    launch(apply, x, out, function, len(values))
    return out


def gives(values, expected, dtype=F32, to=F64):
    """Makes a test of a function of a block and its positions."""

    def test_of(function):
        return lambda: same(applied(triton.jit(function), values, dtype, to), expected)

    return test_of


@triton.jit
def unchanged(x, i):
    return x


@triton.jit
def mixed(x, i):
    y = tl.flip(x, 0)
    return tl.where(x > y, x * y - x, tl.maximum(-x, y).to(x.dtype) + 1)


def test_every_bf16_is_widened_and_computed_with():
    x = torch.arange(-(2**15), 2**15, dtype=torch.int16).view(BF16)
    same(applied(unchanged, x, BF16), x.double())
    x = x[torch.randperm(len(x), generator=torch.manual_seed(1))]
    y = x.flip(0)
    most = torch.where((-x > y) | y.isnan(), -x, y)
    same(applied(mixed, x, BF16, BF16), torch.where(x > y, x * y - x, most + 1))


def test_f32_is_rounded_to_the_nearest_bf16():
    halves = torch.arange(-(2**15), 2**15, dtype=I32)[:, None] << 16
    x = (halves | torch.tensor([1, 0x7FFF, 0x8000, 0x8001], dtype=I32)).view(F32).flatten()
    same(applied(unchanged, x, F32, BF16), x.bfloat16())


@gives([1 + 2**-8 + 2**-40, -3], [1 + 2**-7, -3], F64, BF16)
def test_f64_is_rounded_to_bf16_once(x, i):
    return x


@gives([2**60 + 2**52 + 1, -3], [2.0**60 + 2**53, -3], I64, BF16)
def test_an_integer_is_rounded_to_bf16_once(x, i):
    return x


@gives([1 + 2**-10 - 2**-20, 1e9], [1, 65504])
def test_rounding_toward_zero(x, i):
    return x.to(tl.float16, fp_downcast_rounding="rtz")


@gives([2.0**31, -INF, NAN, -1.5], [2**31 - 1, -(2**31), 0, -1])
def test_a_float_saturates_as_an_integer(x, i):
    return x.to(tl.int32)


@gives([1, -1, 0.5, -4], [1, 0, 0.5, -3.5], BF16)
def test_a_scan_of_bf16(x, i):
    return tl.cumsum(x, 0)


@gives([1, -1, 0.5, -4], [-4, -1, 0.5, 1], BF16)
def test_a_sort_of_bf16(x, i):
    return tl.sort(x)


@gives([1, 2, 3, 4], [10, 9, 7, 4], BF16)
def test_a_reversed_scan(x, i):
    return x.cumsum(0, reverse=True)


@gives([NAN, NAN], [1, 1])
def test_the_argmax_of_nothing_but_nan(x, i):
    return tl.argmax(x, 0)


@gives([1, NAN], [1, 1])
def test_argmax_does_not_pass_over_nan(x, i):
    return tl.argmax(x, 0)


@gives([5, 5, 0, 0], [1] * 4)
def test_a_fast_argmax_need_not_take_the_first(x, i):
    return tl.argmax(x, 0, tie_break_left=False)


@gives([-0.0, 0.0], [INF, -INF])
def test_minus_zero_is_below_zero(x, i):
    return 1 / tl.where(i == 0, tl.max(x), tl.min(tl.flip(x, 0)))


@gives([INF, -INF], [0, 0])
def test_a_new_nan_is_positive(x, i):
    return (x - x).to(tl.int32, bitcast=True) < 0


@triton.jit
def larger_by_branch(a, b):
    if a > b:
        return a
    return b


@gives([1, 7, 3, -2], [1, 7, 7, 7])
def test_a_combining_function_may_branch(x, i):
    return x.associative_scan(0, larger_by_branch)


@triton.jit
def sum_through_blocks(a, b):
    if (a + tl.zeros((1,), tl.int1)).dtype.is_floating():
        return a + tl.sum(b + tl.zeros((1,), tl.int1)) + tl.max(a + tl.zeros((2,), tl.int1)) - a
    return a


@gives([1, 2, 3, 4], [1, 3, 6, 10])
def test_a_combining_function_may_make_blocks(x, i):
    return x.associative_scan(0, sum_through_blocks)


@gives([1, 2], [1, 2])
def test_a_launch_need_not_wait_for_the_one_before(x, i):
    tl.extra.cuda.gdc_wait()
    tl.extra.cuda.gdc_launch_dependents()
    return x


@gives([-1, 1, 2, 3], [1, 1, 0, 1])
def test_logic_is_element_by_element(x, i):
    return (x > 0 and x < 2) or not (i == 1 or i == 2)


@gives([-1, 1, 2, 3], [3, 0, 0, 3])
def test_a_comparison_can_be_broadcast(x, i):
    return tl.where(i % 3 == 0, ((tl.sum(x) > 0) | (i > 9)).to(tl.int32) * 3, 0)


@gives([1, 2], [3, 3])
def test_a_counter_is_a_tensor(x, i):
    total = tl.zeros([2], tl.float32)
    for step in range(2, 0, -1):
        total += step.to(tl.float32)
    return total


@gives([1, 2], [5, 10])
def test_a_name_may_change_its_type_where_the_compiler_allows_it(x, i):
    for _ in range(2):
        for _ in range(2):
            term = i.to(tl.int8)
        term = x
        x += term
    for _ in tl.static_range(1):
        i += x / 4 - i
    return x + i


@gives([1, 2], [0, 0])
def test_only_a_constant_step_counts_down(x, i):
    total, step = 0, -1
    for _ in tl.range(3, 0, step):
        total += 1
    return total


@gives([1, 2], [-1, -1])
def test_a_counter_divides_toward_zero(x, i):
    total = 0
    for step in range(-3, -2):
        total += step // 2
    return total


@gives([1, 2], [2, 2])
def test_a_choice_at_run_time_is_a_tensor(x, i):
    return (2 if tl.sum(x) > 0 else 3).to(tl.float32)


@gives([1, 2], [0.5, 0.5])
def test_pythons_min_and_max(x, i):
    return min(max(tl.sum(x), 0), 0.5).to(tl.float16)


@gives([1, 2], [32, 32])
def test_constants_are_wrapped(x, i):
    kind: tl.constexpr = x.dtype
    width: tl.constexpr = kind.value.primitive_bitwidth
    return tl.full([2], width.value, tl.dtype(f"uint{width}"))


@gives([1, 2], [1, 2])
def test_assert_is_off_as_in_a_compiled_kernel(x, i):
    assert tl.sum(x) < 0
    return x


@gives([0, -1, 4, 3], [1, 0, 0, 1], I32)
def test_a_histogram_drops_what_has_no_bin(x, i):
    return tl.histogram(x, 4)


@gives([5, 6], [0, 1])
def test_a_gather_out_of_range_gives_no_element(x, i):
    return tl.gather(x, i * 3 - 3, 0) == 5 and tl.gather(x, i - 2, 0) != 6


@gives([1 + 2**-12] + [-2] * 15, [1] + [-2] * 15)
def test_a_dot_of_f32_is_in_tf32(x, i):
    chosen = (i[:, None] == i[None, :]).to(x.dtype)
    return tl.sum(tl.dot(chosen * x[:, None], chosen), 1)


@gives([-2] * 16, [64] * 16, BF16)
def test_a_dot_of_bf16(x, i):
    square = tl.broadcast_to(x[:, None], 16, 16)
    return tl.max(tl.dot(square, square.T), 1)


@triton.jit
def from_libdevice(x, i):
    soft = libdevice.tanh(x) + libdevice.log1p(libdevice.fast_expf(x)) + libdevice.pow(x, 2)
    return tl.where(libdevice.isnan(x), libdevice.popc(i), soft)


def test_libdevice():
    x = torch.tensor([0.5, -3, 0, NAN], dtype=F64)
    expected = (x.tanh() + x.exp().log1p() + x**2).nan_to_num(2)
    torch.testing.assert_close(applied(from_libdevice, x), expected, rtol=1e-6, atol=0)


@pytest.mark.parametrize("dtype", [F16, F32, BF16])
def test_atomics(dtype):
    @triton.jit
    def add(out):
        tl.atomic_add(out + tl.arange(0, 4) // 3, tl.full([1], -1.5, out.dtype.element_ty))

    launch(add, out := torch.ones(2, dtype=dtype))
    same(out, [-3.5, -0.5])


def test_a_masked_scalar_may_be_minus_zero():
    @triton.jit
    def load(out, other):
        tl.store(out, 1 / tl.load(out, mask=False, other=other))

    launch(load, out := torch.ones(1), -0.0)
    same(out, [-INF])


@triton.jit
def widen(out, n):
    tl.store(out, n.to(tl.float64))


@pytest.mark.parametrize(("n", "seen"), [(0.1, 0.10000000149011612), (2**31, 2**31), (True, 1)])
def test_scalar_arguments_are_typed(n, seen):
    launch(widen, out := torch.zeros(1, dtype=F64), n)
    same(out, [seen])


def test_an_argument_of_one_is_a_constant_unless_the_kernel_forbids_it():
    out = torch.zeros(1)
    assert "no attribute 'to'" in reply(widen, out, 1)["message"]
    launch(triton.jit(widen.fn, do_not_specialize=["n"]), out, 1)
    same(out, [1])


def test_a_closure_and_a_grid_that_reads_its_arguments():
    scale = tl.constexpr(3)

    @triton.jit
    def count(out, n):
        tl.store(out, tl.num_programs(0) * scale)

    launch(count, out := torch.zeros(1), 4, grid=lambda named: [math.isqrt(named["n"])])
    same(out, [6])


def test_calls_share_out_the_configurations_that_compile():
    @triton.autotune([triton.Config({"BLOCK": size}) for size in (1, 2, 4)], key=["n"])
    @triton.heuristics({"TWICE": lambda named: 2 * named["BLOCK"]})
    @triton.jit
    def tuned(out, n, BLOCK: tl.constexpr, TWICE: tl.constexpr):
        tl.static_assert(BLOCK > 1)
        tl.store(out + n, TWICE)

    out = torch.zeros(20)
    for n in range(20):
        launch(tuned, out, n)
    assert set(out.tolist()) == {4, 8}


@triton.jit
def assembly(x, i):
    return tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [x], x.dtype, True, 1)


@triton.jit
def bessel(x, i):
    return libdevice.j0(x)


@triton.jit
def through_fp8(x, i):
    return x.to(tl.float8e5).to(tl.float32)


@pytest.mark.parametrize(
    ("function", "what"),
    [(assembly, "inline assembly"), (bessel, "__nv_j0f"), (through_fp8, "fp8")],
)
def test_what_cannot_be_run_is_skipped(function, what):
    answer = reply(apply, torch.ones(2), torch.ones(2), function, 2)
    assert answer["status"] == "skipped"
    assert f"{what}, so that went untested" in answer["message"]


def test_waiting_for_a_later_program_is_skipped():
    @triton.jit
    def barrier(arrived):
        tl.atomic_add(arrived, 1)
        while tl.atomic_add(arrived, 0) < tl.num_programs(0):
            pass

    assert "wait for one another" in reply(barrier, torch.zeros(1, dtype=I32), grid=(2,))["message"]


def test_a_slow_call_is_skipped_unless_it_may_be_a_hang():
    @triton.jit
    def slow(out, turns):
        while tl.load(out) < 2:
            for _ in range(turns):
                pass
            tl.atomic_add(out, 1)
        for _ in range(turns):
            pass

    out = torch.zeros(1, dtype=I32)
    assert "a call this large" in reply(slow, out, 0, grid=(10**5,), seconds=0.3)["message"]
    assert "a call this large" in reply(slow, out, 10**9, seconds=0.3)["message"]
    assert "a call this large" in reply(slow, out.zero_(), 10**5, seconds=0.3)["message"]
    assert out == 2


def test_a_descriptor_of_bf16():
    @triton.jit
    def copy(x, out, PADDING: tl.constexpr):
        block = tl.make_tensor_descriptor(x, [1, 6], [8, 1], [1, 8], *PADDING).load([0, 0])
        tl.store(out + tl.arange(0, 8)[None, :], -block)

    x, out = torch.ones(8, dtype=BF16), torch.empty(8)
    launch(copy, x, out, ())
    same(out, [-1] * 6 + [0] * 2)
    assert reply(copy, x, out, ("nan",))["status"] == "skipped"


def test_a_failure_in_the_interpreters_own_code_is_skipped(monkeypatch):
    @triton.jit
    def joined(x, i):
        return tl.sum(tl.join(x, x), 1)

    arguments = (apply, torch.ones(2), torch.ones(2), joined, 2)
    monkeypatch.setattr(interpreter.np, "stack", None)
    assert "cannot run this use of join" in reply(*arguments)["message"]
    monkeypatch.delattr(interpreter.InterpreterBuilder, "create_join")
    assert reply(*arguments)["status"] == "skipped"


def test_a_question_to_a_missing_driver_is_skipped():
    error = RuntimeError("0 active drivers ([]). There should only be one.")
    assert reply_to(error)["status"] == "skipped"


@pytest.mark.parametrize("change", ["wrong", "gone"])
def test_a_version_that_fails_the_probe_is_not_trusted(monkeypatch, change):
    if change == "gone":
        monkeypatch.delattr(interpreter, "interpreter_semantic")
    else:
        monkeypatch.setattr(interpreter.InterpreterBuilder, "create_and", lambda _, a, b: a)
    answer = reply(widen, torch.zeros(1), 2)
    assert answer["status"] == "skipped"
    assert f"version {triton.__version__}" in answer["message"]


@triton.jit
def mistaken(out, MISTAKE: tl.constexpr):
    i = tl.arange(0, 4)
    if MISTAKE == "not defined":
        tl.store(out, np.pi)  # noqa: F821
    elif MISTAKE == "too small":
        tl.static_assert(i.numel > 4, "too small")
    elif MISTAKE == "power of 2":
        tl.arange(0, 3)
    elif MISTAKE == "incompatible dimensions":
        i += tl.arange(0, 8)
    elif MISTAKE == "axis 1":
        tl.sum(i, 1)
    elif MISTAKE == "must be a scalar":
        if i > 0:
            tl.store(out, 1)
    elif MISTAKE == "not an integer":
        tl.full([4], -float("inf"), tl.int32)
    elif MISTAKE == "tl.assume":
        tl.assume(tl.sum(i) == 0)
    elif MISTAKE == "from fp32 into fp16":
        best = 0.0
        for _ in range(2):
            best = tl.load(out).to(tl.float16)  # noqa: F841
    elif MISTAKE == "turns `i`":
        if tl.sum(i) > 0:
            i = tl.sum(i)
    elif MISTAKE == "no `break`":
        for _ in range(2):
            break


@pytest.mark.parametrize(
    "mistake",
    [
        *("not defined", "too small", "power of 2", "incompatible dimensions", "axis 1"),
        *("must be a scalar", "not an integer", "tl.assume", "no `break`"),
        *("from fp32 into fp16", "turns `i`"),
    ],
)
def test_mistakes_are_still_the_kernels(mistake):
    answer = reply(mistaken, torch.zeros(1), mistake)
    assert answer["status"] in ("error", "refused")
    assert mistake in answer["message"]


def test_debug_mode_turns_assertions_on():
    @triton.jit
    def asserting(out):
        tl.device_assert(tl.load(out) > 0, "positive")

    assert reply(asserting, torch.zeros(1), debug=True)["status"] == "asserted"


@triton.jit
def argmax_rows(x, out, rows, length, PADDING: tl.constexpr):
    row, column = tl.arange(0, 4), tl.arange(0, 32)
    inside = row[:, None] < rows and column[None, :] < length
    block = tl.load(x + row[:, None] * length + column[None, :], inside, PADDING)
    tl.store(out + row, tl.argmax(block, 1), row < rows)


def argmax(x, padding=-INF):
    out = torch.empty(len(x), dtype=I64)
    argmax_rows[(1,)](x, out, *x.shape, padding)
    return out


def state():
    owners = (tl, tl.core, tl.tensor, tl.dtype, triton.runtime.Autotuner, interpreter.GridExecutor)
    owners += (interpreter.InterpretedFunction, interpreter.interpreter_builder)
    names = [{name: id(each) for name, each in vars(owner).items()} for owner in owners]
    return names, dict(interpreter.InterpretedFunction.rewritten_fn), [*sys.meta_path], [*globals()]


@pytest.mark.parametrize("isolate", [True, False])
def test_a_right_kernel_passes_and_triton_is_left_as_it_was(isolate):
    before = state()
    check(
        kernel("argmax", **ROWS, types="bf16 f32")(lambda x: argmax(x)), cases=150, isolate=isolate
    )
    assert state() == before


def test_a_wrong_kernel_fails():
    with pytest.raises(AssertionError, match="argmax/wrong-value/bf16"):
        check(kernel("argmax", **ROWS, types="bf16")(lambda x: argmax(x, 0.0)), cases=50)


def test_a_fallback_does_not_pass_for_a_kernel_that_cannot_run():
    @kernel("argmax", **ROWS, types="f32")
    def falls_back(x):
        try:
            apply[(1,)](torch.ones(2), torch.ones(2), assembly, 2)
        except Exception:
            return x.argmax(1)

    with pytest.raises(AssertionError, match="cannot run inline assembly"):
        check(falls_back, cases=30)


LATE = """
import sys, tiebreak

@tiebreak.kernel("argmax", arrays="torch", types="bf16", rank=1, length=2, values="nan")
def best(x):
    import torch, triton, triton.language as tl

    @triton.jit
    def second_wins(x, out):
        tl.store(out, tl.load(x + x_stride) > tl.load(x))

    x_stride = tl.constexpr(x.stride(0))
    second_wins[(1,)](x, out := torch.empty((), dtype=torch.int64))
    return out

assert "triton" not in sys.modules
tiebreak.check(best, cases=40, isolate=False)
"""

EARLY = """
import sys, torch, triton, triton.language as tl
from tiebreak._triton import CorrectedInterpreter

@triton.jit
def best(x, out):
    tl.store(out, tl.argmax(tl.load(x + tl.arange(0, 2)), 0))

x, out = torch.tensor([1, -1], dtype=torch.bfloat16), torch.empty(1)
best[(1,)](x.float(), out)
with CorrectedInterpreter():
    best[(1,)](x, out)
assert out == 0
"""


HALF = """
import os
del os.environ["TRITON_INTERPRET"]
import triton.language
os.environ["TRITON_INTERPRET"] = "1"
""" + EARLY.replace("best[(1,)](x.float(), out)", "")
SCRIPTS = {"imported late": LATE, "run uncorrected first": EARLY, "interpreted late": HALF}


@pytest.mark.parametrize("name", SCRIPTS)
def test_in_a_new_process(tmp_path, name):
    (tmp_path / "it.py").write_text(SCRIPTS[name])
    subprocess.run([sys.executable, "it.py"], cwd=tmp_path, check=True)
