"""Values as Python source, for exports. It needs no NumPy, as the test of a plug-in does not."""

from __future__ import annotations

import base64
import textwrap
import zlib
from typing import Any


class Code(str):
    """Source that stands for itself among values that are printed."""

    def __repr__(self) -> str:
        return str.__str__(self)


def packed(data: bytes) -> Code:
    """It needs base64 and zlib."""
    text = base64.b64encode(zlib.compress(data)).decode()
    lines = "\n".join(text[i : i + 88] for i in range(0, len(text), 88))
    return Code(f'zlib.decompress(base64.b64decode("""\n{lines}"""))')


def argument(value: Any) -> str:
    """{"beside": PATH} is a file, as seen from the export's folder, which is HERE."""
    return f"str(HERE / {value['beside']!r})" if isinstance(value, dict) else repr(value)


def long_string(text: str) -> str:
    return "'''\\\n" + text.replace("\\", "\\\\").replace("'''", "\\'\\'\\'") + "\n'''"


def comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(text, 96))
