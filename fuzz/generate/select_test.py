"""Top-k, sort, routing and search, from a user's kernel to a reproducer."""

import json
import sys
from pathlib import Path

import pytest

from tiebreak import replay

HEAD = """
from tiebreak import kernel
PROFILE = "strict"
TYPES = "f32 i32"

def falling(x):
    return x.shape[-1] - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1]

def with_values(x, indices):
    return np.take_along_axis(x, indices, -1), indices
"""

RIGHT = """
@kernel("top_k")
def top_k(x, k, largest):
    return with_values(x, (falling(x) if largest else np.argsort(x, kind="stable"))[..., :k])

@kernel("sort")
def sort(x, descending):
    return with_values(x, falling(x) if descending else np.argsort(x, kind="stable"))

@kernel("ragged_top_k")
def ragged(x, lengths, k):
    out = np.full((len(x), k), -1)
    for row, length in enumerate(lengths):
        out[row, : min(k, length)] = falling(x[row, :length])[:k]
    return out

@kernel("grouped_top_k", types="f16 f32 f64")
def route(scores, bias, k, groups, groups_kept, group_score):
    size = len(bias) // groups
    with np.errstate(all="ignore"):
        biased = scores + bias
        rising = np.sort(biased.reshape(len(scores), groups, size))
        totals = rising[..., -1] if group_score == "max" else rising[..., -1] + rising[..., -2]
    kept = np.argsort(falling(totals)).repeat(size, 1) < groups_kept
    order = falling(biased)
    first = np.argsort(~np.take_along_axis(kept, order, 1), kind="stable")[:, :k]
    return with_values(scores, np.take_along_axis(order, first, 1))

@kernel("searchsorted", values="negative")
def search(table, values, side):
    assert np.array_equal(np.sort(table), table, equal_nan=True)
    out = np.empty(values.shape, "i8")
    for row in np.ndindex(table.shape[:-1]):
        out[row] = np.searchsorted(table[row], values[row], side)
    return out
"""

# It gives its winners backwards, and takes the last of equal elements.
LOOSE = """
@kernel("top_k", rank=2, length=range(8, 65, 8), k=(2, 8, 16), sorted=False, profile="pytorch")
def top_k(x, k):
    assert x.shape[1] >= k and k in (2, 8, 16)
    return with_values(x, np.argsort(x, kind="stable")[:, -k:])
"""

BACKWARDS_PAST_HALF = """
@kernel("top_k")
def top_k(x, k):
    indices = falling(x)[..., :k]
    return None, indices[..., ::-1] if 2 * k > x.shape[-1] > 8 else indices
"""


def test_right_kernels_are_clean(tiebreak):
    report = tiebreak.fuzz(tiebreak.adapter(HEAD + RIGHT), cases=4000, status=0)
    rows = [row for row in report["targets"][0]["operators"].values() if row["implemented"]]
    assert len(rows) == 5
    assert all(sum(row["compared"].values()) > 500 and not row["undefined"] for row in rows)
    assert report["targets"][0]["law_checks"] > 30


@pytest.mark.parametrize(
    ("returned", "omitted"),
    [("pair", []), ("None, pair[1]", ["values"]), ("pair[0], None", ["indices"])],
)
def test_a_legal_answer_passes_and_a_wrong_one_exports(tiebreak, returned, omitted):
    source = HEAD + LOOSE.replace("return with", "pair = with") + f"    return {returned}\n"
    row = tiebreak.fuzz(tiebreak.adapter(source), cases=600, status=0)
    row = row["targets"][0]["operators"]["top_k"]
    assert (row["omitted"], row["unsupported"]) == (omitted, {})

    wrong = tiebreak.adapter(source.replace("argsort(x, kind", "argsort(x[:, :16], kind"))
    (finding,) = tiebreak.fuzz(wrong, cases=300)["findings"]
    assert finding["threshold"] == "passes at 16 elements, fails at 24"
    assert json.loads(Path(finding["case"]).read_text())["attrs"]["k"] == 2
    tiebreak("export", finding["case"], "--target", wrong, "--as", "python", "--out", "r.py")
    assert "Traceback" not in tiebreak.run(sys.executable, "-I", "r.py", status=1)
    replay(tiebreak.adapter(source), finding["case"])


def test_a_fault_in_routing_can_be_accepted(tiebreak):
    adapter = tiebreak.adapter(HEAD + RIGHT.replace("scores + bias", "scores + 0 * bias"))
    flags = ("--ops", "grouped_top_k", "--known", "known.json")
    assert tiebreak.fuzz(adapter, *flags, "--accept", cases=100, elements=40, status=0)["findings"]
    assert tiebreak.fuzz(adapter, *flags, cases=100, elements=40, status=0)["known"]


def test_k_and_the_row_shrink_together(tiebreak):
    adapter = tiebreak.adapter(HEAD + BACKWARDS_PAST_HALF)
    (finding,) = tiebreak.fuzz(adapter, cases=500)["findings"]
    case = json.loads(Path(finding["case"]).read_text())
    assert (case["attrs"], case["inputs"][0]["shape"]) == ({"k": 5}, [9])


def test_a_result_that_is_missing_only_sometimes_is_a_finding(tiebreak):
    source = (
        LOOSE.replace("return with", "pair = with")
        + "    return pair[0], pair[1] if k < 8 else None"
    )
    findings = tiebreak.fuzz(tiebreak.adapter(HEAD + source), cases=200)["findings"]
    assert "on some calls only" in findings[0]["detail"]


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ('kernel("top_k")(lambda x: x)', "must take k, or declare its one value"),
        (
            'kernel("grouped_top_k", k=1, length=10, groups=4)(lambda x, bias: x)',
            "10 experts do not divide into 4 groups",
        ),
        (
            'kernel("top_k", k=9, length=8)(lambda x: x)',
            "k is at least 9, and the length at most 8",
        ),
    ],
)
def test_a_declaration_that_no_call_fits_is_an_error(tiebreak, declaration, message):
    adapter = tiebreak.adapter(f"{HEAD}\nmine = {declaration}")
    assert message in tiebreak("fuzz", "--target", adapter, status=2)


def test_numpy_partitions_along_any_axis_but_sorts_no_prefix(tiebreak):
    source = """
    TYPES = "f32 i16"
    def nth_element(x, k, axis):
        indices = np.argpartition(x, k, axis)
        return np.take_along_axis(x, indices, axis), indices
    def partial_sort(x, k, axis):
        return nth_element(x, k - 1, axis) if k else (x, None)
    """
    findings = tiebreak.fuzz(tiebreak.adapter(source), cases=600, elements=2000)["findings"]
    assert {finding["op"] for finding in findings} == {"partial_sort"}


PLUGIN = """
#include <tiebreak/tiebreak.h>
#include <algorithm>
#include <numeric>
tiebreak_status TopK(void*, const tiebreak_call* call) {
  const auto* x = static_cast<const int32_t*>(call->inputs[0].data);
  const int64_t* k = call->numbers(call, "k", nullptr);
  std::vector<int64_t> order(call->inputs[0].shape[0]);
  std::iota(order.begin(), order.end(), 0);
  const auto before = [&](auto a, auto b) { return (KEY)x[a] > (KEY)x[b]; };
  std::stable_sort(order.begin(), order.end(), before);
  call->allocate(call, nullptr, 0, nullptr);
  std::copy_n(order.begin(), *k, static_cast<int64_t*>(call->allocate(call, "i64", 1, k)));
  return TIEBREAK_ANSWERED;
}
TIEBREAK_PLUGIN(plugin) {
  plugin.Add({"top_k", "i32", nullptr, TopK, "k", nullptr}).Rank(1).Layout("contiguous")
      .Attribute("k", 1, 64).Flag("sorted", false);
}
"""


def test_a_plugin_may_give_only_indices(tiebreak):
    Path("p.cc").write_text(PLUGIN)
    for key in ("int", "unsigned"):
        flags = ("-shared", "-fPIC", f"-DKEY={key}", "-I", tiebreak.root / "include")
        tiebreak.run("g++", *flags, "p.cc", "-o", f"{key}.so")
    assert "top_k gave no values" in tiebreak(
        "fuzz", "--target", "int.so", "--cases", 500, "--seed", 1, "--max-elements", 300
    )
    finding = tiebreak.fuzz("unsigned.so", cases=200)["findings"][0]
    tiebreak("export", finding["case"], "--target", "unsigned.so", "--as", "cpp", "--out", "r.cc")
    tiebreak.run("g++", "r.cc", "-ldl")
    tiebreak.run("./a.out", status=1)
    tiebreak.run("./a.out", "./int.so")
