"""Runs the command for a check, and starts the workers that it asks for.

targets/python/launched_target.h is the other side, and gives the protocol.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import socket
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Optional

from tiebreak import _processes, _session
from tiebreak._adapter import Adapter
from tiebreak._function import AdapterError
from tiebreak._launched import adapter_for, work
from tiebreak._messages import adopt, readable, receive, receive_with_descriptors, send, socket_pair
from tiebreak._outcome import Raised
from tiebreak._rerun import Rerun
from tiebreak._serving import Server

# Starts a worker on its descriptors, if it can.
_Starter = Callable[["list[int]"], Optional[_processes.Process]]


@dataclass
class Finished:
    text: str  # What the command printed for people.
    report: dict[str, Any]


class _Worker(contextlib.ExitStack):
    """One that the command has asked for. Closing it ends it."""

    process: _processes.Process | None = None
    notes: socket.socket | None = None
    starter: _Starter | None = None

    def kill(self) -> int:
        process, self.process = self.process, None
        return process.kill() if process else 0


class Launcher:
    def __init__(self, kernel: Callable[..., Any], name: str, rerun: Rerun | None) -> None:
        """With no `rerun`, the kernel runs in this process."""
        self._kernel, self._name, self._rerun = kernel, name, rerun
        self._starters: list[_Starter] = []  # The quickest first. One that fails is dropped.
        if rerun is not None:
            self._starters += [
                self._fork,
                lambda descriptors: rerun.start(descriptors, self._tables, fork=True),
                lambda descriptors: rerun.start(descriptors, self._tables, fork=False),
            ]
        self._handlers: dict[socket.socket, Callable[[], object]] = {}
        self._workers = contextlib.ExitStack()
        self.warnings: list[str] = []
        self.skip: Raised | None = None
        self.lost_device = ""  # Why, if it was lost in this very process.

    def run(self, arguments: list[object], terminal: int) -> Finished:
        __tracebackhide__ = True
        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory("", "tiebreak-")))
            report, output, errors = (scratch / name for name in ("report.json", "1", "2"))
            control, theirs = socket_pair()
            stack.enter_context(control)
            stack.enter_context(self._workers)
            with theirs, os.fdopen(os.dup(terminal)) as lent:
                descriptors = [theirs.fileno(), lent.fileno()]
                words = [_session.command_path(), *arguments, f"--target={self._name}"]
                words += ["--report", report, "--launcher", *descriptors]
                with output.open("w") as out, errors.open("w") as err:
                    command = _processes.spawn(
                        list(map(str, words)), stdout=out, stderr=err, pass_fds=descriptors
                    )
            try:
                self._serve(control)
                os.waitid(os.P_PID, command.pid, os.WEXITED | os.WNOWAIT)
            finally:  # Before the workers, so that it takes no worker's end for a crash.
                status = os.waitstatus_to_exitcode(command.kill())
            complaint = errors.read_text(errors="replace")
            if status not in (0, 1, 2):
                raise RuntimeError(f"the tiebreak command ended with status {status}\n{complaint}")
            if not report.exists():
                raise ValueError(complaint.strip())
            sys.stderr.write(complaint)  # It has the start of what the kernel printed.
            finished = Finished(output.read_text(errors="replace"), json.loads(report.read_bytes()))
        finished.text += "".join(f"{error}\n" for error in finished.report["errors"])
        return finished

    def _serve(self, control: socket.socket) -> None:
        """Until the command ends."""
        __tracebackhide__ = True
        self._handlers = {control: lambda: self._take_request(control)}
        while control in self._handlers:
            for ready in readable(list(self._handlers)):
                if ready in self._handlers:
                    self._handlers[ready]()

    def _listen(self, worker: _Worker, descriptor: int, handler: Callable[[Any], object]) -> Any:
        """Until the worker is closed."""
        listened = worker.enter_context(adopt(descriptor))
        self._handlers[listened] = lambda: handler(listened)
        worker.callback(self._handlers.pop, listened, None)
        return listened

    def _take_request(self, control: socket.socket) -> None:
        __tracebackhide__ = True
        self._tables, descriptors = receive_with_descriptors(control)
        if not descriptors:
            del self._handlers[control]
            return
        worker = self._workers.enter_context(_Worker())
        replies = self._listen(worker, descriptors[0], lambda own: self._answer(worker, own))
        with contextlib.ExitStack() as lent, contextlib.suppress(ConnectionError):
            for descriptor in descriptors[1:]:
                lent.callback(os.close, descriptor)
            send(
                replies,
                self._start(worker, descriptors[1:]) if descriptors[1:] else self._abilities(),
            )

    @functools.cached_property
    def _adapter(self) -> Adapter:
        return adapter_for(self._kernel, self._name, self._tables)

    def _abilities(self) -> dict[str, Any]:
        try:
            return self._adapter.abilities()
        except AdapterError as error:
            return {"error": str(error)}

    def _answer(self, worker: _Worker, replies: socket.socket) -> None:
        """A worker's notes are read only here, which is before the command can act on its end."""
        __tracebackhide__ = True
        question = receive(replies)
        ended = worker.process is not None and worker.process.ended()
        while worker.notes and readable([worker.notes], 0) and self._take_note(worker):
            pass
        if question is None:
            worker.close()
            return
        answer = int(ended) if question == "ended" else worker.kill()
        with contextlib.suppress(ConnectionError):
            send(replies, answer)

    def _take_note(self, worker: _Worker) -> dict[str, Any]:
        __tracebackhide__ = True
        assert worker.notes is not None
        note = receive(worker.notes) or {}
        if "end" in note:
            raise Raised(*note["end"]).error()
        if "skip" in note:
            self.skip = Raised(*note["skip"])
        if "forked" in note:
            self._drop(worker.starter)
        return note

    def _drop(self, starter: _Starter | None) -> None:
        self._starters = [each for each in self._starters if each is not starter]

    def _fork(self, descriptors: list[int]) -> _processes.Process | None:
        body = functools.partial(work, self._adapter, descriptors, forked=True)
        return _processes.fork(body) if _processes.can_fork() else None

    def _start(self, worker: _Worker, descriptors: list[int]) -> int:
        """Gives the process ID, which is 0 for this process."""
        __tracebackhide__ = True
        worker.callback(worker.kill)
        for starter in self._starters:
            worker.starter = starter
            ours, theirs = socket_pair()
            worker.notes = worker.enter_context(ours)
            with theirs:
                worker.process = starter([theirs.fileno(), *descriptors])
            if worker.process and "ready" in self._take_note(worker):
                return worker.process.pid
            worker.kill()
            self._drop(starter)
        if self._rerun is not None and not self.warnings:
            why = self._rerun.failure or "a second run died"
            self.warnings.append(
                "The kernel ran in this process, with no guard pages and no limit on time. Other "
                f"threads or an open device rule out a fork, and {why}"
            )
        self._serve_here(worker, descriptors)
        return 0

    def _serve_here(self, worker: _Worker, descriptors: list[int]) -> None:
        def answer(channel: socket.socket) -> None:
            __tracebackhide__ = True
            if not (request := receive(channel)):
                del self._handlers[channel]
            elif self.lost_device:  # Every call would fail, and the finding shrink to any input.
                send(channel, {"status": "skipped", "message": "the device was lost"})
            else:
                reply = server.answer(request)
                if reply["status"] in ("asserted", "crashed"):
                    self.lost_device = reply["message"]
                self.skip = Raised.of(server.skip) if server.skip else self.skip
                send(channel, reply)

        channel = self._listen(worker, os.dup(descriptors[0]), answer)
        files = [worker.enter_context(os.fdopen(os.dup(each))).fileno() for each in descriptors[2:]]
        try:
            server = worker.enter_context(Server(self._adapter, channel, files, may_die=False))
        except AdapterError as error:
            raise ValueError(error) from None
