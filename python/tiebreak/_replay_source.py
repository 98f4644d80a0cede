"""A test that replays one case: that which a failed check prints, and that which is exported."""

from __future__ import annotations

import pprint
import textwrap
from pathlib import Path
from typing import Any

from tiebreak._literals import Code, argument, packed

EXPORTED = '''\
{imports}import pytest

import tiebreak
{here}

@pytest.fixture
def fault():
    """If the target cannot be loaded or cannot run the case, that is an error and no failure."""
    try:
{replay}
    except AssertionError as error:
        return str(error)


def test_{op}(fault):
    if fault:
        pytest.fail(fault, pytrace=False)
'''


def _replay(target: str, case: Any, keywords: dict[str, Any], indent: int) -> str:
    """`target` and the values of `keywords` are source."""
    if isinstance(case, dict):
        case = {key: value for key, value in case.items() if key != "why"}
    literal = pprint.pformat(case, width=88 - indent, compact=True, sort_dicts=False)
    arguments = ", ".join([target, "case", *(f"{k}={v}" for k, v in keywords.items())])
    text = f"case = {textwrap.indent(literal, ' ' * 7).lstrip()}\ntiebreak.replay({arguments})"
    return textwrap.indent(text, " " * indent)


def pasted_test(name: str, kernel: str, case: Any, keywords: dict[str, Any]) -> str:
    return f"def test_{name}():\n{_replay(kernel, case, keywords, 4)}\n"


def _with_files(value: Any) -> Any:
    """With the content of each .npy file in place of its name."""
    if isinstance(value, list):
        return list(map(_with_files, value))
    if not isinstance(value, dict):
        return value
    return {
        key: packed(Path(item).read_bytes()) if key == "npy" else _with_files(item)
        for key, item in value.items()
    }


def exported_test(setup: dict[str, Any]) -> str:
    keywords = {name: argument(value) for name, value in setup["keywords"].items()}
    if options := setup["shown_options"]:
        keywords["options"] = repr({key: Code(argument(value)) for key, value in options.items()})
    replay = _replay(argument(setup["target"]), _with_files(setup["case"]), keywords, 8)
    here = "HERE" in replay
    imports = (
        "import base64\nimport zlib\n" * ("zlib" in replay) + "from pathlib import Path\n" * here
    )
    return EXPORTED.format(
        imports=imports and imports + "\n",
        here="\nHERE = Path(__file__).parent\n" * here,
        replay=replay,
        op=setup["case"]["op"],
    )
