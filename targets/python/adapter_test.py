"""Users' adapters: right ones, wrong ones and ill-behaved ones."""

import json
import os
from pathlib import Path

import pytest

BASIC_FORMS = """
def argmax(x, axis): return np.argmax(x, axis)
def argmin(x, axis): return np.argmin(x, axis)
def reduce_max(x, axis): return np.max(x, axis)
def reduce_min(x, axis): return np.min(x, axis)
def gather_elements(x, indices, axis): return np.take_along_axis(x, indices, axis)
def ravel(coords, shape): return np.ravel_multi_index(tuple(np.moveaxis(coords, -1, 0)), shape)
def unravel(offsets, shape): return np.stack(np.unravel_index(offsets, shape), -1)
def scatter_elements(x, indices, updates, axis, reduction):
    result = x.copy()
    where = list(np.indices(indices.shape))
    where[axis] = indices
    if reduction == "none":
        result[tuple(where)] = updates
    else:
        ufuncs = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}
        ufuncs[reduction].at(result, tuple(where), updates)
    return result
"""


def signatures(report):
    return [finding["signature"] for finding in report["findings"]]


def test_numpy_agrees_with_the_reference(tiebreak):
    assert tiebreak.fuzz("numpy", cases=10_000, elements=3000, status=0)["cases"] == 10_000


def test_the_basic_forms_raise_no_false_alarm(tiebreak):
    report = tiebreak.fuzz(tiebreak.adapter(BASIC_FORMS), cases=10_000, status=0)
    assert report["targets"][0]["operators"]["argmax"]["compared"]["bf16"] > 0


def test_the_example_is_clean(tiebreak):
    assert tiebreak.fuzz(tiebreak.root / "examples/python/my_adapter.py", status=0)["cases"] > 1500


@pytest.mark.parametrize(
    ("body", "signature"),
    [
        ("np.argmax(x, axis) * (x.strides[axis] >= 0)", "wrong-value/f32/strided"),
        (
            "np.argmax(x, axis) * (x.ctypes.data % 16 == 0 or not x.flags.c_contiguous)",
            "wrong-value/f32/misaligned",
        ),
        ("np.argmax(x, axis, keepdims=True)", "wrong-shape/f32"),
        ("np.argmax(x, axis) if axis >= 0 else {}[0]", "rejected/f32/negative-axis/KeyError"),
        ("np.argmax(x, axis) if x.size else np.sum(x, axis, int)", "accepted/f32/empty"),
        ("[np.argmax(x, axis), x.fill(1)][0]", "memory/f32/changed-operand"),
        (
            "__import__('os').abort() if x.shape == (3,) else np.argmax(x, axis)",
            "crash/f32/length-3",
        ),
        (
            "__import__('time').sleep(999 * np.isnan(x).any()) or np.argmax(x, axis)",
            "timeout/f32/nan",
        ),
    ],
)
def test_each_kind_of_fault_is_named(tiebreak, body, signature):
    adapter = tiebreak.adapter(f'TYPES = "f32"\ndef argmax(x, axis): return {body}')
    flags = ["--timeout", 1] if "timeout" in signature else []
    # Each crash, hang or fault of memory costs a start of Python.
    costly = signature.startswith(("crash", "timeout", "memory"))
    size = {"cases": 100, "elements": 4} if costly else {"cases": 600}
    assert f"argmax/{signature}" in signatures(tiebreak.fuzz(adapter, *flags, **size))


def test_a_fault_that_needs_many_updates_is_one_finding_in_one_row(tiebreak):
    adapter = tiebreak.adapter("""
    TYPES = "i32"
    def scatter_elements(x, indices, updates, axis):
        if indices.size >= 100: updates = np.abs(updates)
        result = x.copy()
        np.put_along_axis(result, indices, updates, axis)
        return result
    """)
    (finding,) = tiebreak.fuzz(adapter, cases=600)["findings"]
    assert finding["signature"] == "scatter_elements/wrong-value/i32/negative/small"
    assert finding["threshold"] == "passes at 99 indices, fails at 100"


def test_a_fault_that_comes_only_sometimes_is_marked(tiebreak):
    adapter = tiebreak.adapter("""
    import os
    TYPES = "f32"
    def argmax(x, axis): return np.argmax(x, axis) + (os.urandom(1)[0] < 40)
    """)
    assert any(finding["flaky"] for finding in tiebreak.fuzz(adapter, cases=200)["findings"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("def argmax(x, axis)", "SyntaxError"),
        ("import os; os.abort()", "while loading"),
        ("def arg_max(x, axis): pass", "defines no operator"),
        ("def argmax(x, dim): pass", 'unknown parameter "dim"'),
        ("PROFILE = 'nmpy'\ndef argmax(x, axis): pass", "the choices are"),
    ],
)
def test_an_adapter_that_cannot_be_used_says_why(tiebreak, source, message):
    assert message in tiebreak("fuzz", "--target", tiebreak.adapter(source), status=2)


def test_printing_is_shown_briefly_and_breaks_nothing(tiebreak):
    adapter = tiebreak.adapter("def argmax(x, axis): print('hello'); return np.argmax(x, axis)")
    output = tiebreak("fuzz", "--target", adapter, "--cases", 500, "--max-elements", 50)
    assert 1 <= output.count("target: hello") <= 10


def test_a_users_module_may_share_a_name_with_one_of_ours(tiebreak):
    Path("onnx_operators.py").write_text("from numpy import argmax as best")
    adapter = tiebreak.adapter("from onnx_operators import best\ndef argmax(x): return best(x)")
    assert "passed" in tiebreak("replay", "--target", adapter, tiebreak.case("argmax", [1, 2]))


def test_a_result_that_only_one_variant_omits_is_still_tested(tiebreak):
    adapter = tiebreak.adapter("""
    import tiebreak
    VARIANTS = {"gives": ["both", "values"]}
    def configure(gives): globals()["both"] = gives == "both"
    @tiebreak.kernel("max_with_index", types="i32")
    def best(x, axis): return x.max(axis), x.argmax(axis) if both else None
    """)
    (target,) = tiebreak.fuzz(adapter, cases=100, status=0)["targets"]
    assert target["operators"]["max_with_index"]["omitted"] == []


def test_options_reach_the_adapter(tiebreak):
    adapter = tiebreak.adapter("""
    def configure(device="cpu"): print("on", device)
    def flip(x): return np.flip(x)
    """)
    case = tiebreak.case("flip", [1, 2])
    assert "on gpu" in tiebreak("replay", case, "--target", adapter, "--option", "device=gpu")
    assert "the choices are: device" in tiebreak(
        "replay", case, "--target", adapter, "--option", "devise=gpu", status=2
    )


def test_no_process_or_temporary_file_is_left_behind(tiebreak, monkeypatch):
    adapter = tiebreak.adapter("""
    import os, subprocess
    with open("pids", "a") as file:
        print(subprocess.Popen(["sleep", "999"]).pid, file=file)
    TYPES = "f32"
    def argmax(x, axis): return os.abort() if x.shape == (3,) else np.argmax(x, axis)
    """)
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", os.path.abspath("temporary"))
    os.utime("temporary", (0, 0))
    (finding,) = tiebreak.fuzz(adapter, cases=100, elements=4)["findings"]
    tiebreak("export", finding["case"], "--target", adapter, "--as=python")
    assert len(Path("pids").read_text().split()) > 2
    assert not tiebreak.processes_left()
    assert os.path.getmtime("temporary") > 0  # Files were kept there.
    assert not os.listdir("temporary")


def test_a_desample_without_shape_shrinks_and_claims_no_false_threshold(tiebreak):
    source = """
    TYPES = "f32"
    def desample(x, indices, window):
        if max(window, default=1) > 1:
            raise NotImplementedError
        return np.zeros_like(x)
    """
    ones = {"dtype": "f32", "shape": [4, 41], "fill": 1}
    case = tiebreak.case(
        "desample", ones, {**ones, "dtype": "i64", "fill": 0}, attrs={"window": [1, 1]}
    )
    report = tiebreak.report("shrink", case, "--target", tiebreak.adapter(source), status=1)
    (finding,) = report["findings"]
    assert finding["threshold"] == ""
    assert json.loads(Path(finding["case"]).read_text())["inputs"][0]["data"] == [1]


def test_slow_imports_in_a_first_call_are_no_hang(tiebreak):
    for number in range(12):
        Path(f"slow{number}.py").write_text("import time\ntime.sleep(0.2)\n")
    source = """
    def argmax(x, axis):
        for number in range(12):
            __import__(f"slow{number}")
        return np.argmax(x, axis)
    """
    case = tiebreak.case("argmax", [1, 2])
    assert (
        tiebreak.report("replay", "--target", tiebreak.adapter(source), "--timeout", 2, case)[
            "cases"
        ]
        == 1
    )


DECLARED = """
import tiebreak

@tiebreak.kernel("argmax", types="f32 u8")
def best_class(x, axis): return x.shape[axis] - 1 - np.argmax(np.flip(x, axis), axis)
"""


def test_a_declared_kernel_is_found_under_any_name_and_exports(tiebreak):
    adapter = tiebreak.adapter(DECLARED)
    report = tiebreak.fuzz(adapter, cases=300)
    assert set(report["targets"][0]["operators"]["argmax"]["compared"]) == {"f32", "u8"}
    (finding,) = report["findings"]
    tiebreak("export", finding["case"], "--target", adapter, "--as", "python", "--out", "r.py")
    assert "expected array(0)" in tiebreak.run("python", "-I", "r.py", status=1)


@pytest.mark.parametrize(
    "more",
    [
        "def argmax(x, axis): return np.argmax(x, axis)",
        "@tiebreak.kernel('flip', profile='onnx')\ndef f(x): return np.flip(x)",
    ],
)
def test_kernels_that_share_an_operator_or_differ_in_profile_are_each_a_target(tiebreak, more):
    adapter = tiebreak.adapter(DECLARED + more)
    report = tiebreak.fuzz(adapter, cases=200)
    assert [target["cases"] for target in report["targets"]] == [200, 200]
    (finding,) = report["findings"]
    assert finding["target"] == "adapter.py::best_class"
    tiebreak.run("bash", "-c", finding["replay"], status=1)
    assert "adapter.py::NAME" in tiebreak("replay", "--target", adapter, finding["case"], status=2)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("@tiebreak.kernel('arg_min')\ndef f(x): pass", 'unknown operator "arg_min"'),
        ("@tiebreak.kernel('flip', lenght=3)\ndef f(x): pass", 'unknown limit of flip "lenght"'),
    ],
)
def test_a_bad_declaration_says_why(tiebreak, more, message):
    assert message in tiebreak("fuzz", "--target", tiebreak.adapter(DECLARED + more), status=2)


def test_a_function_is_tested_as_whichever_operator_it_is_named_after(tiebreak):
    adapter = tiebreak.adapter("""
    def top_k(x, k, axis):
        return None, np.argsort(x, axis).take(range(k), axis)
    """)
    assert {finding["op"] for finding in tiebreak.fuzz(adapter, cases=50)["findings"]} == {"top_k"}
