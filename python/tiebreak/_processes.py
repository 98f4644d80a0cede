"""Starts workers: by a fork where that is safe, and otherwise as a new program."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import gc
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
import traceback
import warnings
from pathlib import Path
from typing import Any, Callable, NoReturn

PR_SET_PDEATHSIG = 1
OMP_PAUSE_SOFT = 1
# Threads that serve a test runner, a notebook or a debugger. No kernel waits for them.
HARNESS_MODULES = re.compile(r"execnet|ipykernel|IPython|debugpy|_?pydev|tqdm|tiebreak\._")
HARNESS_THREADS = ("ZMQbg", "jemalloc_bg")

_libc = ctypes.CDLL(None)


class Process:
    """A child that leads a group of its own."""

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def ended(self) -> bool:
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def kill(self) -> int:
        """Kills its group, and gives its wait status. Call it once."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        os.kill(self.pid, signal.SIGKILL)
        return os.waitpid(self.pid, 0)[1]


def spawn(command: list[str], **settings: Any) -> Process:
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, start_new_session=True, **settings
    )
    process.returncode = 0  # Process waits for it instead.
    return Process(process.pid)


def fork(body: Callable[[], object]) -> Process:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of threads, which can_fork has looked at.
        pid = os.fork()
    if pid == 0:
        exit_after(body)
    return Process(pid)


def exit_after(body: Callable[[], object]) -> NoReturn:
    """Runs no handlers on the way out, for they are the test's."""
    status = 1
    try:
        body()
        status = 0
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else int(exit.code is not None)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def detach(log: int) -> None:
    """Makes this process a worker, which dies with its parent and prints to `log`."""
    _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    with contextlib.suppress(PermissionError):  # It leads a session already.
        os.setpgid(0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.freeze()  # The test's garbage may hold files, which its finalisers would remove.
    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="replace", closefd=False)


def can_fork() -> bool:
    """A fork has none of the other threads, so a kernel that needs one of them would hang."""
    if _foreign_threads() <= 0:
        return True
    # A pool that can start again stops on request, as OpenMP's does, or at a fork, as OpenBLAS's.
    for path in set(re.findall(r"/.*/libgomp.*", Path("/proc/self/maps").read_text("latin-1"))):
        with contextlib.suppress(OSError, AttributeError):
            ctypes.CDLL(path, os.RTLD_NOLOAD).omp_pause_resource_all(OMP_PAUSE_SOFT)
    fork(lambda: None).kill()
    for _ in range(20):  # A thread is still listed for a moment after it has been joined.
        if _foreign_threads() <= 0:
            return True
        time.sleep(0.005)
    return False


def _foreign_threads() -> int:
    harmless = {threading.main_thread().ident, threading.get_ident()}
    harmless |= {each.ident for each in threading.enumerate() if isinstance(each, threading.Timer)}
    for ident, top in sys._current_frames().items():
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(top))
        if any(map(HARNESS_MODULES.match, modules)):
            harmless.add(ident)
    names = []
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # It has just ended.
            names.append((task / "comm").read_text("latin-1"))
    return sum(not name.startswith(HARNESS_THREADS) for name in names) - len(harmless)
