"""The user's node objects, and the names that the command knows them by."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd

Index: TypeAlias = "pd.Index[Any]"
Positions: TypeAlias = npt.NDArray[np.intp]
Sides: TypeAlias = npt.NDArray[np.uint8]

# What would not survive UTF-8 or a CSV parser.
UNSAFE = re.compile("[\0\r\ud800-\udfff]")


def index_of(items: Iterable[Any]) -> Index:
    """Holds objects as they are, where pandas would make floats of mixed numbers and levels of tuples."""
    if isinstance(items, range):
        return pd.RangeIndex(items)
    if isinstance(items, pd.MultiIndex):
        return items.to_flat_index()
    if isinstance(items, pd.Index | pd.Series | np.ndarray | pd.api.extensions.ExtensionArray):
        typed = pd.Index(items, tupleize_cols=False)
        return index_of(typed.tolist()) if isinstance(typed, pd.CategoricalIndex) else typed
    objects = pd.Index(list(items), dtype=object, tupleize_cols=False)
    return objects.infer_objects() if objects.inferred_type in ("integer", "string") else objects


def joined(first: Index, second: Index) -> Index:
    return first.append(second) if first.dtype == second.dtype else index_of([*first, *second])


def factorize(items: "Index | pd.Series[Any]") -> tuple[Positions, Index]:
    """Returns each item's position among the distinct ones, which are in order of appearance."""
    if items.dtype != object and getattr(items.dtype, "storage", None) != "python":
        codes, distinct = pd.factorize(items, use_na_sentinel=False)
        return codes, index_of(distinct)
    # Among strings alone, pandas would compare only up to the first zero byte.
    codes, objects = pd.factorize(np.append(items.to_numpy(dtype=object), np.array([object()])), use_na_sentinel=False)
    return codes[:-1], index_of(objects[:-1].tolist())


def spell(item: Any) -> str:
    """Writes a whole float as an integer, since pandas turns integers into floats at the first gap."""
    text = str(int(item) if isinstance(item, float) and item.is_integer() else item)
    return ascii(text) if UNSAFE.search(text) else text


def _is_anonymous(item: Any) -> bool:
    kind: Any = type(item)
    return kind.__repr__ is object.__repr__ and kind.__str__ is object.__str__


def _distinct_names(ids: Index, taken: Iterable[str]) -> list[str]:
    """Names distinct objects by their text. Where texts clash, as for 1 and "1", a string keeps its own."""
    objects, used = ids.tolist(), set(taken)
    if not used and ids.inferred_type == "string" and not UNSAFE.search("".join(objects)):
        return objects
    # An address would differ from run to run, and the result with it.
    names = [f"{type(item).__name__} {i}" if _is_anonymous(item) else spell(item) for i, item in enumerate(objects)]
    clashes: dict[str, int] = {}
    for i in sorted(range(len(names)), key=lambda i: (not isinstance(objects[i], str), type(objects[i]).__name__)):
        text = names[i]
        while names[i] in used:
            clashes[text] = clashes.get(text, 0) + 1
            names[i] = f"{text} ({type(objects[i]).__name__}{'' if clashes[text] == 1 else clashes[text]})"
        used.add(names[i])
    return names


@dataclass
class Nodes:
    """Nodes in the user's order. An object has one name, and stands twice only if it is on both sides."""

    ids: Index
    # names are integers where the ids are, which spares a large graph much work on text.
    names: Index
    sides: Sides | None = None

    @classmethod
    def of(cls, ids: Index, sides: Sides | None = None, known: "Nodes | None" = None) -> Self:
        """Names objects, which may repeat, as the known nodes are named."""
        if ids.dtype.kind in "iu" and isinstance(ids.dtype, np.dtype) and (known is None or known.ids is known.names):
            return cls(ids, ids, sides)
        codes, distinct = factorize(ids)
        names = np.empty(len(distinct), dtype=object)
        new = np.ones(len(distinct), dtype=bool)
        if known is not None:
            found = positions(known.ids, distinct)
            new = found < 0
            names[~new] = known.names[found[~new]].astype(str)
        if new.any():
            names[new] = _distinct_names(distinct[new], [] if known is None else known.texts)
        return cls(ids, pd.Index(names[codes], dtype=object), sides)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def numbered(self) -> bool:
        return self.names.dtype.kind in "iu"

    @property
    def texts(self) -> list[str]:
        return list(map(str, self.names.tolist())) if self.numbered else self.names.tolist()

    def find(self, names: Index, sides: npt.NDArray[Any] | None = None) -> Positions:
        """Returns each name's position, or -1."""
        own = self.names if names.dtype.kind in "iu" else self._text_index
        if sides is None or self.sides is None:
            return positions(own, names)
        found = np.full(len(names), -1)
        for side in (0, 1):
            members = np.flatnonzero(self.sides == side)
            found[sides == side] = np.append(members, -1)[positions(own[members], names[sides == side])]
        return found

    @cached_property
    def _text_index(self) -> Index:
        return pd.Index(self.texts, dtype=object) if self.numbered else self.names

    def objects(self, names: Index) -> Index:
        """Returns the objects that have some names. A name that none has stands for itself."""
        found = self.find(names)
        if (found >= 0).all():
            return self.ids[found]
        return index_of(own if at >= 0 else name for name, own, at in zip(names, self.ids[found], found, strict=True))

    def take(self, which: npt.NDArray[Any]) -> "Nodes":
        ids = self.ids[which]
        return Nodes(ids, ids if self.ids is self.names else self.names[which], None if self.sides is None else self.sides[which])

    def plus(self, others: "Nodes") -> "Nodes":
        sides = None if self.sides is None or others.sides is None else np.concatenate([self.sides, others.sides])
        ids = joined(self.ids, others.ids)
        if self.numbered and others.numbered and ids.dtype.kind in "iu":
            return Nodes(ids, ids, sides)
        return Nodes(ids, pd.Index(self.texts + others.texts, dtype=object), sides)

    def led_by(self, listed: "Nodes") -> "Nodes":
        """Puts some nodes first, in their order, and adds those that are new."""
        new = self.find(pd.Index(listed.texts, dtype=object), listed.sides) < 0
        whole = self.plus(listed.take(new)) if new.any() else self
        place = listed.find(pd.Index(whole.texts, dtype=object), whole.sides)
        return whole.take(np.argsort(np.where(place < 0, len(listed), place), kind="stable"))

    def to_json(self) -> bytes:
        """Keeps numbers, strings and tuples of them. Any other object comes back as its name."""
        ids = [_plain(item, name) for item, name in zip(self.ids.tolist(), self.texts, strict=True)]
        return json.dumps(
            {"ids": ids, "names": self.texts, "sides": None if self.sides is None else self.sides.tolist()}
        ).encode()

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        saved = json.loads(text)
        sides = None if saved["sides"] is None else np.array(saved["sides"], dtype=np.uint8)
        return cls(index_of(map(_hashable, saved["ids"])), pd.Index(saved["names"], dtype=object), sides)


def positions(among: Index, wanted: Index) -> Positions:
    """Returns where each object first stands, or -1."""
    if among.dtype != wanted.dtype and not (among.dtype.kind == wanted.dtype.kind == "i"):
        among, wanted = among.astype(object), wanted.astype(object)  # or large integers would be compared as floats
    if among.is_unique:
        return among.get_indexer(wanted)
    first = np.flatnonzero(~among.duplicated())
    return np.append(first, -1)[among[first].get_indexer(wanted)]


def _plain(item: Any, name: str | None) -> Any:
    if isinstance(item, np.number | np.bool_):
        item = item.item()
    if isinstance(item, tuple):
        parts = [_plain(part, None) for part in item]
        return name if None in parts else parts
    return item if isinstance(item, str | int) or (isinstance(item, float) and np.isfinite(item)) else name


def _hashable(item: Any) -> Any:
    return tuple(map(_hashable, item)) if isinstance(item, list) else item
