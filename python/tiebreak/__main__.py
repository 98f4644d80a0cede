"""The `tiebreak` command, whose adapters run under this interpreter."""

import os
import sys

from tiebreak._session import command_path


def main() -> None:
    os.environ.setdefault("TIEBREAK_PYTHON", sys.executable)
    os.execv(command_path(), [sys.argv[0], *sys.argv[1:]])


if __name__ == "__main__":
    sys.argv[0] = str(command_path())
    main()
