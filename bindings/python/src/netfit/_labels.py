"""A partition or a table of nodes from whatever holds it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._frames import column_of, is_instance
from ._listing import Listing
from ._nodes import Nodes, index_of, positions, spell
from ._process import DataError


def to_node_table(table: Any, name: str, known: Nodes | None) -> Listing:
    """Takes a plain sequence as the nodes themselves for nodes=, and otherwise as a label for each known node."""
    if is_instance(table, "polars", "DataFrame"):
        table = pd.DataFrame({label: column_of(table, label) for label in table.columns})
    if isinstance(table, pd.DataFrame):
        return _from_table(table, known, repeats_nodes=name == "features")
    if name == "features":
        raise TypeError(f"features must be a path, or a frame of node, feature and perhaps count, not {type(table).__name__}")
    if isinstance(table, pd.Series) and name != "nodes":
        return Listing(Nodes.of(index_of(table.index), None, known), attributes={"block": table})
    if isinstance(table, Mapping) and name != "nodes":
        return Listing(Nodes.of(index_of(table), None, known), attributes={"block": table.values()})
    if not isinstance(table, Iterable):
        raise TypeError(f"{name} must be a path, a mapping, a series, a frame or a sequence, not {type(table).__name__}")
    if name == "nodes":
        return Listing(Nodes.of(index_of(table), None, known))
    labels = list(table)
    if labels and all(isinstance(group, set | frozenset) for group in labels):  # as networkx gives communities
        blocks = [block for block, group in enumerate(labels) for _ in group]
        return Listing(Nodes.of(index_of(node for group in labels for node in group), None, known), attributes={"block": blocks})
    if known is None:
        raise DataError(f"{name}: a graph from a file has no order of nodes for a sequence to follow; pass a mapping or a series")
    if len(labels) != len(known):
        raise DataError(f"{name} has {len(labels)} labels for {len(known)} nodes")
    return Listing(known, attributes={"block": labels})


def _from_table(table: pd.DataFrame, known: Nodes | None, repeats_nodes: bool) -> Listing:
    columns = {spell(label): column for label, column in table.items()}
    first = next(iter(columns), None)
    if "node" in columns:
        ids = index_of(columns.pop("node"))
    elif first is not None and _is_unlabelled(table.index) and (repeats_nodes or _holds_nodes(columns[first], known)):
        ids = index_of(columns.pop(first))
    else:
        ids = index_of(table.index)
    has_sides = "side" in columns and columns["side"].isin([0, 1]).all()
    sides = columns.pop("side").to_numpy(dtype=np.uint8) if has_sides else None
    return Listing(Nodes.of(ids, sides, known), attributes=dict(columns))


def _is_unlabelled(index: "pd.Index[Any]") -> bool:
    """Filtering or sorting a frame leaves it with row numbers that are no longer a range."""
    return index.name is None and index.dtype.kind == "i"


def _holds_nodes(column: "pd.Series[Any]", known: Nodes | None) -> bool:
    if known is None:
        return True
    return column.is_unique and 2 * int((positions(known.ids, index_of(column)) >= 0).sum()) > min(len(column), len(known))
