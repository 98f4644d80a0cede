"""Serves one adapter from a process that the command has started.

This runs under the user's interpreter, so the package keeps to Python 3.8 and NumPy.
"""

from __future__ import annotations

import socket
import sys
import traceback
from typing import Any

from tiebreak._adapter import Adapter, SeveralKernelsError, load_module
from tiebreak._function import AdapterError
from tiebreak._messages import adopt, receive, send
from tiebreak._serving import Server
from tiebreak._types import load_types


def serve(channel: socket.socket, setup: dict[str, Any]) -> None:
    try:
        adapter = Adapter(load_module(setup["adapter"]), setup)
        server = Server(adapter, channel, setup["files"])
        send(channel, adapter.abilities())
    except SeveralKernelsError as error:
        return send(channel, {"kernels": error.names})
    except AdapterError as error:
        return send(channel, {"error": str(error)})
    except BaseException:
        text = traceback.format_exc(limit=-2)[-3000:].rstrip()
        return send(channel, {"error": f"it fails to load:\n{text}"})
    while request := receive(channel):
        send(channel, server.answer(request))
    return None


def main(setup: dict[str, Any]) -> None:
    sys.dont_write_bytecode = True
    load_types(setup["types"])
    serve(adopt(setup["socket"]), setup)
