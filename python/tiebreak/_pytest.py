"""The pytest plug-in, which installing the package registers."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Iterator

import pytest

from tiebreak import _session

# With the path that pytest began with, however it was started.
RERUN = "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import pytest; pytest.main()"
# A test that is run again runs alone, and leaves the first run's files as they are.
RERUN_OPTIONS: dict[str, object] = {
    **dict.fromkeys(["xmlpath", "htmlpath", "report_log", "allure_report_dir"]),
    **dict.fromkeys(["lf", "stepwise", "cacheclear", "usepdb", "trace", "json_report"], False),
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "forked": False,
    "log_file": os.devnull,
}
_first_path = list(sys.path)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--tiebreak-accept",
        action="store_true",
        help="add what tiebreak.check finds to its `known` file, and drop what is fixed",
    )
    parser.addoption(
        "--tiebreak-out",
        metavar="FOLDER",
        help="where tiebreak.check saves failing cases; by default tiebreak-out in the root",
    )


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    if request := _session.rerun_request:
        vars(config.option).update(RERUN_OPTIONS, basetemp=Path(request["scratch"], "pytest"))
        config.args = [request["test"]["file"]]
    yield


def pytest_configure(config: pytest.Config) -> None:
    outer = _session.current
    chosen = config.getoption("tiebreak_out") or os.environ.get("TIEBREAK_OUT")
    out = config.invocation_params.dir / chosen if chosen else config.rootpath / "tiebreak-out"
    # Output is not being captured at this point, so descriptor 2 is the real one.
    inner = _session.Session(out, os.dup(2), outer.accept or config.getoption("tiebreak_accept"))
    _session.current = inner

    def restore() -> None:
        _session.current = outer
        os.close(inner.terminal)

    config.add_cleanup(restore)


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> Iterator[None]:
    collected = list(items)
    yield
    if request := _session.rerun_request:
        items[:] = [item for item in collected if _name(item) == request["test"]["name"]][:1]


def _name(item: pytest.Item) -> list[str]:
    """Within its file. Its ID depends on the arguments, and plug-ins add to that."""
    chain = item.listchain()
    return [
        node.name for node in chain if not isinstance(node, pytest.File) and node.path == item.path
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    invocation = item.config.invocation_params
    arguments = ["-c", RERUN, json.dumps(_first_path), *map(str, invocation.args)]
    arguments += ["--no-cov"] * hasattr(item.config.option, "no_cov")
    test = {"file": str(item.path), "name": _name(item)}
    _session.current.test = _session.Program(arguments, str(invocation.dir), test)
    _session.current.outcomes, _session.current.unnamed = {}, []


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish(exitstatus: int) -> None:
    if _session.rerun_request:
        print(f"\npytest ended with status {int(exitstatus)}", flush=True)
        os._exit(1)
