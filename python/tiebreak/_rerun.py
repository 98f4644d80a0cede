"""Runs a test or a script again, up to one check, for workers where the first run cannot fork.

The second run gets {"fork", "tables"} with a worker's descriptors, and replies with a process ID.
If it cannot fork either, that is its own. Otherwise it stays for more, and for {"ended": ID} and
{"kill": ID}.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import socket
import tempfile
from pathlib import Path
from typing import Any, Callable

from tiebreak import _processes, _session
from tiebreak._launched import adapter_for, work
from tiebreak._messages import adopt, readable, receive, receive_with_descriptors, send, socket_pair
from tiebreak._outcome import Outcome

SECONDS_TO_REACH = 300  # A fixture may be waiting for a lock that the first run holds.


class _Grandchild(_processes.Process):
    def __init__(self, pid: int, control: socket.socket) -> None:
        super().__init__(pid)
        self._control = control

    def ended(self) -> bool:
        send(self._control, {"ended": self.pid})
        return bool(receive(self._control))

    def kill(self) -> int:
        send(self._control, {"kill": self.pid})
        return int(receive(self._control))


class Rerun(contextlib.ExitStack):
    def __init__(
        self, program: _session.Program | None, check: str, outcomes: dict[str, list[Outcome]]
    ) -> None:
        """`outcomes` are those of the checks before it, which a second run only repeats."""
        super().__init__()
        self._program = program
        self._request: dict[str, Any] = {"check": check, "outcomes": outcomes}
        self._forking: socket.socket | None = None  # To a second run that can fork.
        self.failure = "" if program else "only a script or a test of pytest's can be run again"

    def start(self, descriptors: list[int], tables: Any, fork: bool) -> _processes.Process | None:
        if self.failure:
            return None
        request = [json.dumps({"fork": fork, "tables": tables}).encode()]
        if fork and self._forking:
            socket.send_fds(self._forking, request, descriptors)
            return _Grandchild(receive(self._forking), self._forking)
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="tiebreak-")))
        control, theirs = socket_pair()
        with contextlib.ExitStack() as second_run:
            second_run.enter_context(control)
            socket.send_fds(control, request, descriptors)
            with theirs:
                process = self._spawn(scratch, theirs.fileno())
            second_run.callback(process.kill)
            if not (pid := readable([control], SECONDS_TO_REACH) and receive(control)):
                last = (scratch / "log").read_text(errors="replace").strip().rpartition("\n")[2]
                self.failure = f"a second run did not reach this check: {last[-200:]}"
                return None
            kept = second_run.pop_all()
        if pid == process.pid:
            control.close()
            return process
        self.enter_context(kept)
        self._forking = control
        return _Grandchild(pid, control)

    def _spawn(self, scratch: Path, control: int) -> _processes.Process:
        assert self._program is not None
        file = scratch / "request.json"
        request = {"test": self._program.test, "control": control, "scratch": str(scratch)}
        file.write_text(json.dumps({**self._request, **request}))
        # With this, torch.cuda.is_available() opens no device, and so leaves a fork possible.
        environment = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1", **self._program.environment}
        environment[_session.RERUN_VARIABLE] = f"{os.getpid()}:{file}"
        with (scratch / "log").open("w") as log:
            return _processes.spawn(
                self._program.command(),
                cwd=self._program.folder,
                env=environment,
                stdout=log,
                stderr=log,
                pass_fds=[control],
            )


def serve(kernel: Callable[..., Any], name: str, descriptor: int) -> None:
    """In the second run, once it has reached the check."""
    control = adopt(descriptor)
    can_fork = _processes.can_fork()
    while True:
        request, descriptors = receive_with_descriptors(control)
        if request is None:
            return
        if "ended" in request:
            send(control, _processes.Process(request["ended"]).ended())
        elif "kill" in request:
            send(control, _processes.Process(request["kill"]).kill())
        else:
            adapter = adapter_for(kernel, name, request["tables"])
            if not (can_fork and request["fork"]):
                send(control, os.getpid())
                work(adapter, descriptors, forked=False)
                return
            send(control, _processes.fork(functools.partial(work, adapter, descriptors, True)).pid)
            for each in descriptors:
                os.close(each)
