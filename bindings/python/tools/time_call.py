"""Prints the median seconds of the call that stands for a command line, with its tables as frames.

    time_call.py fit edges.csv --nested

benchmarks/timing runs it for each feature.
"""

import functools
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import pandas as pd

import netfit


def value_of(word: str) -> Any:
    if word.endswith(".csv"):
        return pd.read_csv(word)
    if Path(word, "model.json").exists():
        return netfit.load(word)
    return int(word) if word.isdigit() else word


def main() -> None:
    command, *words = sys.argv[1:]
    arguments: list[Any] = []
    keywords: dict[str, Any] = {}
    while words:
        word = words.pop(0)
        if not word.startswith("-"):
            arguments.append(value_of(word))
        elif words and not words[0].startswith("-"):
            keywords[word.lstrip("-")] = value_of(words.pop(0))
        else:
            keywords[word.lstrip("-")] = True
    owner = arguments.pop(0) if arguments and isinstance(arguments[0], netfit.Fit) else netfit
    call = functools.partial(getattr(owner, command), *arguments, **keywords)
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < 1:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    print(statistics.median_low(seconds))


if __name__ == "__main__":
    main()
