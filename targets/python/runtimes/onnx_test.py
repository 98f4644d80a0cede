"""ONNX's own backend tests, and the way to a device and back. This installs onnx on first use."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

OPERATORS = "argm|hardmax|reduce_m(ax|in)|gather|scatter|maxpool|maxunpool|onehot|sce|top_k"


@pytest.fixture(scope="module")
def python():
    installer = os.environ["TIEBREAK_INSTALLER"]
    return subprocess.check_output([installer, "onnxruntime"], text=True).strip()


@pytest.mark.parametrize("target", ["reference", "highway"])
def test_the_node_tests_pass_or_are_listed(tiebreak, python, target):
    package = Path(tiebreak.run(python, "-c", "import onnx; print(onnx.__path__[0])").strip())
    nodes = (package / "backend/test/data/node").iterdir()
    folders = [
        f for f in nodes if re.match(f"test_({OPERATORS})", f.name) and "expanded" not in f.name
    ]
    output = tiebreak("replay", "--target", target, *folders, "--report", "r.json")
    outside = re.findall(r"/test_(\w+): outside the operator table", output)
    passed = json.loads(Path("r.json").read_text())["cases"]
    manual = (tiebreak.root / "docs/outside-answers.md").read_text()
    assert passed + len(outside) == len(folders)
    assert f"{passed} pass" in manual
    assert sorted(outside) == sorted(
        re.findall(r"`(\w+)`", manual.split("| Reason |")[1].split("\n\n")[0])
    )


RECORD = """
import onnx, onnxruntime, numpy as np
session = onnxruntime.InferenceSession("test/model.onnx")
onnx.checker.check_model("test/model.onnx", full_check=True)
load = lambda name: onnx.numpy_helper.to_array(onnx.load_tensor(f"test/test_data_set_0/{name}.pb"))
feeds = {v.name: load(f"input_{i}") for i, v in enumerate(session.get_inputs())}
for i, result in enumerate(session.run(None, feeds)):
    assert result.tobytes() == load(f"output_{i}").tobytes()
    np.save(f"test/test_data_set_0/recorded_{i}.npy", result + SHIFT)
"""


@pytest.mark.parametrize(
    "name",
    ["argmax-row-tie", "scatter-add-collisions", "gather-nd-batches", "top-k-fewer-finite-than-k"],
)
def test_an_exported_folder_runs_and_comes_back(tiebreak, python, name):
    tiebreak(
        "export", tiebreak.root / f"corpus/regressions/{name}.json", "--as", "onnx", "--out", "test"
    )
    tiebreak("replay", "test")
    assert "recorded_0" in tiebreak("replay", "--target", "recorded", "test", status=2)
    tiebreak.run(python, "-c", RECORD.replace("SHIFT", "0"))
    tiebreak("replay", "--target", "recorded", "test")


def test_a_recorded_output_is_judged_under_the_profile(tiebreak, python):
    tiebreak("export", tiebreak.case("argmax", [7, 7, 7]), "--as", "onnx", "--out", "test")
    tiebreak.run(python, "-c", RECORD.replace("SHIFT", "1"))
    (finding,) = tiebreak.report("replay", "--target", "recorded", "test", status=1)["findings"]
    tiebreak.run("bash", "-c", finding["replay"], status=1)
    tiebreak("replay", "--target", "recorded", "--profile", "coreml", "test")
