"""Edges from whatever holds the user's graph."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ._columns import Reading, find_roles
from ._frames import from_frame, is_instance
from ._listing import Listing
from ._nodes import Index, Nodes, index_of, joined, spell
from ._process import DataError, UsageError


def is_edge_list(data: object) -> bool:
    return isinstance(data, list | tuple) and all(isinstance(row, list | tuple) for row in data)


def to_listing(data: Any, reading: Reading) -> Listing:
    as_edges = reading.get("format") == "edgelist"
    if isinstance(data, pd.DataFrame) and not as_edges and (reading.get("format") == "matrix" or _is_adjacency(data)):
        rows, columns = index_of(data.index), index_of(data.columns)
        if _is_adjacency(data):
            data, columns = data.iloc[:, columns.get_indexer(rows)], rows
        return _from_matrix(data.to_numpy(), reading, (rows, columns))
    if isinstance(data, pd.DataFrame) or is_instance(data, "polars", "DataFrame"):
        return from_frame(data, reading)
    if is_edge_list(data) or (isinstance(data, np.ndarray) and as_edges):
        return _from_rows(data, reading)
    if isinstance(data, np.ndarray) or ("scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)):
        return _from_matrix(data, reading)
    for module, convert in (("networkx", _from_networkx), ("igraph", _from_igraph), ("graph_tool", _from_graph_tool)):
        if is_instance(data, module, "Graph"):
            return convert(data, reading)
    raise TypeError(
        f"{reading.name} must be a pandas or polars frame, a list of edges, a networkx, igraph or graph-tool graph, "
        f"a scipy or numpy matrix, or a path, not {type(data).__name__}"
    )


def _from_rows(rows: Any, reading: Reading) -> Listing:
    widths = {len(row) for row in rows}
    if len(widths) != 1 or not widths <= {2, 3}:
        raise DataError(f"{reading.name}: each edge must be (source, target), or else each (source, target, weight)")
    columns = rows.T if isinstance(rows, np.ndarray) else zip(*rows, strict=True)
    named = {label: index_of(column) for label, column in zip(("source", "target", "weight"), columns, strict=False)}
    return from_frame(pd.DataFrame(named), reading)


def _is_adjacency(frame: pd.DataFrame) -> bool:
    # Two or three unnamed columns are edges, however few the rows.
    unnamed = frame.shape[1] <= 3 and frame.columns.inferred_type == "integer"
    return not unnamed and len(frame) == frame.shape[1] and frame.columns.is_unique and set(frame.index) == set(frame.columns)


def _from_matrix(matrix: Any, reading: Reading, labels: tuple[Index, Index] | None = None) -> Listing:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise DataError(f"{reading.name}: a matrix needs two dimensions and real numbers, not {matrix.ndim} and {matrix.dtype}")
    rows, columns = labels or (pd.RangeIndex(matrix.shape[0]), pd.RangeIndex(matrix.shape[1]))
    if not rows.is_unique or not columns.is_unique:
        raise DataError(f"{reading.name}: two rows or two columns of the matrix have the same label")
    two_sided = reading.get("bipartite") or not rows.equals(columns)
    if labels and two_sided and not reading.get("bipartite") and rows.isin(columns).any():
        raise UsageError(
            f"{reading.name}: only some rows and columns have the same labels; if they are two kinds, pass bipartite=True"
        )
    keep_zeros, zeros = reading.get("structure") == "none", False
    if isinstance(matrix, np.ndarray):
        if len(columns) in (2, 3) and two_sided and not reading.get("bipartite") and reading.get("format") != "matrix":
            raise UsageError(f'{reading.name} may be edges or a matrix; choose with format="edgelist" or format="matrix"')
        known = ~np.ma.getmaskarray(matrix) & ~np.isnan(np.asarray(matrix))
        matrix = np.asarray(matrix)
        listed = known & (matrix != 0)
        # Zeros may be values among correlations and the like. The command decides.
        zeros = bool((known != listed).any() and (keep_zeros or ((matrix < 0).any() and listed.mean() > 0.1)))
        listed = known if zeros else listed
        (sources, targets), values = np.nonzero(listed), matrix[listed]
    else:
        sources, targets, values = _entries(matrix, keep_zeros)
    if two_sided:
        sides = np.repeat(np.array([0, 1], dtype=np.uint8), [len(rows), len(columns)])
        nodes, targets = Nodes.of(joined(rows, columns), sides, reading.known), targets + len(rows)
    else:
        nodes = Nodes.of(rows, None, reading.known)
    weights = {} if (values == 1).all() else {"weight": pd.Series(values, dtype=np.float64, copy=False)}
    return Listing(nodes, sources, targets, "matrix", weights, remarks={"zeros": zeros})


def _entries(matrix: Any, keep_zeros: bool) -> tuple[Any, Any, Any]:
    compressed = matrix if matrix.format == "csc" else matrix.tocsr()
    if not compressed.has_canonical_format or not (keep_zeros or compressed.data.all()):
        compressed = compressed.copy()
        compressed.sum_duplicates()
        if not keep_zeros:
            compressed.eliminate_zeros()
    entries = compressed.tocoo(copy=False)
    return entries.row, entries.col, entries.data


def _edge_columns(labels: Iterable[Any], column: Callable[[Any], Iterable[Any]], reading: Reading) -> "dict[str, pd.Series[Any]]":
    """Takes the edge attributes that the command would, were they columns beside the ends."""
    ends = ["source", "target"]
    others = sorted((label for label in labels if label not in ends), key=spell)
    chosen = find_roles(ends + others, [], reading.without_ends()).columns
    return {name: pd.Series(list(column(label)), dtype=object) for name, label in chosen.items()}


def _direction(directed: bool) -> str:
    return "directed" if directed else "undirected"


def _from_networkx(graph: Any, reading: Reading) -> Listing:
    number = {node: i for i, node in enumerate(graph)}
    sources, targets, data = [], [], []
    for source, target, attributes in graph.edges(data=True):
        sources.append(number[source])
        targets.append(number[target])
        data.append(attributes)
    columns = _edge_columns(set().union(*data), lambda label: (edge.get(label) for edge in data), reading)
    about = [attributes for _, attributes in graph.nodes(data=True)]
    listing = Listing(Nodes.of(index_of(number), None, reading.known), sources, targets, _direction(graph.is_directed()), columns)
    listing.attributes = {spell(label): [node.get(label) for node in about] for label in sorted(set().union(*about), key=spell)}
    return listing


def _from_igraph(graph: Any, reading: Reading) -> Listing:
    attributes = {label: graph.vs[label] for label in graph.vs.attributes()}
    names = attributes.get("name", [None])
    named = None not in names and len(set(names)) == len(names)
    nodes = Nodes.of(index_of(attributes.pop("name") if named else range(graph.vcount())), None, reading.known)
    sources, targets = np.array(graph.get_edgelist(), dtype=np.int32).reshape(-1, 2).T
    columns = _edge_columns(graph.es.attributes(), lambda label: graph.es[label], reading)
    return Listing(nodes, sources, targets, _direction(graph.is_directed()), columns, attributes)


def _from_graph_tool(graph: Any, reading: Reading) -> Listing:
    vertices = index_of(graph.get_vertices().astype(np.int64))  # a filtered view has gaps
    sources, targets = (vertices.get_indexer(pd.Index(end.astype(np.int64))) for end in graph.get_edges().T)

    def column(label: str) -> Iterable[Any]:
        values = graph.ep[label]
        return graph.get_edges([values])[:, 2] if values.a is not None else (values[edge] for edge in graph.edges())

    listing = Listing(Nodes.of(vertices, None, reading.known), sources, targets, _direction(graph.is_directed()))
    listing.columns = _edge_columns(graph.ep.keys(), column, reading)
    listing.attributes = {label: list(values) for label, values in graph.vp.items() if "vector" not in values.value_type()}
    return listing
