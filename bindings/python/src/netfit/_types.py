"""What the functions take."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

Path: TypeAlias = str | os.PathLike[str]

Graph: TypeAlias = Any
"""A pandas or polars frame, a list of edges, a networkx, igraph or graph-tool graph, a scipy or numpy matrix, or a path."""

Table: TypeAlias = Path | Iterable[Any]
"""A path, or something about each node: a mapping, a series, a frame, or a sequence in the nodes' order."""

Setting: TypeAlias = str | float | Iterable[str | float]
"""A flag's value. A list stands for `a,b`, and a range for `first..last`."""

Progress: TypeAlias = Callable[[float, str], object]
"""Is called with the share of the work that is done, and what is being done."""
