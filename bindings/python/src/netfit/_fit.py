"""The result of a fit."""

import html
import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._call import Call, absolute
from ._nodes import Index, Nodes, Sides, positions
from ._process import Job, Outcome, run
from ._tables import header_of, names_in, read_table, with_objects
from ._types import Graph, Path
from .keywords import AssignKeywords, CheckKeywords, GenerateKeywords, PredictKeywords

ORDER_FILE = "order.json"


class Simulation(NamedTuple):
    """A drawn graph."""

    edges: pd.DataFrame
    nodes: pd.DataFrame
    """Each node's true block."""


class Fit:
    """A fitted block model. It holds the whole result in memory, and can be pickled.

    Each table of the result is an attribute: `blocks` for blocks.csv, `pairs` for pairs.csv, and so on.
    """

    model: dict[str, Any]
    """The content of model.json."""
    summary: str
    """What the command would have said."""

    def __init__(self, files: Mapping[str, bytes], nodes: Nodes | None, messages: list[str]) -> None:
        self._files = dict(files)
        self.model = json.loads(files["model.json"])
        self.summary = "\n".join(messages or self.model.get("notes", []))
        self._nodes = nodes
        if nodes is not None and len(nodes) < self.model["nodes"]:  # a file of nodes added some
            names, sides = _keys(read_table(files["nodes.csv"]))
            self._nodes = nodes.plus(Nodes(names, names, sides).take(nodes.find(names, sides) < 0))

    def _read(self, name: str, columns: tuple[str, ...] | None = None) -> pd.DataFrame:
        """Reads a table. One that is about nodes comes in their order."""
        table = read_table(self._files[f"{name}.csv"], self._nodes is not None and self._nodes.numbered, columns)
        if self._nodes is None or "node" not in table:
            return with_objects(table, self._nodes)
        found = self._nodes.find(*_keys(table))
        rows = np.argsort(found, kind="stable")
        return table.drop(columns="node").take(rows).set_index(self._nodes.ids[found[rows]].rename("node"))

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """Each node's block and its probability, indexed by the input's nodes in their order."""
        return self._read("nodes")

    @cached_property
    def labels(self) -> npt.NDArray[np.int64]:
        """Each node's most probable block, in the order of the input's nodes."""
        return self._read("nodes", ("node", "side", "block"))["block"].to_numpy(dtype=np.int64, copy=True)

    @cached_property
    def probabilities(self) -> npt.NDArray[np.float64]:
        """The probability of each label."""
        return self._read("nodes", ("node", "side", "probability"))["probability"].to_numpy(dtype=np.float64, copy=True)

    @property
    def description_length(self) -> float:
        """In nats. Between fits of the same data, shorter is better."""
        return float(self.model["description_length"])

    @property
    def tables(self) -> list[str]:
        """The names of the result's tables."""
        return sorted(name.removesuffix(".csv") for name in self._files if name.endswith(".csv"))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self.tables:
            raise AttributeError(f"the fit has no attribute or table {name!r}")
        table = self._read(name)
        setattr(self, name, table)
        return table

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables})

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={self.model[name]}" for name in ("blocks", "nodes", "edges"))
        return f"<netfit.Fit {counts}, description_length={self.description_length:.2f}>"

    def __str__(self) -> str:
        return self.summary or repr(self)

    @property
    def report(self) -> str | None:
        """The report's page, or None if it was taken out of a saved result."""
        return self._files["report.html"].decode() if "report.html" in self._files else None

    def _repr_html_(self) -> str | None:
        if self.report is None:
            return None
        style = "width:100%;height:80vh;min-height:600px;border:0"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'

    def save(self, directory: Path, *, force: bool = False) -> None:
        """Writes a result directory, whole or not at all, that the command and `load` can open."""
        job = Job(["copy", f"--force={force}", f"--output={absolute(directory)}", "fit"])
        job.add_directory("fit", self._files | ({} if self._nodes is None else {ORDER_FILE: self._nodes.to_json()}))
        run(job)

    def _call(self, command: str, keywords: Mapping[str, Any]) -> Call:
        call = Call(command, keywords)
        fitted = self.model.get("input", {}).get("options", {}) | {"structure": self.model["options"]["structure"]}
        call.add_fit(
            self._files, self._nodes, fitted | {"format": None, "bipartite": "side" in header_of(self._files["nodes.csv"])}
        )
        return call

    def predict(self, pairs: Graph | None = None, **keywords: Unpack[PredictKeywords]) -> pd.DataFrame:
        """Gives the edge probability of each pair, in order, or with `top=N` the N likeliest missing edges."""
        call = self._call("predict", keywords)
        call.fitted = {**call.fitted, "weight": "none", "format": "edgelist"}
        if pairs is not None:
            call.add_graph("pairs", pairs)
        return _run_for_table(call)

    def assign(self, edges: Graph | None = None, **keywords: Unpack[AssignKeywords]) -> pd.DataFrame:
        """Places the nodes that the fit lacks, given all their edges, or their attributes and features, or both."""
        call = self._call("assign", keywords)
        if edges is None:
            call.add_nodes()
        else:
            call.add_graph("edges", edges)
        table = _run_for_table(call)
        if call.nodes is None:
            return table
        return table.iloc[np.argsort(positions(call.nodes.ids, table.index), kind="stable")]

    def check(self, data: Graph | None = None, **keywords: Unpack[CheckKeywords]) -> dict[str, Any]:
        """Sets the fitted graph, or another on the same nodes, beside graphs simulated from the fit."""
        call = self._call("check", keywords)
        if data is not None:
            call.add_graph("data", data)
        return call.run_for_json()

    def generate(self, **keywords: Unpack[GenerateKeywords]) -> Simulation:
        """Draws a twin: a graph on the same nodes from the fitted model."""
        return run_for_simulation(self._call("generate", keywords), numbered=False)


def _keys(table: pd.DataFrame) -> tuple[Index, Sides | None]:
    return names_in(table["node"]), table["side"].to_numpy(dtype=np.uint8) if "side" in table else None


def _table(outcome: Outcome, output: str, nodes: Nodes | None, numbered: bool = False) -> pd.DataFrame:
    table = with_objects(read_table(outcome.files[output], numbered), nodes)
    table.attrs["summary"] = "\n".join(outcome.messages)
    return table


def _run_for_table(call: Call) -> pd.DataFrame:
    call.want("output")
    return _table(call.run(), "output", call.nodes)


def run_for_simulation(call: Call, numbered: bool) -> Simulation:
    call.want("output")
    call.want("labels")
    outcome = call.run()
    edges, nodes = (_table(outcome, output, call.nodes, numbered) for output in ("output", "labels"))
    return Simulation(edges, nodes)


def load(directory: Path) -> Fit:
    """Opens a result that `Fit.save`, the R package or the command wrote, once its checksums hold."""
    files = run(Job(["copy", "--output=fit", absolute(directory)], outputs={"fit": "fit"})).directory("fit")
    return Fit(files, Nodes.from_json(files[ORDER_FILE]) if ORDER_FILE in files else None, [])
