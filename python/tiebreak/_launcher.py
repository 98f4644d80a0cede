"""Runs the command for a check, and starts the workers that it asks for.

targets/python/launched_target.h is the other side, and gives the protocol.
"""

from __future__ import annotations

import contextlib
import json
import os
import select
import socket
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from tiebreak import _processes, _session
from tiebreak._adapter import Adapter
from tiebreak._function import AdapterError
from tiebreak._launched import adapter_for, work
from tiebreak._outcome import Raised
from tiebreak._serving import MAX_MESSAGE, Server, encoded, receive, send

RERUN_SECONDS = 300  # To reach the check. A fixture may be waiting for a lock that the test holds.


@dataclass
class Finished:
    text: str  # What the command printed for people.
    report: dict[str, Any]


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    for end in pair:
        end.setblocking(True)
    return pair


def _readable(sockets: list[socket.socket], seconds: float | None = None) -> list[socket.socket]:
    poll = select.poll()
    for each in sockets:
        poll.register(each, select.POLLIN)
    ready = dict(poll.poll(seconds and 1000 * seconds))
    return [each for each in sockets if each.fileno() in ready]


class _Worker(contextlib.ExitStack):
    """One that the command has asked for. Closing it ends it."""

    process: _processes.Process | None = None
    notes: socket.socket | None = None

    def kill(self) -> int:
        process, self.process = self.process, None
        return process.kill() if process else 0


class Launcher:
    def __init__(
        self, kernel: Callable[..., Any], name: str, rerun: _session.Rerun | None, isolate: bool
    ) -> None:
        self._kernel, self._name, self._rerun = kernel, name, rerun
        self._isolate = self._may_fork = isolate
        self._handlers: dict[socket.socket, Callable[[], object]] = {}
        self._workers = contextlib.ExitStack()
        self._adapter: Adapter | None = None
        self._no_rerun = "only a script, or a test under pytest's plug-in, can be run again"
        self.warnings: list[str] = []
        self.skip: Raised | None = None
        self.lost_device = ""  # Why, if it was lost in this very process.

    def run(self, arguments: list[object], terminal: int) -> Finished:
        __tracebackhide__ = True
        with contextlib.ExitStack() as stack:
            self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory("", "tiebreak-")))
            report, output, errors = (self._scratch / name for name in ("report.json", "1", "2"))
            control, theirs = _socket_pair()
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
            for ready in _readable(list(self._handlers)):
                if ready in self._handlers:
                    self._handlers[ready]()

    def _listen(self, worker: _Worker, descriptor: int, handler: Callable[[Any], object]) -> Any:
        """Until the worker is closed."""
        listened = worker.enter_context(socket.socket(fileno=descriptor))
        listened.setblocking(True)
        self._handlers[listened] = lambda: handler(listened)
        worker.callback(self._handlers.pop, listened, None)
        return listened

    def _take_request(self, control: socket.socket) -> None:
        __tracebackhide__ = True
        text, descriptors, _, _ = socket.recv_fds(control, MAX_MESSAGE, 5)
        if not text:
            del self._handlers[control]
            return
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        worker = self._workers.enter_context(_Worker())
        replies = self._listen(worker, descriptors[0], lambda own: self._answer(worker, own))
        self._tables = json.loads(text)
        with contextlib.ExitStack() as lent, contextlib.suppress(ConnectionError):
            for descriptor in descriptors[1:]:
                lent.callback(os.close, descriptor)
            replies.send(self._first_reply(worker, descriptors[1:]))

    def _first_reply(self, worker: _Worker, descriptors: list[int]) -> bytes:
        __tracebackhide__ = True
        try:
            self._adapter = self._adapter or adapter_for(self._kernel, self._name, self._tables)
            if not descriptors:
                return encoded(self._adapter.abilities())
        except AdapterError as error:
            return encoded({"error": str(error)})
        self._start(worker, self._adapter, descriptors)
        return encoded(worker.process.pid if worker.process else 0)

    def _answer(self, worker: _Worker, replies: socket.socket) -> None:
        """A worker's notes are read only here, which is before the command can act on its end."""
        __tracebackhide__ = True
        with contextlib.suppress(ConnectionError):
            question = replies.recv(MAX_MESSAGE)
            ended = worker.process is not None and worker.process.ended()
            while worker.notes and _readable([worker.notes], 0) and self._take_note(worker.notes):
                pass
            if question:
                replies.send(encoded(int(ended) if question == b"ended" else worker.kill()))
                return
        worker.close()

    def _take_note(self, notes: socket.socket) -> dict[str, Any]:
        __tracebackhide__ = True
        note = receive(notes) or {}
        if "end" in note:
            raise Raised(*note["end"]).error()
        if "skip" in note:
            self.skip = Raised(*note["skip"])
        self._may_fork &= "forked" not in note
        return note

    def _start(self, worker: _Worker, adapter: Adapter, descriptors: list[int]) -> None:
        __tracebackhide__ = True
        worker.callback(worker.kill)
        self._may_fork = self._may_fork and _processes.can_fork()
        if self._may_fork and self._started(
            worker,
            lambda notes: _processes.fork(lambda: work(adapter, [notes, *descriptors], True)),
        ):
            return
        self._may_fork = False
        if self._isolate and (rerun := self._rerun):
            log = self._scratch / "rerun"
            if self._started(
                worker, lambda own: rerun.start([own, *descriptors], self._tables, log)
            ):
                return
            last = log.read_text(errors="replace").strip().rpartition("\n")[2][-200:]
            self._rerun, self._no_rerun = None, f"a second run did not reach this check: {last}"
        if self._isolate:
            self._isolate = False
            self.warnings.append(
                "The kernel ran in this process, with no guard pages and no limit on time. "
                f"Other threads or an open device rule out a fork, and {self._no_rerun}"
            )
        self._serve_here(worker, adapter, descriptors)

    def _started(self, worker: _Worker, start: Callable[[int], _processes.Process]) -> bool:
        __tracebackhide__ = True
        ours, theirs = _socket_pair()
        worker.notes = worker.enter_context(ours)
        with theirs:
            worker.process = start(theirs.fileno())
        if _readable([ours], RERUN_SECONDS) and "ready" in self._take_note(ours):
            return True
        worker.kill()
        return False

    def _serve_here(self, worker: _Worker, adapter: Adapter, descriptors: list[int]) -> None:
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
            server = worker.enter_context(Server(adapter, channel, files, may_die=False))
        except AdapterError as error:
            raise ValueError(error) from None
