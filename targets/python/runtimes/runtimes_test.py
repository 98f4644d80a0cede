"""Each built-in adapter on its real library, which is installed on first use."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

FINDINGS = Path(__file__).parents[3] / "corpus/findings"
CASES = {
    "onnxruntime": 10_000,
    "onnx-reference": 1000,
    "torch": 30_000,
    "jax": 3000,
    "tensorflow": 5000,
    "tvm": 1500,
    "nnef": 3000,
    "nnef-torch": 1000,
    "webnn": 3000,
}


@pytest.mark.parametrize("target", CASES)
def test_only_operators_with_a_recorded_fault_have_findings(tiebreak, target):
    recorded = {path.stem.split("-")[0] for path in (FINDINGS / target).glob("*.json")}
    report = tiebreak.fuzz(target, cases=CASES[target], status=(0, 1))
    operators = report["targets"][0]["operators"]
    assert not [op for op, row in operators.items() if row["implemented"] and not row["compared"]]
    assert report["cases"] > CASES[target] / 4
    assert {finding["op"] for finding in report["findings"]} <= recorded


@pytest.mark.parametrize(
    "case", sorted(FINDINGS.glob("*/*.json")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_recorded_fault_reproduces_without_our_code(tiebreak, case):
    if case.stem.endswith("-race"):
        pytest.skip("it fails only by chance")
    target = case.parent.name
    assert "passes on" not in tiebreak(
        "export", case, "--target", target, "--as", "python", "--out", "r.py"
    )
    python = subprocess.check_output([os.environ["TIEBREAK_INSTALLER"], target], text=True).strip()
    finding = tiebreak.report("replay", "--target", target, case, status=1)["findings"][0]
    crashes = finding["kind"] == "crash"
    output = tiebreak.run(python, "-I", "r.py", status=-signal.SIGSEGV if crashes else 1)
    if finding["kind"] == "rejected":
        error = re.search(r"refused: (\w+):", finding["detail"])[1]
        assert re.search(rf"^[\w.]*{error}: ", output, re.MULTILINE)
    elif not crashes:
        assert "Traceback" not in output
        assert ("was answered" if finding["kind"] == "accepted" else "\nactual ") in output
