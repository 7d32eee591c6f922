"""Edges from a data frame."""

import sys
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._columns import SAMPLE_ROWS, Reading, find_roles
from ._listing import Listing
from ._nodes import Index, Nodes, factorize, joined, spell
from ._process import DataError

# Rows that are worked on at a time, so that no temporary array is as large as the frame.
CHUNK = 1 << 16


def is_instance(item: object, module: str, name: str) -> bool:
    """Tests for a class of an optional library without importing it."""
    return module in sys.modules and isinstance(item, getattr(sys.modules[module], name))


def column_of(frame: Any, label: Any) -> "pd.Series[Any]":
    """Takes a column of a pandas or polars frame. Polars' own conversion would need pyarrow."""
    column: Any = frame[label]
    if isinstance(column, pd.Series):
        return column
    polars = sys.modules["polars"]
    if column.dtype in (polars.String, polars.Categorical, polars.Enum):
        levels = column.drop_nulls().unique().cast(polars.String)
        codes = column.cast(polars.String).cast(polars.Enum(levels)).to_physical().cast(polars.Int32).fill_null(-1)
        return pd.Series(pd.Categorical.from_codes(codes.to_numpy(), pd.Index(levels.to_list(), dtype=object)))
    plain = column.dtype.is_numeric() and column.dtype != polars.Int128
    return pd.Series(column.to_numpy()) if plain else pd.Series(column.to_list())


def from_frame(frame: Any, reading: Reading) -> Listing:
    labels = list(frame.columns)
    if len(frame) == 0 or len(labels) < 2:
        raise DataError(f"{reading.name}: edges need at least one row, with a source and a target")
    top = frame.head(SAMPLE_ROWS)
    roles = find_roles(labels, top.itertuples(index=False) if isinstance(top, pd.DataFrame) else top.rows(), reading)
    source, target = roles.source, roles.target
    ends = [column_of(frame, label) for label in (source, target)]
    for label, end in zip((source, target), ends, strict=True):
        if end.hasnans:
            raise DataError(f"{reading.name}: {label!r} names no node in row {end.isna().argmax()}, counting from 0")
    if reading.get("bipartite"):
        (left, [sources]), (right, [targets]) = (_number([end]) for end in ends)
        sides = np.repeat(np.array([0, 1], dtype=np.uint8), [len(left), len(right)])
        nodes = Nodes.of(joined(left, right), sides, reading.known)
        targets += len(left)
    else:
        ids, (sources, targets) = _number(ends)
        nodes = Nodes.of(ids, None, reading.known)
    columns = {name: column_of(frame, label) for name, label in roles.columns.items()}
    remarks = {"ends": [spell(source), spell(target)], "notes": roles.notes}
    return Listing(nodes, sources, targets, columns=columns, remarks=remarks)


def _number(ends: "list[pd.Series[Any]]") -> tuple[Index, list[npt.NDArray[np.int32]]]:
    """Numbers the nodes as they first appear, row by row."""
    ids, keys = _keys(ends)
    number = np.full(len(ids), -1, dtype=np.int32)
    numbered = [np.empty(len(key), dtype=np.int32) for key in keys]
    order, count = [], 0
    for start in range(0, len(keys[0]), CHUNK):
        chunk = np.stack([key[start : start + CHUNK] for key in keys], axis=1, dtype=np.intp, casting="unsafe").ravel()
        found = number.take(chunk)
        unseen = np.flatnonzero(found < 0)
        places, new = pd.factorize(chunk[unseen])
        found[unseen], number[new] = count + places, np.arange(count, count + len(new))
        order.append(new)
        count += len(new)
        for end, column in enumerate(numbered):
            column[start : start + CHUNK] = found[end :: len(keys)]
    return ids[np.concatenate(order)], numbered


def _keys(ends: "list[pd.Series[Any]]") -> tuple[Index, list[npt.NDArray[Any]]]:
    """Returns some objects, and each end as positions among them. Small integers are their own positions."""
    if all(isinstance(end.dtype, np.dtype) and end.dtype.kind in "iu" for end in ends):
        arrays = [end.to_numpy() for end in ends]
        largest = max(int(array.max()) for array in arrays)
        if largest < 4 * len(ends[0]) and min(array.min() for array in arrays) >= 0:
            return pd.RangeIndex(largest + 1), arrays
    ids, keys = pd.Index([]), []
    for end in ends:
        try:
            codes, distinct = factorize(end)
        except TypeError as error:
            raise DataError(f"{end.name!r} holds something that cannot be a node: {error}") from None
        before = len(ids)
        places, ids = factorize(joined(ids, distinct) if before else distinct)
        keys.append(places[before:].astype(np.int32).take(codes))
    return ids, keys
