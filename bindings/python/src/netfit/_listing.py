"""A graph, pairs or a table of nodes in the binary format that io/read/exact.go describes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._nodes import Nodes, spell
from ._process import Content, DataError

SIGNATURE = b"\x89netfit1"


@dataclass
class Listing:
    nodes: Nodes
    # sources and targets count the nodes from 0.
    sources: npt.ArrayLike = ()
    targets: npt.ArrayLike = ()
    direction: str = ""
    columns: dict[str, "pd.Series[Any]"] = field(default_factory=dict)
    attributes: dict[str, Iterable[Any]] = field(default_factory=dict)
    # remarks are further keys of the header.
    remarks: dict[str, Any] = field(default_factory=dict)

    def encode(self) -> Content:
        ends = [np.ascontiguousarray(end, dtype="<i4") for end in (self.sources, self.targets)]
        columns = {name: _numbers(name, column) for name, column in self.columns.items()}
        attributes = {name: texts for name, items in self.attributes.items() if (texts := _texts(items)) is not None}
        numbered = self.nodes.names.dtype.kind == "i"
        header = {
            "nodes": len(self.nodes),
            "edges": len(ends[0]),
            "sides": self.nodes.sides is not None,
            "numbered": numbered,
            "direction": self.direction,
            "attributes": list(attributes),
            "columns": [{"name": name, "levels": levels} for name, (_, levels) in columns.items()],
            **self.remarks,
        }
        return [
            SIGNATURE + json.dumps(header).encode() + b"\n",
            np.ascontiguousarray(self.nodes.names, dtype="<i8") if numbered else _packed(self.nodes.texts),
            *map(_packed, attributes.values()),
            b"" if self.nodes.sides is None else self.nodes.sides.tobytes(),
            *ends,
            *(numbers for numbers, _ in columns.values()),
        ]


def _packed(texts: list[str]) -> bytes:
    return "\0".join([*texts, ""]).encode()


def _texts(items: Iterable[Any]) -> list[str] | None:
    """Returns None for an attribute that holds positions, vectors or the like."""
    column = pd.Series(list(items), dtype=object)
    if not column.map(pd.api.types.is_hashable).all():
        return None
    return ["" if missing else spell(item) for item, missing in zip(column, column.isna(), strict=True)]


def _numbers(name: str, column: "pd.Series[Any]") -> tuple[npt.NDArray[np.float64], list[str] | None]:
    """Returns a column's numbers and, unless it is numeric, the levels that they index. Times are in seconds."""
    column = column.infer_objects()
    held = pd.api.types.infer_dtype(column)
    if held in ("datetime64", "datetime", "date"):
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "iuf" or held in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return np.ascontiguousarray(column.to_numpy(dtype=np.float64, na_value=np.nan), dtype="<f8"), None
    if held not in ("string", "boolean", "categorical"):
        raise DataError(f"{name!r} must hold real numbers only or text only, but its values are {held}")
    codes, levels = pd.factorize(column)
    return np.where(codes < 0, np.nan, codes).astype("<f8"), [spell(level) for level in levels]
