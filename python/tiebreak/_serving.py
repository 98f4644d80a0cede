"""Answers calls over a socket; targets/python/python_target.h gives the protocol."""

from __future__ import annotations

import contextlib
import socket
from typing import Any

import numpy as np

from tiebreak._adapter import Adapter
from tiebreak._arrays import NumpyArrays, TorchArrays, result_as_numpy
from tiebreak._dynamo import AlwaysCompiled
from tiebreak._errors import is_skip, reply_to
from tiebreak._function import Function
from tiebreak._messages import receive, send
from tiebreak._own import restate
from tiebreak._pages import Pages, Results
from tiebreak._triton import CorrectedInterpreter
from tiebreak._types import TYPES

# Of a call's time. An interpreted kernel is skipped after that, so that it is not taken for a hang.
INTERPRETED_SHARE = 0.8


class Server(contextlib.ExitStack):
    """What it changes in the process lasts until it is closed."""

    def __init__(
        self, adapter: Adapter, channel: socket.socket, files: list[int], may_die: bool = True
    ) -> None:
        """Opens the kernels' devices. Guard pages are only for a process that may die."""
        super().__init__()
        self._functions = adapter.functions
        self._references = adapter.references
        self._channel = channel
        self._pages, self._results = Pages(files[0]), Results(files[1])
        self._may_die = may_die
        self._allocations: Any = None
        self.skip: BaseException | None = None  # The last that a kernel raised.
        for function in self._functions.values():
            function.open()
        self._compiled = self.enter_context(AlwaysCompiled())
        self._triton = self.enter_context(CorrectedInterpreter())
        self.enter_context(np.errstate(all="ignore"))  # NaN and overflow are there on purpose.

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Passes on what ends a test rather than a call, such as KeyboardInterrupt."""
        function = self._functions[request["op"]]
        self._compiled.insist()
        try:
            return {"status": "answered", "results": self._call(function, request)}
        except BaseException as error:
            if is_skip(error):
                self.skip = error
            elif not isinstance(error, Exception):
                raise
            try:
                function.arrays.finish()
            except Exception as again:
                return reply_to(again, device_lost=True)
            return reply_to(error)

    def _call(self, function: Function, request: dict[str, Any]) -> list[Any]:
        if "own" in request:
            return self._results.store(self._call_own(function, request))
        arrays, attrs = function.arrays, request["attrs"]
        operands = [self._buffer(arrays, *tensor) for tensor in request["inputs"]]
        out = [self._buffer(arrays, *tensor) for tensor in request["out"]]
        in_place = function.declaration.in_place

        def call() -> list[Any]:
            returned = function(operands, attrs, out)
            return function.results(returned, operands[:in_place] + out, request.get("results"))

        seconds = INTERPRETED_SHARE * request["seconds"]
        with self._watch_over_allocations(function), self._triton.call(seconds):
            if "backward" in request:
                from tiebreak._backward import differentiate  # It imports torch.

                results, backward = differentiate(
                    call,
                    operands,
                    function.operator["is_data"],
                    in_place,
                    request["backward"]["gaps"],
                )
            else:
                results, backward = call(), []
        arrays.finish()
        return self._results.store(
            function.as_arrays(results, TYPES[request["inputs"][0][0]], attrs)
            + [None if each is None else result_as_numpy(each) for each in backward]
        )

    def _call_own(self, function: Function, request: dict[str, Any]) -> list[np.ndarray | None]:
        operands = [self._buffer(NumpyArrays(), *tensor) for tensor in request["inputs"]]
        if function.declaration.before:
            return restate(function, operands)
        out = [self._buffer(NumpyArrays(), *tensor) for tensor in request["out"]]
        return self._references[function.op](operands, request["attrs"], out)

    def _buffer(
        self, arrays: Any, name: str, shape: list[int], strides: list[int], location: list[int]
    ) -> Any:
        dtype = TYPES[name]
        memory, offset = self._locate(arrays, location)
        view = np.ndarray(shape, dtype, memory, offset, [s * dtype.itemsize for s in strides])
        return arrays.operand(view, memory, offset)

    def _locate(self, arrays: Any, location: list[int]) -> tuple[np.ndarray, int]:
        return self._pages.locate(location, self._may_die and not arrays.moves)

    def _watch_over_allocations(self, function: Function) -> Any:
        if not isinstance(function.arrays, TorchArrays):
            return contextlib.nullcontext()
        if self._allocations is None:
            from tiebreak._allocations import Allocations  # It imports torch.

            self._allocations = Allocations(self._allocate, {t.name: n for n, t in TYPES.items()})
        return self._allocations.for_call(function.arrays)

    def _allocate(self, arrays: TorchArrays, *wanted: object) -> tuple[np.ndarray, int]:
        send(self._channel, {"allocate": wanted})
        return self._locate(arrays, receive(self._channel))
