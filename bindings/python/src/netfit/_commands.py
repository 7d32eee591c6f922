"""A function for each command that starts from a graph or from nothing."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Unpack, overload

import pandas as pd

from ._call import OUTPUTS, Call, described
from ._executors import run_all, run_chains
from ._fit import Fit, Simulation, load, run_for_simulation
from ._graphs import is_edge_list
from ._process import DataError, Outcome, UsageError
from ._progress import shown
from ._tables import read_table
from ._types import Graph, Path, Table
from .keywords import CompareKeywords, FitKeywords, GenerateKeywords, PoolKeywords, ScoreKeywords, StatsKeywords, SweepKeywords

# What a pooled fit cannot have.
UNPOOLED = ("chain", "fixed", "holdout", "init", "mixed", "time_limit")


@overload
def fit(data: list[tuple[Any, ...]], *, executor: Executor | None = None, **keywords: Unpack[FitKeywords]) -> Fit: ...
@overload
def fit(data: list[Graph], *, executor: Executor | None = None, **keywords: Unpack[FitKeywords]) -> list[Fit]: ...
@overload
def fit(data: Graph, *, executor: Executor | None = None, **keywords: Unpack[FitKeywords]) -> Fit: ...
def fit(data: Graph, *, executor: Executor | None = None, **keywords: Unpack[FitKeywords]) -> Fit | list[Fit]:
    """Finds the blocks of a graph, or of each graph in a list.

    A graph is a pandas or polars frame of edges, a list of edges, a networkx, igraph or graph-tool graph, a scipy
    or numpy matrix, or a path. There is a keyword for each flag of `netfit fit`, which `options("fit")` lists, and
    None leaves one at its default. With an executor, each graph of a list is fitted by one of its workers,
    and the `chains=N` of a single graph are shared out among them.
    """
    many = isinstance(data, list) and not is_edge_list(data)
    places = [keyword for keyword in OUTPUTS if keywords.get(keyword) is not None]
    if places and (many or executor is not None):
        raise UsageError(f"{places[0]}= cannot go with executor= or a list of graphs; use each fit's save()")
    calls = [_fit_call(graph, keywords) for graph in (data if many else [data])]
    if executor is not None and not many and (pooled := _fit_in_chains(calls[0], executor)) is not None:
        return pooled
    with shown(calls[0].progress, calls[0].quiet) as progress:
        outcomes = run_all([call.finish() for call in calls], executor, progress)
    fits = [_to_fit(call, outcome) for call, outcome in zip(calls, outcomes, strict=True)]
    return fits if many else fits[0]


def _fit_call(data: Graph, keywords: Mapping[str, Any]) -> Call:
    call = Call("fit", keywords)
    call.add_graph("data", data)
    call.want("output")
    return call


def _fit_in_chains(call: Call, executor: Executor) -> Fit | None:
    """Runs the chains on the workers and pools them here. It returns None for a fit that must run in one piece."""
    chains = str(call.options.get("chains"))
    if not chains.isdecimal() or int(chains) < 2 or any(call.options.get(keyword, False) is not False for keyword in UNPOOLED):
        return None
    with shown(call.progress, call.quiet) as progress:
        parts = [_to_fit(call, outcome) for outcome in run_chains(call.finish(), int(chains), executor, progress)]
    try:
        return pool(parts, threads=call.options.get("threads"), quiet=call.quiet)
    except DataError:  # as when only some chains read counts as repeated edges
        return None


def _to_fit(call: Call, outcome: Outcome) -> Fit:
    result = Fit(outcome.directory("output"), call.nodes, outcome.messages)
    if (place := call.job.outputs["output"]) != "output":
        result.save(place, force=True)  # adds the nodes' order to what the command wrote there
    return result


def pool(fits: Iterable[Fit | Path], **keywords: Unpack[PoolKeywords]) -> Fit:
    """Joins fits of the same data that ran apart, given as fits or as result directories. The first sets the nodes' order."""
    call = Call("pool", keywords)
    parts = [part if isinstance(part, Fit) else load(part) for part in fits]
    for number, part in enumerate(parts):
        call.job.add_directory(f"fits[{number}]", part._files)
        call.job.arguments.append(f"fits[{number}]")
    call.nodes = parts[0]._nodes if parts else None
    call.want("output")
    return _to_fit(call, call.run())


def stats(data: Graph, **keywords: Unpack[StatsKeywords]) -> dict[str, Any]:
    """Describes a graph as netfit reads it."""
    call = Call("stats", keywords)
    call.add_graph("data", data)
    return call.run_for_json()


def score(data: Graph, partition: Table, **keywords: Unpack[ScoreKeywords]) -> dict[str, Any]:
    """Gives the description length of a graph under a partition, and with `truth=` its NMI and ARI, or overlapping NMI."""
    call = Call("score", keywords)
    call.add_graph("data", data)
    call.add_table("partition", partition)
    return call.run_for_json()


def compare(data: Graph, **keywords: Unpack[CompareKeywords]) -> dict[str, Any]:
    """Fits each structure that applies, flat and nested, and ranks them by description length under "models"."""
    call = Call("compare", keywords)
    call.add_graph("data", data)
    return call.run_for_json()


def generate(**keywords: Unpack[GenerateKeywords]) -> Simulation:
    """Draws a graph with planted blocks, whose nodes count from 0."""
    return run_for_simulation(Call("generate", keywords), numbered=True)


def sweep(**keywords: Unpack[SweepKeywords]) -> dict[str, pd.DataFrame]:
    """Measures how the estimator's cost and error scale, and returns the tables by name. `output=` keeps the plots too."""
    call = Call("sweep", keywords)
    call.want("output")
    return {name.removesuffix(".csv"): read_table(text) for name, text in call.run().directory("output").items()}


def options(command: str = "fit") -> pd.DataFrame:
    """Lists a command's keywords, with their defaults and meanings."""
    if command not in described():
        raise UsageError(f"there is no command {command!r}; they are {', '.join(described())}")
    flags = [flag for flag in described()[command] if flag["keywords"] != ["json"]]
    keywords = pd.Index([flag["keywords"][0] for flag in flags], name="keyword")
    return pd.DataFrame(flags, index=keywords).drop(columns="keywords")
