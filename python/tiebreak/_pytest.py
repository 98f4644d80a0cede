"""The pytest plug-in, which installing the package registers."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from tiebreak import _check

if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--tiebreak-accept",
        action="store_true",
        help="add what tiebreak.check finds to its `known` file, and drop what is fixed",
    )


def pytest_configure(config: pytest.Config) -> None:
    outer = _check.session
    # Output is not being captured at this point, so descriptor 2 is the real one.
    inner = _check.Session(config.rootpath, os.dup(2), config.getoption("tiebreak_accept"))
    _check.session = inner

    def restore() -> None:
        _check.session = outer
        os.close(inner.terminal)

    config.add_cleanup(restore)
