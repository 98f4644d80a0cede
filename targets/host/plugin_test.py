"""The host's side of the C interface."""

from pathlib import Path

import pytest

SOURCE = """
#include <tiebreak/plugin.h>
static tiebreak_status Argmax(void* context, const tiebreak_call* call) {
  READ;
  return TIEBREAK_UNSUPPORTED;
}
static const tiebreak_kernel kKernel = {"argmax", "f32", 0, Argmax, "axes tie", 0};
static const tiebreak_plugin kPlugin = {0, 1, &kKernel};
const tiebreak_plugin* tiebreak_plugin_v1(void) { return &kPlugin; }
"""


@pytest.mark.parametrize(
    ("read", "complaint"),
    [
        ('*call->numbers(call, "axse", 0)', 'argmax "axse"; the choices are: axes, keepdims, tie'),
        ('*call->word(call, "reduction")', 'unknown attribute of argmax "reduction"'),
        ('*call->numbers(call, "tie", 0)', '"tie" is a word'),
    ],
)
def test_a_misread_attribute_is_an_error(tiebreak, read, complaint):
    Path("plugin.c").write_text(SOURCE.replace("READ", f"volatile long value = {read}"))
    tiebreak.run("gcc", "-shared", "-fPIC", "-I", tiebreak.root / "include", "plugin.c", "-op.so")
    report = tiebreak.report("replay", "--target", "p.so", tiebreak.case("argmax", [1]), status=1)
    (finding,) = report["findings"]
    assert finding["kind"] == "error"
    assert complaint in finding["detail"]


def build(tiebreak, body, *flags, name="plugin.so"):
    head = "#include <tiebreak/tiebreak.h>\n#include <algorithm>\n#include <cstdlib>\n"
    Path("plugin.cc").write_text(f"{head}TIEBREAK_PLUGIN(plugin) {{ {body} }}")
    include = f"-I{tiebreak.root}/include"
    tiebreak.run("g++", "-std=c++17", "-shared", "-fPIC", include, *flags, "plugin.cc", "-o", name)
    return name


VARIANTS = """
plugin.Sort([](int* x, size_t n) { std::sort(x, x + n); }).Name("plain");
plugin.Sort([](int* x, size_t n) {
  if (reinterpret_cast<uintptr_t>(x) % 32 != 0) std::abort();
  static_cast<void>(static_cast<volatile int*>(x)[n + 1]);
  std::sort(x + (n == WRONG), x + n);
}).Name("wide").Aligned(32).MayReadPast(8).Length(4, 400, 4);
plugin.Argmax([](const int* x, int n) { return std::max_element(x, x + n) - x; });
"""


def test_every_command_finds_the_part_of_a_plugin_that_a_case_is_for(tiebreak):
    plugin = build(tiebreak, VARIANTS, "-DWRONG=12")
    report = tiebreak.fuzz(plugin)
    assert [run["members"] for run in report["targets"]] == [["plain"], ["wide"], [plugin]]
    (finding,) = report["findings"]
    assert finding["failing"] == ["wide"]
    given = (finding["case"], "--target", plugin)
    assert len(tiebreak.report("replay", *given, status=1)["targets"]) == 2
    assert "wrong on  wide" in tiebreak("shrink", *given, status=1)
    tiebreak.fuzz(plugin, "--ops", "argmax", status=0)
    tiebreak.fuzz(plugin, "--ops", "argmax,flip", status=2)
    tiebreak("export", *given, "--as", "cpp", "--out", "r.cc")
    tiebreak.run("g++", "-std=c++17", "r.cc", "-ldl")
    assert "result 0, element" in tiebreak.run("./a.out", status=1)
    tiebreak.run("./a.out", "./" + build(tiebreak, VARIANTS, "-DWRONG=0", name="right.so"))


def test_a_plugin_that_flushes_denormals_when_it_is_loaded_does_not_sway_the_judge(tiebreak):
    body = """
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
    plugin.Argmax([](const float* x, int n) { return std::max_element(x, x + n) - x; })
        .Without("nan");
    """
    (finding,) = tiebreak.fuzz(build(tiebreak, body))["findings"]
    assert "denormal" in finding["signature"]


def test_a_plugin_for_another_processor_is_called_that(tiebreak):
    Path("empty.c").touch()
    target = ("--no-default-config", "--target=aarch64-linux-gnu", "-fuse-ld=lld")
    tiebreak.run("clang", *target, "-shared", "-nostdlib", "empty.c", "-oarm.so")
    assert "built for aarch64" in tiebreak("fuzz", "--target", "arm.so", status=2)


def test_a_signature_that_does_not_fit_is_one_error_that_lists_those_which_do(tiebreak):
    unfit = {
        "Argmax([](auto* x, int) { return 0; })": "Argmax takes Index (const T* x, Count n), or",
        "ReduceMax([](const int*, int) { return 0.0; })": "ReduceMax takes T (const T* x, Count n)",
        "Sort([](int*, int*) {})": "Sort takes void (T* x, Count n), void (const T* x",
        "Argsort([](const int*, int, float*) {})": "Argsort takes void (const T* x, Count n",
        "PartialSort([](const int*, int, int) {})": "PartialSort takes void (T* x, Count n",
        "Select(3)": "Select takes void (T* x",
        "TopK([](const int*, int*, int*, int, int) {})": "TopK takes void (const T* x, Count n",
        'Add("flip", [](int) {})': "Add takes void (const tiebreak::Call<T, Index>&)",
        "Sort([](Half*, int) {})": 'name the type after the kernel, such as "f16"',
    }
    calls = "".join(f"plugin.{call};\n" for call in unfit)
    head = "#include <tiebreak/tiebreak.h>\nstruct Half { short bits; };\n"
    Path("unfit.cc").write_text(f"{head}TIEBREAK_PLUGIN(plugin) {{ {calls} }}")
    for compiler in ("g++", "clang++"):
        flags = ("-std=c++17", "-fsyntax-only", f"-I{tiebreak.root}/include")
        output = tiebreak.run(compiler, *flags, "unfit.cc", status=1)
        errors = [line for line in output.splitlines() if "error: " in line]
        assert len(errors) == len(unfit), output
        for message in unfit.values():
            assert any(message in line for line in errors)


MATRIX_MAX = """
#include <tiebreak/tiebreak.h>
void most(const _Float16* x, size_t rows, size_t columns, _Float16* out) {
  for (size_t i = 0; i < rows * columns; ++i) {
    if (i % columns == 0 || x[i] > out[i / columns]) out[i / columns] = x[i];
  }
  if (rows == 5 && columns == 777) out[rows] = 0;
}
TIEBREAK_PLUGIN(plugin) { plugin.ReduceMax(most).Without("nan negative-zero").LIMITS; }
"""


@pytest.mark.parametrize(
    ("limits", "status", "message"),
    [
        ("Rows({1, 4}).Aligned()", 0, " 4 x "),
        ("Rows({1, 4}).Aligned()", 1, "hit a guard page"),
        ("Shape({2, 9}).Shape({5, 777})", 1, "memory beside the result was written"),
        ('Without("\\"")', 2, 'unknown kind of value """'),
    ],
)
def test_limits_in_cpp(tiebreak, limits, status, message):
    peek = "static_cast<void>(*reinterpret_cast<const volatile char*>(x + rows * columns));"
    source = (
        MATRIX_MAX.replace("  if (rows", peek + "  if (rows") if "guard" in message else MATRIX_MAX
    )
    Path("most.cc").write_text(source.replace("LIMITS", limits))
    flags = ["-std=c++17", "-Wall", "-Werror", "-shared", "-fPIC", f"-I{tiebreak.root}/include"]
    tiebreak.run("clang++", *flags, "most.cc", "-omost.so")
    assert message in tiebreak("fuzz", "--target", "most.so", "--cases", 300, status=status)
