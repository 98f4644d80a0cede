"""A worker for the kernel of a check. _launcher.py starts it.

Beside its replies to the command, it sends notes to the launcher: {"ready": true} once, and perhaps
{"skip": RAISED}, {"end": RAISED} for what ends the check, or {"forked": true} if a fork cannot run
the kernel.
"""

from __future__ import annotations

import re
import sys
from types import ModuleType
from typing import Any, Callable

from tiebreak._adapter import Adapter
from tiebreak._function import AdapterError
from tiebreak._messages import adopt, receive, send
from tiebreak._outcome import Raised
from tiebreak._processes import detach
from tiebreak._serving import Server
from tiebreak._types import load_types

# How PyTorch and CUDA say that the parent had opened the device.
NOT_IN_A_FORK = re.compile(r"forked subprocess|fork-based|initiali[sz]ation.?error", re.IGNORECASE)


def adapter_for(kernel: Callable[..., Any], name: str, tables: dict[str, Any]) -> Adapter:
    load_types(tables["types"])
    module = ModuleType(name)
    vars(module)[name] = kernel
    return Adapter(module, {**tables, "kernel": name})


def _no_breakpoint(*_: object, **__: object) -> None:
    raise AdapterError("a worker has no terminal; for a debugger, pass isolate=False")


def work(adapter: Adapter, descriptors: list[int], forked: bool) -> None:
    """The descriptors are for the notes, the calls, what it prints, and the two shared files."""
    notes, channel = map(adopt, descriptors[:2])
    detach(descriptors[2])
    sys.breakpointhook = _no_breakpoint
    try:
        server = Server(adapter, channel, descriptors[3:])
    except AdapterError as error:
        unable = forked and NOT_IN_A_FORK.search(str(error))
        return send(notes, {"forked": True} if unable else {"end": Raised.of(ValueError(error))})
    send(notes, {"ready": True})
    skipped = False
    while request := receive(channel):
        try:
            reply = server.answer(request)
        except SystemExit:
            raise
        except BaseException as error:
            return send(notes, {"end": Raised.of(error)})
        if server.skip and not skipped:
            skipped = True
            send(notes, {"skip": Raised.of(server.skip)})
        if forked and NOT_IN_A_FORK.search(reply.get("message", "")):
            send(notes, {"forked": True})
            reply = {"restart": True}
        send(channel, reply)
    return None
