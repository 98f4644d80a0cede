"""Runs the command on a kernel in this process, as targets/python/caller_target.h describes."""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Iterator

import numpy as np

from tiebreak._adapter import Adapter
from tiebreak._function import AdapterError
from tiebreak._serving import MAX_MESSAGE, ImportWatch, SharedTensors, answer, send
from tiebreak._types import load_types


def command_path() -> Path:
    return Path(__file__).with_name("bin") / "tiebreak"


class _Stopped(BaseException):
    """Ends a call that hangs. It is no Exception, so that the kernel does not catch it."""


class _Server:
    def __init__(self, kernel: Callable[..., Any], name: str) -> None:
        self._name = name
        self._module = ModuleType(name)
        vars(self._module)[name] = kernel
        self._adapter: Adapter | None = None
        self._channels: dict[socket.socket, SharedTensors] = {}
        self._watch = ImportWatch()  # Its channel is that of the call under way.

    def serve(self, control: socket.socket) -> None:
        """Until the command ends."""
        with contextlib.ExitStack() as stack:
            stack.enter_context(np.errstate(all="ignore"))
            stack.enter_context(self._interruptible())
            while True:
                for ready in _readable([control, *self._channels]):
                    if ready is not control:
                        self._answer(ready)
                    elif not self._accept(control, stack):
                        return

    @contextlib.contextmanager
    def _interruptible(self) -> Iterator[None]:
        def stop(*_: object) -> None:
            # The signal may be late, and meant for a call that has ended.
            if self._watch.channel and _readable([self._watch.channel], 0):
                raise _Stopped

        with contextlib.ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                previous = signal.signal(signal.SIGURG, stop)
                stack.callback(signal.signal, signal.SIGURG, previous or signal.SIG_DFL)
            sys.meta_path.insert(0, self._watch)
            stack.callback(sys.meta_path.remove, self._watch)
            yield

    def _accept(self, control: socket.socket, stack: contextlib.ExitStack) -> bool:
        tables, descriptors, _, _ = socket.recv_fds(control, MAX_MESSAGE, 2)
        if not tables:
            return False
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        channel = stack.enter_context(socket.socket(fileno=descriptors[0]))
        channel.setblocking(True)
        stack.callback(os.close, descriptors[1])
        setup = json.loads(tables)
        load_types(setup["types"])
        try:
            self._adapter = self._adapter or Adapter(self._module, {**setup, "kernel": self._name})
            send(channel, self._adapter.abilities())
        except AdapterError as error:
            send(channel, {"error": str(error)})
        self._channels[channel] = SharedTensors(descriptors[1])
        return True

    def _answer(self, channel: socket.socket) -> None:
        try:
            message = channel.recv(MAX_MESSAGE)
            if message.startswith(b"{"):  # Otherwise it is a "stop" that has done its work.
                channel.send(b"started")
                send(channel, self._call(channel, json.loads(message)))
        except ConnectionError:
            message = b""
        if not message:
            del self._channels[channel]

    def _call(self, channel: socket.socket, request: dict[str, Any]) -> dict[str, Any]:
        assert self._adapter is not None
        try:
            try:
                self._watch.channel = channel
                return answer(self._adapter, request, self._channels[channel])
            finally:
                self._watch.channel = None
        except _Stopped:
            self._watch.channel = None
            return {"status": "stopped"}


def _readable(sockets: list[socket.socket], timeout: int | None = None) -> list[socket.socket]:
    poll = select.poll()
    for each in sockets:
        poll.register(each, select.POLLIN)
    ready = dict(poll.poll(timeout))
    return [each for each in sockets if each.fileno() in ready]


@dataclass
class Finished:
    text: str  # What it printed for people.
    report: dict[str, Any]


def run(
    kernel: Callable[..., Any], name: str, arguments: list[object], folder: Path, terminal: int
) -> Finished:
    """Cases are saved in `folder`. One that ends this process is also written to `terminal`."""
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tiebreak-")))
        report, output, errors = scratch / "report.json", scratch / "output", scratch / "errors"
        control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        stack.enter_context(control).setblocking(True)
        theirs.setblocking(True)
        with theirs, os.fdopen(os.dup(terminal)) as lent, output.open("w") as out, errors.open(
            "w"
        ) as err:
            descriptors = [theirs.fileno(), lent.fileno()]
            words = [command_path(), *arguments, f"--target={name}", "--out", folder]
            words += ["--report", report, "--caller", *descriptors, folder]
            process = subprocess.Popen(
                list(map(str, words)),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                pass_fds=descriptors,
            )
        stack.callback(process.wait)
        stack.callback(process.kill)
        _Server(kernel, name).serve(control)
        status = process.wait()
        complaint = errors.read_text(errors="replace").strip()
        if status not in (0, 1, 2):
            raise RuntimeError(f"the tiebreak command ended with status {status}\n{complaint}")
        if not report.exists():
            raise ValueError(complaint)
        finished = Finished(output.read_text(errors="replace"), json.loads(report.read_bytes()))
        finished.text += "".join(f"{error}\n" for error in finished.report["errors"])
        return finished
