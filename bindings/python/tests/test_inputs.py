"""Each kind of input gives the command's result, under the user's own nodes and in their order."""

import datetime

import graph_tool
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from conftest import DATA, command, read

import netfit


@pytest.fixture(scope="module")
def planted():
    """Edges among nodes 0 to 119 in no order, with counts."""
    edges = netfit.generate(nodes=120, blocks=3, degree=14, noise=0.15, values="poisson").edges
    return edges.set_axis(["source", "target", "weight"], axis=1).sample(frac=1, random_state=0).reset_index(drop=True)


def first_seen(edges):
    return list(dict.fromkeys(node for row in zip(edges["source"], edges["target"], strict=True) for node in row))


def to_polars(frame):
    return pl.DataFrame(frame.to_dict("list"))


FRAMES = {
    "pandas": lambda frame: frame,
    "categories": lambda frame: frame.astype({"source": "category", "target": "category"}),
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "unnamed": lambda frame: frame.set_axis(range(frame.shape[1]), axis=1),
    "reordered": lambda frame: frame.iloc[:, ::-1].rename(columns={"source": "From", "target": "To"}),
    "extra columns": lambda frame: frame.assign(remark=[[1]] * len(frame), day=pd.Timestamp(0)),
    "polars": to_polars,
    "tuples": lambda frame: list(frame.itertuples(index=False)),
}


@pytest.mark.parametrize("convert", FRAMES.values(), ids=FRAMES)
def test_frames(convert, planted, football, same_as_command):
    for edges in (planted, football):
        fit = netfit.fit(convert(edges))
        assert list(fit.nodes.index) == first_seen(edges)
        same_as_command(fit, edges)


def test_a_frame_longer_than_a_chunk(monkeypatch, planted):
    monkeypatch.setattr(netfit._frames, "CHUNK", 7)
    assert list(netfit.fit(planted).nodes.index) == first_seen(planted)


def test_directed_false_means_undirected():
    edges = [(1, 2), (2, 1), (2, 3)]
    assert [netfit.stats(edges, directed=given)["directed"] for given in (None, False)] == [True, False]


def test_the_names_of_the_ends_count():
    assert netfit.stats(pd.DataFrame({"citing": ["a"], "cited": ["b"]}))["directed"]
    with pytest.raises(netfit.DataError, match="bipartite=True"):
        netfit.fit(pd.DataFrame({"userId": [1, 2], "movieId": [2, 3]}))


def test_a_path(football, same_as_command, monkeypatch):
    monkeypatch.chdir(DATA)
    same_as_command(netfit.fit("football.csv"), football)


def to_networkx(edges, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(range(122))
    graph.add_weighted_edges_from(edges.itertuples(index=False))
    return graph


def to_igraph(edges, directed):
    return igraph.Graph(
        122, edges[["source", "target"]].to_numpy().tolist(), directed, edge_attrs={"weight": list(edges["weight"])}
    )


def to_graph_tool(edges, directed):
    graph = graph_tool.Graph(122, directed=directed)
    graph.add_edge_list(edges.to_numpy(), eprops=[("weight", "int")])
    return graph


def to_sparse(edges, directed):
    matrix = scipy.sparse.coo_array((edges["weight"], (edges["source"], edges["target"])), shape=(122, 122))
    return matrix if directed else matrix + matrix.T


GRAPHS = {
    "networkx": to_networkx,
    "igraph": to_igraph,
    "graph-tool": to_graph_tool,
    "scipy": to_sparse,
    "csc": lambda *graph: scipy.sparse.csc_matrix(to_sparse(*graph)),
    "numpy": lambda *graph: to_sparse(*graph).toarray(),
    "adjacency frame": lambda *graph: pd.DataFrame(to_sparse(*graph).toarray()).iloc[:, ::-1],
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("convert", GRAPHS.values(), ids=GRAPHS)
def test_graphs_and_matrices_keep_isolated_nodes(convert, directed, planted, same_as_command, tmp_path):
    edges = planted.assign(source=planted["source"] + 1, target=planted["target"] + 1)  # 0 and 121 have no edge
    (tmp_path / "all.csv").write_text("node\n0\n121\n")
    fit = netfit.fit(convert(edges, directed))
    assert list(fit.nodes.index) == list(range(122))
    same_as_command(fit, edges, "--nodes", tmp_path / "all.csv", "--directed" if directed else "--undirected")


def test_named_igraph_and_filtered_graph_tool(football, planted, same_as_command):
    named = igraph.Graph.TupleList(football.itertuples(index=False))
    fit = netfit.fit(named)
    assert list(fit.nodes.index) == named.vs["name"]
    same_as_command(fit, football)
    view = graph_tool.GraphView(to_graph_tool(planted, False), vfilt=lambda vertex: 10 <= int(vertex) < 120)
    same_as_command(netfit.fit(view), planted.query("source >= 10 and target >= 10"))


def test_stored_zeros_and_repeats_mean_what_scipy_says(planted, same_as_command):
    rows, columns = (np.concatenate([planted[end], planted[end], [0]]) for end in ("source", "target"))
    matrix = scipy.sparse.coo_array(([0.5] * (len(rows) - 1) + [0], (rows, columns)), shape=(120, 120))
    same_as_command(netfit.fit(matrix), planted[["source", "target"]], "--directed")


def test_zeros_are_values_without_structure(tmp_path, same_as_command):
    values = np.random.default_rng(0).poisson(np.kron([[3, 0.3], [0.3, 2]], np.ones((15, 15))))
    np.fill_diagonal(values, 0)
    pairs = pd.DataFrame([(i, j, x) for (i, j), x in np.ndenumerate(values) if i != j], columns=["source", "target", "weight"])
    same_as_command(netfit.fit(values, structure="none"), pairs, "--structure", "none")


def test_a_correlation_matrix_is_read_as_its_file_is(same_as_command):
    random = np.random.default_rng(0)
    series = np.repeat(random.normal(size=(3, 40)), 10, axis=0) + random.normal(size=(30, 40))
    names = [f"gene{i}" for i in range(30)]
    matrix = pd.DataFrame(np.corrcoef(series).round(1), names, names)
    matrix.iloc[0, 1] = matrix.iloc[1, 0] = np.nan
    fit = netfit.fit(matrix)
    assert fit.model["edges"] == 30 * 29 // 2 - 1
    same_as_command(fit, matrix.reset_index(names=""))


def test_two_sides_may_share_ids(same_as_command):
    incidence = np.random.default_rng(0).random((40, 30)) < np.kron([[0.7, 0.05], [0.05, 0.7]], np.ones((20, 15)))
    edges = pd.DataFrame(np.argwhere(incidence), columns=["user", "item"])
    fit = netfit.fit(incidence)
    assert list(zip(fit.nodes.index, fit.nodes["side"], strict=True)) == [(i, 0) for i in range(40)] + [(j, 1) for j in range(30)]
    for each in (
        fit,
        netfit.fit(edges, bipartite=True),
        netfit.fit(pd.crosstab(edges["user"], edges["item"]), format="matrix", bipartite=True),
    ):
        same_as_command(each, edges, "--bipartite")
    assert list(fit.predict([(3, 3), (39, 29)])["source"]) == [3, 39]
    again = netfit.score(incidence, fit.nodes["partition"].to_numpy())
    assert again["description_length"] == pytest.approx(fit.description_length)


def test_networkx_sides_and_parallel_edges(planted, same_as_command):
    women = nx.davis_southern_women_graph()
    fit = netfit.fit(women, bipartite=True)
    assert fit.nodes["side"].to_dict() == nx.get_node_attributes(women, "bipartite")
    repeated = planted.loc[planted.index.repeat(planted["weight"]), ["source", "target"]]
    same_as_command(netfit.fit(nx.from_pandas_edgelist(repeated, create_using=nx.MultiGraph)), repeated)


def test_columns_by_keyword(planted, same_as_command):
    random = np.random.default_rng(0)
    edges = planted.set_axis(["a", "b", "calls"], axis=1).assign(x=random.random(len(planted)))
    edges["kind"] = random.choice(["u", "v", None], len(edges))
    flags = ["--source", "b", "--target", "a", "--directed", "--weight", "calls", "--covariates", "x,kind"]
    for frame in (edges, to_polars(edges.astype(object).where(edges.notna(), None))):
        fit = netfit.fit(frame, source="b", target="a", directed=True, weight="calls", covariates=["x", "kind"])
        same_as_command(fit, edges, *flags)
    assert fit.predict(edges.head(5)).equals(fit.predict(edges.head(5)[["x", "kind", "a", "b"]]))
    assert list(fit.predict(edges.head(5))["source"]) == list(edges["b"][:5])
    assert not fit.predict(edges.head(5)).equals(fit.predict(edges.head(5)[["a", "b"]]))


def test_layers_and_times(planted, same_as_command):
    random = np.random.default_rng(0)
    edges = planted.iloc[:, :2].assign(layer=random.choice(["u", "v"], len(planted)))
    edges["when"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(random.integers(48, size=len(edges)), unit="h")
    fit = netfit.fit(edges)
    same_as_command(fit, edges)
    assert set(fit.pairs["layer"]) == {"u", "v"}
    assert list(fit.predict(edges.head(9))["layer"]) == list(edges["layer"].head(9))
    fit = netfit.fit(edges, layer="none", time="when", window="1d")
    same_as_command(fit, edges, "--layer", "none", "--time", "when", "--window", "1d")
    assert set(fit.timeline["window"]) == {0, 1}
    assert np.allclose(fit.transitions.groupby("from")["estimate"].sum(), 1)
    assert list(fit.predict(edges.head(9))["window"]) == list(edges["when"].head(9).dt.day - 1)


class Opaque:
    pass


IDS = {
    "negative": lambda i: -i,
    "huge": lambda i: 2**62 + i,
    "unsigned": lambda i: 2**63 + i,
    "beyond 64 bits": lambda i: (-1) ** i * (10**30 + i),
    "tuples": lambda i: (i // 10, (f"x{i % 10}", -1)),
    "floats": lambda i: i / 4,
    "dates": lambda i: datetime.date(2020, 1, 1) + datetime.timedelta(i),
    "opaque": lambda i: Opaque(),
    "mixed": lambda i: [i // 4, str(i // 4), (i // 4,), i + 0.5][i % 4],
    "awkward": lambda i: dict(enumerate(AWKWARD)).get(i, f"{i:03}"),
}
AWKWARD = [
    "",
    " ",
    " a",
    "a ",
    "NA",
    "nan",
    "=1",
    "'=1",
    "''=1",
    "-5",
    "'-5",
    "-5\n",
    "a\nb",
    "a\rb",
    "\0",
    "'\\x00'",
    '"',
    "a,b",
    "#é",
]


@pytest.mark.parametrize("identify", IDS.values(), ids=IDS)
def test_any_node_object_comes_back(identify, planted):
    """The degrees tie each row to its node, and the description length does so for the blocks."""
    ids = [identify(i) for i in range(120)]
    rows = [(ids[source], ids[target]) for source, target, _ in planted.itertuples(index=False)]
    graph = nx.Graph(rows)
    for data in (graph, rows, pd.DataFrame(rows, dtype=object)):
        fit = netfit.fit(data)
        assert [(type(node), node) for node in fit.nodes.index.tolist()] == [(type(node), node) for node in graph]
        assert list(fit.nodes["degree"]) == [degree for _, degree in graph.degree]
    partition = dict(zip(graph, fit.nodes["partition"], strict=True))
    renumbered = netfit.score(planted[["source", "target"]], {i: partition[ids[i]] for i in range(120)})
    assert renumbered["description_length"] == pytest.approx(fit.description_length)
    assert netfit.score(graph, partition)["description_length"] == pytest.approx(fit.description_length)
    assert list(fit.predict(rows)[["source", "target"]].itertuples(index=False, name=None)) == rows
    for pairs in (fit.predict(top=50), fit.check(simulations=2)["surprising_edges"], fit.generate().edges):
        assert set(pairs["source"]) | set(pairs["target"]) <= set(graph)


def test_ends_of_different_types_keep_their_precision():
    edges = pd.DataFrame({"source": np.array([2**63 + 1, 2**63 + 2], dtype=np.uint64), "target": [-1, 2**53 + 1]})
    assert netfit.fit(edges).nodes.index.tolist() == [2**63 + 1, -1, 2**63 + 2, 2**53 + 1]
    assert netfit.fit(pd.DataFrame({"source": [1, 2], "target": [2.0, 3.0]})).nodes.index.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "table", [list, pd.Series, lambda ids: pd.DataFrame({"id": ids, "age": 1}), lambda ids: pd.DataFrame(index=ids)]
)
def test_a_table_of_nodes_sets_the_order(table, planted, same_as_command, tmp_path):
    ids = list(range(124, -1, -1))
    fit = netfit.fit(planted, nodes=table(ids))
    assert list(fit.nodes.index) == ids
    fit.nodes.filter(["age"]).to_csv(tmp_path / "all.csv")
    same_as_command(fit, planted, "--nodes", tmp_path / "all.csv")
    same_as_command(netfit.fit(planted, nodes=tmp_path / "all.csv"), planted, "--nodes", tmp_path / "all.csv")


def test_partitions_in_any_form(football, same_as_command):
    groups = read(DATA / "football-groups.csv")
    series = groups.set_index("node").iloc[:, 0]
    sets = [set(nodes.index) for _, nodes in series.groupby(series)]
    [printed] = [
        line for line in command("score", DATA / "football.csv", DATA / "football-groups.csv").splitlines() if "length" in line
    ]
    for partition in (groups, groups.set_axis(["team", "group"], axis=1), to_polars(groups), series, dict(series), sets):
        assert netfit.score(football, partition)["description_length"] == pytest.approx(float(printed.split()[1]))
    fit = netfit.fit(football, init=series[first_seen(football)].to_numpy())
    same_as_command(fit, football, "--init", DATA / "football-groups.csv")
    pinned = netfit.fit(football, fixed={"Iowa": 1, "Utah": 1, "Alabama": 0, "Texas": None})
    assert list(pinned.nodes.loc[["Iowa", "Utah", "Alabama"], "block"]) == [1, 1, 0]


def test_attributes_and_features_inform_the_blocks():
    graph = nx.relabel_nodes(nx.barbell_graph(12, 0), lambda number: ("person", number))
    nx.set_node_attributes(graph, {node: "ab"[node[1] // 12] for node in list(graph)[1:]}, "block")
    nx.set_edge_attributes(graph, {edge: number % 7 + 1.5 for number, edge in enumerate(graph.edges)}, "weight")
    nx.set_node_attributes(graph, {node: node[1] for node in graph}, "age")
    words = pd.DataFrame([(node, f"{word}{node[1] // 12}") for node in graph for word in "xy"], columns=["who", "word"])
    fit = netfit.fit(graph, attributes=["block"], features=words, covariates=["difference:age"])
    assert [attribute["strength"] > 0 for attribute in fit.model["attributes"]] == [True, True]
    assert set(fit.attributes["value"]) == {"a", "b", "x0", "y0", "x1", "y1"}
    assert list(fit.coefficients["name"]) == ["difference:age"]
    assert fit.nodes["input_block"].iloc[-1] == "b"
    assert fit.predict(attribute="block")["value"].to_dict() == {("person", 0): "a"}
    placed = fit.assign(features=pd.DataFrame({"node": [(7, 7), (7, 7), 5], "feature": ["x1", "y1", "x0"]}))
    assert placed["block"].to_dict() == {(7, 7): fit.labels[-1], 5: fit.labels[0]}
    assert fit.assign(nodes=pd.DataFrame({"block": ["b"]}, index=[9]))["block"].to_dict() == {9: fit.labels[-1]}
