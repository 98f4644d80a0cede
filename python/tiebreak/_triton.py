"""Has Triton's interpreter do what a compiled kernel does, or say that it cannot.

The corrections follow the compiler's source and output, and NVIDIA's instructions where the
language leaves a choice. They cover bf16 arithmetic, casts, reductions and scans, signed zeros and
NaN, Python's operators and loops, constants and scalar arguments, assertions, libdevice, tf32 in
`tl.dot`, `tl.histogram`, `tl.gather` and autotuning. A call is skipped, even if the wrapper catches
the exception, for inline assembly, other external functions, fp8 arithmetic, `tl.dot_scaled`,
`tl.map_elementwise`, an aggregate's methods, a program that waits for a later one, a question to
the driver, any other failure of the interpreter's own, or being too slow.

Exported scripts hold a copy of the _triton modules, so they import nothing of ours but each other.
"""

from __future__ import annotations

import contextlib
import importlib.util
import math
import sys
from typing import Any, Iterator

from tiebreak._triton_blame import Untested
from tiebreak._triton_clock import Clock
from tiebreak._triton_patches import replaced
from tiebreak._triton_tuning import untimed

INTERPRETER = "triton.runtime.interpreter"  # Triton imports it only in order to interpret.


class CorrectedInterpreter(contextlib.ExitStack):
    """Takes over the launches of interpreted kernels until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._launcher: Any = None
        self._clock = Clock()
        self._untested: Untested | None = None
        self._out_of_reach = False
        self._searching = False
        if INTERPRETER in sys.modules:
            self._take_over(sys.modules[INTERPRETER])
        else:
            sys.meta_path.insert(0, self)
            self.callback(sys.meta_path.remove, self)

    @contextlib.contextmanager
    def call(self, seconds: float = math.inf) -> Iterator[None]:
        """Raises Untested if a launch did, even if a wrapper caught it and ran other code.

        A launch does so after `seconds`, which should be less than the call's timeout.
        """
        self._untested = None
        if INTERPRETER in sys.modules:
            self._clock.start(seconds)
        try:
            yield
        except Exception:
            self._insist()
            raise
        self._insist()

    def _insist(self) -> None:
        if self._out_of_reach:
            raise Untested("with tiebreak's corrections in this version")
        if self._untested:
            raise self._untested

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        """Sees the interpreter arrive, since a kernel may import Triton in any call."""
        if name != INTERPRETER or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False

        def load(module: Any) -> None:
            del spec.loader.exec_module
            spec.loader.exec_module(module)
            self._take_over(module)

        if spec:
            spec.loader.exec_module = load
        return spec

    def _take_over(self, interpreter: Any) -> None:
        """The rest of Triton may be half imported yet."""
        function = getattr(interpreter, "InterpretedFunction", None)
        if function is None:
            self._out_of_reach = True
            return

        def bound(kernel: Any, **fixed: Any) -> Any:
            return lambda *args, **kwargs: self._launch(kernel, args, {**fixed, **kwargs})

        def bypassed(*_: object, **__: object) -> None:
            self._untested = Untested("a launch that was prepared before the test began")
            raise self._untested

        # Some versions give each kernel a `run` of its own, which only a property outranks.
        run = property(bound, lambda kernel, own: vars(kernel).update(run=own))
        self.enter_context(replaced(function, "run", run))
        self.enter_context(replaced(function, "__getitem__", lambda f, grid: bound(f, grid=grid)))
        if hasattr(interpreter, "GridExecutor"):
            self.enter_context(replaced(interpreter.GridExecutor, "__call__", bypassed))
        tuner = getattr(sys.modules.get("triton.runtime.autotuner"), "Autotuner", None)
        if tuner:
            self.enter_context(replaced(tuner, "run", untimed(tuner.run, function)))

    def _launch(self, kernel: Any, args: Any, kwargs: dict[str, Any]) -> None:
        grid = kwargs.pop("grid")
        if kwargs.pop("warmup", False):
            return
        try:
            self._launcher = self._launcher or _probed_launcher(self._clock)
            self._launcher.launch(kernel, grid, args, kwargs)
        except Untested as untested:
            self._untested = untested
            raise


def _probed_launcher(clock: Clock) -> Any:
    try:
        from tiebreak._triton_launch import Launcher  # These import Triton.
        from tiebreak._triton_probe import probe

        launcher = Launcher(clock)
        with clock.stopped():
            probe(launcher)
    except Exception as error:
        version = getattr(sys.modules["triton"], "__version__", "?")
        raise Untested(f"with tiebreak's corrections in version {version}", error) from error
    return launcher
