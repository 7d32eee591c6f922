"""Runs the command that the package carries."""

import os
import subprocess
import sys

from ._process import EXECUTABLE


def main() -> None:
    if os.name == "nt":  # where exec does not wait
        sys.exit(subprocess.call([EXECUTABLE, *sys.argv[1:]]))
    os.execv(EXECUTABLE, ["netfit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
