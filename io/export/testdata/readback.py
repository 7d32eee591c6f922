"""Print, as JSON, what networkx or igraph reads from an exported file."""

import json
import math
import sys

import igraph
import networkx

Nodes = list[tuple[str, int]]
Edges = list[tuple[str, str, str]]


def spell(weight: float | None) -> str:
    return "" if weight is None or math.isnan(weight) else f"{weight:.17e}"


def with_networkx(path: str) -> tuple[bool, Nodes, Edges]:
    read = networkx.read_gexf if path.endswith(".gexf") else networkx.read_graphml
    graph = read(path)
    label = dict(graph.nodes(data="label"))
    nodes = [(label[node], block) for node, block in graph.nodes(data="block")]
    edges = [(label[a], label[b], spell(weight)) for a, b, weight in graph.edges(data="weight")]
    return graph.is_directed(), nodes, edges


def with_igraph(path: str) -> tuple[bool, Nodes, Edges]:
    graph = igraph.Graph.Read_GraphML(path)
    name = graph.vs["name"]
    nodes = [(node["name"], int(node["block"])) for node in graph.vs]
    edges = [(name[e.source], name[e.target], spell(e.attributes().get("weight"))) for e in graph.es]
    return graph.is_directed(), nodes, edges


if __name__ == "__main__":
    reader, path = sys.argv[1:]
    directed, nodes, edges = {"networkx": with_networkx, "igraph": with_igraph}[reader](path)
    json.dump({"Directed": directed, "Nodes": [[n, str(b)] for n, b in nodes], "Edges": edges}, sys.stdout)
