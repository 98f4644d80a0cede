"""Answers calls over a socket; targets/host/remote_target.h gives the protocol."""

from __future__ import annotations

import contextlib
import json
import mmap
import os
import re
import socket
import threading
import traceback
from typing import Any

import numpy as np

from tiebreak._adapter import Adapter
from tiebreak._function import AdapterError
from tiebreak._types import TYPES

MAX_MESSAGE = 32768
ALIGNMENT = 64
MISTAKES = (NameError, AttributeError, ImportError, SyntaxError, RecursionError, AdapterError)
# Libraries refuse calls with TypeError too, so Python's own complaints are known by their words.
MISUSE = re.compile(
    r"unexpected keyword argument|invalid keyword argument|positional argument|required .*argument"
    r"|multiple values for|'NoneType'|object is not (callable|subscriptable)"
)


class SharedTensors:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.memory = mmap.mmap(descriptor, 0)
        self._type_names = {dtype: name for name, dtype in TYPES.items()}

    def reserve(self, size: int) -> None:
        if size < len(self.memory):
            return
        if os.fstat(self._descriptor).st_size <= size:
            os.ftruncate(self._descriptor, 2 * size)
        self.memory = mmap.mmap(self._descriptor, 0)

    def view(self, tensor: list[Any]) -> np.ndarray:
        name, shape, strides, offset = tensor[:4]
        dtype = TYPES[name]
        return np.ndarray(shape, dtype, self.memory, offset, [s * dtype.itemsize for s in strides])

    def store(self, array: np.ndarray, offset: int) -> list[Any]:
        self.reserve(offset + array.nbytes)
        stored = np.ndarray(array.shape, array.dtype, self.memory, offset)
        stored[...] = array
        strides = [s // array.itemsize for s in stored.strides]
        return [self._type_names[array.dtype], array.shape, strides, offset, 0, False]


class ImportWatch:
    """Finds no module, but tells the other side that a call is loading rather than hanging."""

    def __init__(self, channel: socket.socket | None = None) -> None:
        self.channel = channel
        self._thread = threading.current_thread()
        self._process = os.getpid()
        self._seen: set[str] = set()

    def find_spec(self, name: str, *_: object) -> None:
        ours = os.getpid() == self._process and threading.current_thread() is self._thread
        if ours and self.channel and name not in self._seen:
            self._seen.add(name)
            with contextlib.suppress(OSError):  # Modules are imported on the way out, too.
                self.channel.send(b"loading")


def is_mistake(error: BaseException) -> bool:
    """Whether it comes of a slip in the adapter's code, and so is no refusal of the case."""
    if isinstance(error, TypeError):
        return bool(MISUSE.search(str(error)))
    return isinstance(error, MISTAKES)


def own_traceback(error: BaseException) -> str:
    """Without the frames that called the adapter."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames, limit=-8, chain=False)
    return "".join(lines)[-3000:].rstrip() if frames else ""


def answer(adapter: Adapter, request: dict[str, Any], tensors: SharedTensors) -> dict[str, Any]:
    tensors.reserve(request["free"])
    inputs = [tensors.view(tensor) for tensor in request["inputs"]]
    function = adapter.functions[request["op"]]
    try:
        operands = [
            function.arrays.operand(view, tensors.memory, tensor[3])
            for view, tensor in zip(inputs, request["inputs"])
        ]
        try:
            results = function(inputs, request["attrs"], operands)
        finally:
            function.arrays.finish()
    except NotImplementedError as error:
        return {"status": "unsupported", "message": str(error)[:200] or "NotImplementedError"}
    except Exception as error:
        name = type(error).__name__
        reply = {"status": "refused", "exception": name, "message": f"{name}: {error}"[:600]}
        if is_mistake(error):
            reply.update(status="error", traceback=own_traceback(error))
        return reply
    stored, free = [], request["free"]
    for result in results:
        stored.append(None if result is None else tensors.store(result, free))
        free += 0 if result is None else -(-result.nbytes // ALIGNMENT) * ALIGNMENT
    return {"status": "answered", "results": stored}


def send(channel: socket.socket, message: dict[str, Any]) -> None:
    channel.send(json.dumps(message, ensure_ascii=False).encode(errors="replace"))
