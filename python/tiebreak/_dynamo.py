"""Keeps `torch.compile` from running a function eagerly, which would test other code."""

from __future__ import annotations

import contextlib
import sys

# Each under its present name and its earlier one. A kernel may set a limit of its own in a call.
SETTINGS = {
    "recompile_limit": 2**31,
    "cache_size_limit": 2**31,
    "accumulated_recompile_limit": 2**31,
    "accumulated_cache_size_limit": 2**31,
    "fail_on_recompile_limit_hit": True,
    "fail_on_cache_limit_hit": True,
    "suppress_errors": False,
}


class AlwaysCompiled(contextlib.ExitStack):
    _insisting = False

    def insist(self) -> None:
        """Before each call, since a kernel may import the compiler in any of them."""
        if self._insisting or "torch._dynamo" not in sys.modules:
            return
        self._insisting = True
        dynamo = sys.modules["torch._dynamo"]
        dynamo.reset()  # It may have given up on the function already.
        known = {name: value for name, value in SETTINGS.items() if hasattr(dynamo.config, name)}
        self.enter_context(dynamo.config.patch(known))
