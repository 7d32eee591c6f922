"""Which columns of the user's edges go to the command. It makes the choice itself, from their first rows."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from ._nodes import Nodes, spell
from ._process import Job, UsageError, run

SAMPLE_ROWS = 100
LONGEST_CELL = 200
COLUMN_KEYWORDS = ("source", "target", "weight", "covariates", "layer", "time")
USUAL = ["source", "target", "weight"]


@dataclass(frozen=True)
class Reading:
    """What bears on the conversion of an argument."""

    # name is the argument's, for messages.
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    known: Nodes | None = None
    # fitted are the options of the fit in use, whose columns count wherever the data has them.
    fitted: Mapping[str, Any] = field(default_factory=dict)

    def get(self, keyword: str) -> Any:
        return self.options.get(keyword, self.fitted.get(keyword))

    def without_ends(self) -> "Reading":
        return replace(self, options={**self.options, "source": None, "target": None})

    def named(self, labels: Iterable[Any]) -> list[Any]:
        """Returns the labels that any option mentions, so that a new option needs no code here."""
        words = set()
        for keyword, value in {**self.fitted, **self.options}.items():
            if isinstance(value, str):
                words |= {value, *value.split(",")}
            elif isinstance(value, list | tuple | set) and keyword not in ("k", "blocks"):
                words |= set(map(str, value))
            elif keyword == "weight":
                words.add(str(value))
        folded = {word.casefold() for word in words}
        return [label for label in labels if str(label).casefold() in folded]


@dataclass
class Roles:
    source: Any
    target: Any
    # columns gives the label of each other column that is needed, under the name that the command will see.
    columns: dict[str, Any]
    notes: list[str]


def find_roles(labels: Sequence[Any], rows: Iterable[Iterable[Any]], reading: Reading) -> Roles:
    texts = [spell(label) for label in labels]
    if texts in (USUAL[:2], USUAL) and not any(reading.get(keyword) is not None for keyword in COLUMN_KEYWORDS):
        return Roles(labels[0], labels[1], dict(zip(texts[2:], labels[2:], strict=True)), [])  # which spares a process
    if len(set(texts)) < len(texts):
        raise UsageError(f"{reading.name}: two columns have the same name")
    has_header = not all(isinstance(label, int) for label in labels)
    flags = ["--format=edgelist", "--delimiter=comma", "--comments=no", f"--header={'yes' if has_header else 'no'}"]
    if reading.get("bipartite"):
        flags.append("--bipartite")
    for keyword in COLUMN_KEYWORDS:
        value = reading.get(keyword)
        wanted = [] if value is None else value.split(",") if keyword == "covariates" and isinstance(value, str) else value
        for text in map(spell, wanted if isinstance(wanted, list | tuple) else [wanted]):
            if keyword == "covariates" and text.startswith(("same:", "difference:")) and text not in texts:
                continue  # the command makes it from the nodes' attributes
            if text in texts or (keyword in ("weight", "layer") and text == "none"):
                flags.append(f"--{keyword}={text if has_header or text == 'none' else texts.index(text) + 1}")
            elif keyword in reading.options:
                raise UsageError(f"{reading.name}: {keyword}={text!r} is not among the columns {texts[:30]}")
    top = io.StringIO()
    writer = csv.writer(top, quoting=csv.QUOTE_ALL)
    writer.writerows([texts] if has_header else [])
    writer.writerows([spell(cell)[:LONGEST_CELL].replace("\\", "/") for cell in row] for row in rows)
    roles = _ask(reading.name, top.getvalue().encode(), *flags)
    ends = labels[roles["source"]], labels[roles["target"]]
    columns = {spell(label): label for label in reading.named(labels) if label not in ends}
    columns |= {texts[at]: labels[at] for at in (roles["value"], roles["direction"], roles["layer"]) if at >= 0}
    if roles["value"] >= 0 and reading.get("weight") is None and not reading.named([texts[roles["value"]]]):
        name = texts[roles["value"]]
        columns[name if roles["value_named"] else "weight"] = columns.pop(name)
    return Roles(*ends, columns, roles["notes"])


@lru_cache(maxsize=16)
def _ask(name: str, top: bytes, *flags: str) -> Any:
    return json.loads(run(Job(["roles", *flags, name], {name: [top]})).printed)
