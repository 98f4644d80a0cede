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
