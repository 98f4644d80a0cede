"""The README's opening test, on the real library. docs/docs_test.py runs its other snippets."""

import re
from pathlib import Path

from fault_tables import LIBRARIES, ROOT, read
from python_test import python_for

README = (ROOT / "README.md").read_text()


def first_block(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)[0]


def test_the_readme_shows_what_liger_prints(tiebreak):
    liger = read(LIBRARIES / "liger")
    assert f"{liger.library} {liger.version}" in README
    setting, program, file = first_block("sh").split()
    Path(file).write_text(first_block("python"))
    python = python_for(liger.folder, tiebreak.build / "python")
    words = ["env", setting, *python, "-m", program, "-p", "tiebreak._pytest", file]
    output = tiebreak.run(*words, status=1)
    # pytest indents a failure's text, after an "E".
    margin = re.findall(r"^E +(?=cross_entropy_grad/)", output, re.MULTILINE)[0]
    assert first_block("text") in output.replace(f"\n{margin}", "\n")
    assert re.search(r'grade +promise: "', output)
    assert "A test to paste" in output
