"""A line of progress for terminals and notebooks."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ._types import Progress

# Seconds that work may take without a word.
PATIENCE = 0.5
BAR_WIDTH = 24


@contextmanager
def shown(progress: Progress | None, quiet: bool) -> Iterator[Progress | None]:
    """Yields the user's callback, or else one that draws a bar if somebody is watching."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if progress is not None or quiet or not watched:
        yield progress
        return
    start, width = time.monotonic(), 0

    def draw(done: float, doing: str) -> None:
        nonlocal width
        if time.monotonic() - start >= PATIENCE:
            line = f"{done:4.0%} |{'#' * int(done * BAR_WIDTH):{BAR_WIDTH}}| {doing}"
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            width = len(line)

    try:
        yield draw
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
