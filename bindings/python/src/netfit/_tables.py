"""The command's tables as data frames, with whatever columns they have."""

import csv
import io
import re
from typing import Any

import pandas as pd

from ._nodes import Index, Nodes

NODE_COLUMNS = ("node", "source", "target")
# Columns whose type must not change where all their numbers happen to be whole.
REAL_COLUMNS = re.compile(".*probability|share|estimate|se|lower|upper")
# The apostrophe that keeps a spreadsheet from running a cell; docs/results.md gives the rule.
GUARD = r"^'(?='*(?:[=@\t\r]|[+-](?!(?:[0-9]+\.?[0-9]*|\.[0-9]+)\Z)))"


def header_of(text: bytes) -> list[str]:
    return next(csv.reader(io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")))


def read_table(text: bytes, numbered: bool = False, columns: tuple[str, ...] | None = None) -> pd.DataFrame:
    """Leaves nodes as their names, which are integers if they are numbered."""
    header = header_of(text)
    frame = pd.read_csv(
        io.BytesIO(text),
        dtype=None if numbered else dict.fromkeys(NODE_COLUMNS, object),
        usecols=None if columns is None else [label for label in header if label in columns],
        keep_default_na=False,
        na_values={label: [""] for label in header if label not in NODE_COLUMNS},
        low_memory=numbered,
    )
    for label, column in frame.items():
        if column.dtype.kind == "O" and b"'" in text:
            frame[label] = column.astype(object).str.replace(GUARD, "", regex=True)
        elif label == "second_block":  # which may have gaps
            frame[label] = column.astype("Int64")
        elif column.dtype.kind == "i" and REAL_COLUMNS.fullmatch(str(label)):
            frame[label] = column.astype(float)
    return frame


def names_in(column: "pd.Series[Any]") -> Index:
    return pd.Index(column, dtype=None if column.dtype.kind in "iu" else object)


def with_objects(frame: pd.DataFrame, nodes: Nodes | None) -> pd.DataFrame:
    """Puts the user's objects in the place of names, and indexes a table of nodes by them."""
    for label in NODE_COLUMNS:
        if label in frame and nodes is not None:
            frame[label] = nodes.objects(names_in(frame[label]))
    return frame.set_index("node") if "node" in frame else frame


def from_json(value: Any, nodes: Nodes | None) -> Any:
    """Turns each list of records into a frame."""
    if isinstance(value, dict):
        return {key: from_json(item, nodes) for key, item in value.items()}
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return with_objects(pd.DataFrame(value), nodes)
    return value
