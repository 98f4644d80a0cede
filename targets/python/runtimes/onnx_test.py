"""ONNX's own backend tests, and the way to a device and back. This installs onnx on first use."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

OPERATORS = "argm|hardmax|reduce_m(ax|in)|gather|scatter|maxpool|maxunpool|onehot|sce|top_k"
PASSING = 139
# The other node tests of onnx 1.24, by the form that the operator table lacks.
OUTSIDE = {
    "MaxPool with ceil_mode or SAME_LOWER": """
        maxpool_2d_ceil maxpool_2d_ceil_output_size_reduce_by_one maxpool_2d_same_lower
        maxpool_3d_dilations_use_ref_impl_large
    """,
    "MaxUnpool with output_shape, which pads the result": """
        maxunpool_export_with_output_shape
    """,
    "OneHot of an index out of range, which is an error here": """
        onehot_out_of_range_indices
    """,
    "A scatter that averages": """
        scatter_elements_mean scatter_elements_mean_integer scatternd_mean scatternd_mean_integer
    """,
    "A loss with class weights": """
        sce_NCd1_mean_weight_negative_ii sce_NCd1_mean_weight_negative_ii_log_prob
        sce_NCd1d2d3_sum_weight_high_ii sce_NCd1d2d3_sum_weight_high_ii_log_prob
        sce_NCd1d2d3d4d5_mean_weight sce_NCd1d2d3d4d5_mean_weight_log_prob sce_mean_weight
        sce_mean_weight_ii sce_mean_weight_ii_3d sce_mean_weight_ii_3d_log_prob
        sce_mean_weight_ii_4d sce_mean_weight_ii_4d_log_prob sce_mean_weight_ii_log_prob
        sce_mean_weight_log_prob sce_none_weights sce_none_weights_log_prob
        sce_small_loss_float16_mean sce_small_loss_float16_none sce_small_loss_float16_sum
        sce_small_loss_float32_mean sce_small_loss_float32_none sce_small_loss_float32_sum
        sce_small_loss_float64_mean sce_small_loss_float64_none sce_small_loss_float64_sum
    """,
}


@pytest.fixture(scope="module")
def python():
    installer = os.environ["TIEBREAK_INSTALLER"]
    return subprocess.check_output([installer, "onnxruntime"], text=True).strip()


# The package makes its node tests in memory, as it imports the module of each operator.
WRITE_NODE_TESTS = """
import importlib, pathlib, pkgutil, re, sys
import numpy as np, onnx
from onnx.backend.test.case import node

operators, root = sys.argv[1], pathlib.Path(sys.argv[2])
for module in pkgutil.iter_modules(node.__path__):
    if re.match(operators.replace("_", "") + "|softmaxcross", module.name.replace("_", "")):
        importlib.import_module(f"{node.__name__}.{module.name}")
for test in node._NodeTestCases:
    if not re.match(f"test_({operators})", test.name) or "expanded" in test.name:
        continue
    data = root / test.name / "test_data_set_0"
    data.mkdir(parents=True)
    onnx.save(test.model, data.parent / "model.onnx")
    for kind, arrays in zip(("input", "output"), test.data_sets[0]):
        for i, array in enumerate(arrays):
            tensor = onnx.numpy_helper.from_array(np.asarray(array))
            onnx.save_tensor(tensor, data / f"{kind}_{i}.pb")
"""


@pytest.fixture(scope="module")
def folders(python, tmp_path_factory):
    root = tmp_path_factory.mktemp("node")
    subprocess.check_call([python, "-c", WRITE_NODE_TESTS, OPERATORS, root])
    return sorted(root.iterdir())


@pytest.mark.parametrize("target", ["reference", "highway"])
def test_the_node_tests_pass_or_are_listed(tiebreak, folders, target):
    output = tiebreak("replay", "--target", target, *folders, "--report", "r.json")
    outside = re.findall(r"/test_(\w+): outside the operator table", output)
    report = json.loads(Path("r.json").read_text())
    without_kernel = report["targets"][0]["operators"]["cross_entropy"]["unsupported"]
    passed = report["cases"] + sum(without_kernel.values()) * (target == "highway")
    assert passed + len(outside) == len(folders)
    assert passed == PASSING
    assert sorted(outside) == sorted(" ".join(OUTSIDE.values()).split())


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


def test_an_exported_folder_holds_no_local_path_and_is_replaced_only_by_force(tiebreak):
    case = tiebreak.case("argmax", [7], why=f"{Path.cwd()}/k.py: a reason")
    export = ("export", case, "--as", "onnx", "--out", "test")
    tiebreak(*export)
    assert "--force" in tiebreak(*export, status=2)
    tiebreak(*export, "--force")
    model = Path("test/model.onnx").read_bytes()
    assert b"k.py: a reason" in model
    assert b"/k.py" not in model


def test_a_recorded_output_is_judged_under_the_profile(tiebreak, python):
    tiebreak("export", tiebreak.case("argmax", [7, 7, 7]), "--as", "onnx", "--out", "test")
    tiebreak.run(python, "-c", RECORD.replace("SHIFT", "1"))
    (finding,) = tiebreak.report("replay", "--target", "recorded", "test", status=1)["findings"]
    tiebreak.run("bash", "-c", finding["replay"], status=1)
    tiebreak("replay", "--target", "recorded", "--profile", "coreml", "test")


@pytest.mark.parametrize(
    "options",
    [
        "pool=column-major padding=auto shapes=batch",
        "pool=indices padding=ceil shapes=static indices=constant optimize=none",
        "pool=indices opset=11",
    ],
)
def test_every_form_of_a_graph_means_the_same(tiebreak, options):
    """ONNX Runtime is the witness, so only the shapes that it gets wrong anyway are findings."""
    flags = [f"--option={option}" for option in options.split()]
    flags += ["--ops", "gather_nd,scatter_nd,max_pool"]
    report = tiebreak.fuzz("onnxruntime", *flags, cases=2000, status=(0, 1))
    for finding in report["findings"]:
        assert re.search(r"^max_pool/wrong-shape/.*dilation|nan", finding["signature"])
