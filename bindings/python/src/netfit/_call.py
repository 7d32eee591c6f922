"""Turns a function's arguments into a job. The command lists its own flags, so none is known here."""

import difflib
import json
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ._columns import Reading
from ._graphs import to_listing
from ._labels import to_node_table
from ._nodes import Nodes, positions
from ._process import Job, Outcome, UsageError, run
from ._progress import shown
from ._tables import from_json

# Flags that name a place to write to. Any other file is an input, which may be given as data.
OUTPUTS = ("output", "export", "labels")


@cache
def described() -> dict[str, list[dict[str, Any]]]:
    commands: dict[str, list[dict[str, Any]]] = json.loads(run(Job(["describe"])).printed)
    return commands


def is_path(item: object) -> bool:
    return isinstance(item, str | os.PathLike)


def absolute(path: Any) -> str:
    return str(Path(path).expanduser().absolute())


class Call:
    """One use of a command. Its arguments are added in the command's order, and then the job is made or run."""

    def __init__(self, command: str, keywords: Mapping[str, Any]) -> None:
        flags = {keyword: flag for flag in described()[command] for keyword in flag["keywords"] if keyword != "json"}
        self.command, self.progress = command, keywords.get("progress")
        self.options: dict[str, Any] = {}
        self.types = {flag["keywords"][0]: flag["type"] for flag in flags.values()}
        for keyword, value in keywords.items():
            if keyword == "progress":
                continue
            if keyword not in flags:
                hint = "".join(f"; did you mean {close!r}?" for close in difflib.get_close_matches(keyword, flags, n=1))
                raise TypeError(f"{command}() got an unexpected keyword argument {keyword!r}{hint}")
            if value is not None:
                self._set(flags[keyword]["keywords"][0], value)
        if "undirected" in self.types and not self.options.get("directed", True):
            self.options["undirected"] = True  # the flag alone would leave the direction to be guessed
        self.quiet = bool(self.options.pop("quiet", False))
        self.job = Job([])
        self.flags: list[str] = []
        # nodes are those of the arguments so far, or None if only the command knows them.
        self.nodes: Nodes | None = None
        self.fitted: Mapping[str, Any] = {}

    def _set(self, keyword: str, value: Any) -> None:
        if keyword in self.options:
            raise TypeError(f"{self.command}() got {keyword!r} under two names")
        if self.types[keyword] == "text" and isinstance(value, Iterable) and not isinstance(value, str | range):
            value = list(value)
        self.options[keyword] = value

    def add_fit(self, files: Mapping[str, bytes], nodes: Nodes | None, fitted: Mapping[str, Any]) -> None:
        self.job.add_directory("fit", files)
        self.job.arguments.append("fit")
        self.nodes, self.fitted = nodes, fitted

    def add_graph(self, name: str, data: Any) -> None:
        if is_path(data):
            self.job.arguments.append(absolute(data))
        else:
            settings = {keyword: value for keyword, value in self.options.items() if self.types[keyword] != "file"}
            listing = to_listing(data, Reading(name, settings, self.nodes, self.fitted))
            self.job.arguments.append(name)
            self.job.inputs[name] = listing.encode()
            self.nodes = listing.nodes if self.nodes is None else listing.nodes.plus(self.nodes)
        self.add_nodes()

    def add_nodes(self) -> None:
        """Adds the tables that may bring further nodes, where they are given as data."""
        if "nodes" in self.options and not is_path(self.options["nodes"]):
            table = to_node_table(self.options.pop("nodes"), "nodes", self.nodes)
            self.job.inputs["nodes"] = table.encode()
            self.flags.append("--nodes=nodes")
            self.nodes = table.nodes if self.nodes is None else self.nodes.led_by(table.nodes)
        if "features" in self.options and not is_path(self.options["features"]):
            table = to_node_table(self.options.pop("features"), "features", self.nodes)
            self.job.inputs["features"] = table.encode()
            self.flags.append("--features=features")
            if self.nodes is not None and self.nodes.sides is None:
                new = (positions(self.nodes.ids, table.nodes.ids) < 0) & ~table.nodes.ids.duplicated()
                self.nodes = self.nodes.plus(table.nodes.take(new)) if new.any() else self.nodes

    def add_table(self, name: str, table: Any) -> None:
        self.job.arguments.append(self._table(name, table))

    def _table(self, name: str, table: Any) -> str:
        if is_path(table):
            return absolute(table)
        self.job.inputs[name] = to_node_table(table, name, self.nodes).encode()
        return name

    def want(self, keyword: str) -> None:
        """Asks for an output back, which goes to the scratch directory unless the user gave it a place."""
        self.job.outputs[keyword] = absolute(self.options.pop(keyword)) if keyword in self.options else keyword

    def finish(self) -> Job:
        texts = {keyword: self._text(keyword, value) for keyword, value in self.options.items()} | self.job.outputs
        given = [f"--{keyword.replace('_', '-')}={text}" for keyword, text in texts.items()]
        return Job([self.command, *self.flags, *given, "--", *self.job.arguments], self.job.inputs, self.job.outputs)

    def _text(self, keyword: str, value: Any) -> str:
        kind = self.types[keyword]
        if kind == "file":
            return absolute(value) if keyword in OUTPUTS else self._table(keyword, value)
        if isinstance(value, bool | np.bool_):
            return ("false", "true")[int(value)] if kind == "bool" else ("no", "yes")[int(value)]
        if isinstance(value, range):
            if value.step != 1 or not value:
                raise UsageError(f"{keyword}={value} must hold some numbers, in steps of 1")
            return f"{value[0]}..{value[-1]}"
        if isinstance(value, timedelta):
            return f"{value.total_seconds():f}s"
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    def run(self) -> Outcome:
        job = self.finish()
        with shown(self.progress, self.quiet) as progress:
            return run(job, progress, once=True)

    def run_for_json(self) -> dict[str, Any]:
        self.flags.append("--json")
        answer: dict[str, Any] = from_json(json.loads(self.run().printed), self.nodes)
        return answer
