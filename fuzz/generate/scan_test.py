"""cummax and cummin, from a user's kernel to a reproducer."""

import json
from pathlib import Path

SCANS = """
import tiebreak
PROFILE = "strict"
TYPES = "f32 u8"

def scan(x, axis, tie, beats):
    rows = np.moveaxis(x, axis, 0)
    indices = np.zeros(rows.shape, "i8")
    for i in range(1, len(rows)):
        best = np.take_along_axis(rows, indices[i - 1 : i], 0)[0]
        wins = lambda a, b: beats(a, b) | (np.isnan(a) & ~np.isnan(b))
        replaces = wins(rows[i], best) if tie == "first" else ~wins(best, rows[i])
        indices[i] = np.where(replaces, i, indices[i - 1])
    indices = np.moveaxis(indices, 0, axis)
    return np.take_along_axis(x, indices, axis), indices

@tiebreak.kernel("cummax")
def running_max(x, axis, tie): return scan(x, axis, tie, np.greater)

@tiebreak.kernel("cummin")
def running_min(x, axis, tie): return scan(x, axis, tie, np.less)
"""

PLUGIN = """
#include <tiebreak/tiebreak.h>
tiebreak_status Cummax(void*, const tiebreak_call* call) {
  const tiebreak_tensor& x = call->inputs[0];
  if (x.rank != 1) return TIEBREAK_UNSUPPORTED;
  auto* values = static_cast<int32_t*>(call->allocate(call, "i32", 1, x.shape));
  auto* indices = static_cast<int64_t*>(call->allocate(call, "i64", 1, x.shape));
  const auto at = [&](int64_t i) { return static_cast<const int32_t*>(x.data)[i * x.strides[0]]; };
  for (int64_t i = 0, best = 0; i < x.shape[0]; ++i) {
    if (at(i) > at(best)) best = i;
    values[i] = at(best);
    if (i < WRITTEN) indices[i] = best + SHIFT;
  }
  return TIEBREAK_ANSWERED;
}
TIEBREAK_PLUGIN(plugin) { plugin.Add({"cummax", "i32", nullptr, Cummax, nullptr, nullptr}); }
"""


def test_right_scans_are_clean(tiebreak):
    report = tiebreak.fuzz(tiebreak.adapter(SCANS), cases=3000, elements=100, status=0)
    assert report["targets"][0]["law_checks"] > 20


def test_a_wrong_tie_shrinks_shows_both_results_and_exports(tiebreak):
    adapter = tiebreak.adapter(SCANS.replace("tie, np.greater", "'last', np.greater"))
    (finding,) = tiebreak.fuzz(adapter, cases=500, elements=100)["findings"]
    assert finding["signature"] == "cummax/wrong-value/f32/tie"
    expected = json.loads(Path(finding["case"]).read_text())["expected"]
    assert [result["data"] for result in expected] == [[0, 0], [0, 0]]
    output = tiebreak("replay", "--target", adapter, finding["case"], status=1)
    assert "indices:\n  expected  i64 [2]  0  0\n  actual    i64 [2]  0  1" in output
    tiebreak("export", finding["case"], "--target", adapter, "--as", "python", "--out", "r.py")
    assert "actual   array([0, 1])" in tiebreak.run("python", "-I", "r.py", status=1)


def test_a_profile_that_extends_none_leaves_the_scans_open(tiebreak):
    adapter = tiebreak.adapter(SCANS.replace("tie, np.greater", "'last', np.greater"))
    profile = tiebreak.root / "compatibility/format_1/whole_profile.json"
    report = tiebreak.fuzz(adapter, "--profile", profile, cases=500, elements=100, status=0)
    assert report["targets"][0]["operators"]["cummax"]["legal_differences"]["ties"] > 0


def test_a_plugin_allocates_each_result(tiebreak):
    def build(written=1000, shift=0):
        flags = (f"-DWRITTEN={written}", f"-DSHIFT={shift}", "-I", tiebreak.root / "include")
        tiebreak.run("g++", "-shared", "-fPIC", *flags, "p.cc", "-o", "p.so")
        return "p.so"

    Path("p.cc").write_text(PLUGIN)
    assert tiebreak.fuzz(build(), status=0)["cases"] > 100
    assert tiebreak.fuzz(build(written=3), cases=50, elements=8)["findings"][0]["kind"] == "memory"
    finding = tiebreak.fuzz(build(shift=1))["findings"][0]
    tiebreak("export", finding["case"], "--target", "p.so", "--as", "cpp", "--out", "r.cc")
    tiebreak.run("g++", "r.cc", "-ldl")
    tiebreak.run("./a.out", status=1)
    tiebreak.run("./a.out", f"./{build()}")
