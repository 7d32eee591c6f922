"""Print, as JSON, what networkx or igraph reads from an exported file."""

import json
import sys

import igraph
import networkx

Nodes = list[tuple[str, int]]
Edges = list[tuple[str, str]]


def with_networkx(path: str) -> tuple[bool, Nodes, Edges]:
    read = networkx.read_gexf if path.endswith(".gexf") else networkx.read_graphml
    graph = read(path)
    label = dict(graph.nodes(data="label"))
    nodes = [(label[node], block) for node, block in graph.nodes(data="block")]
    return graph.is_directed(), nodes, [(label[a], label[b]) for a, b in graph.edges()]


def with_igraph(path: str) -> tuple[bool, Nodes, Edges]:
    graph = igraph.Graph.Read_GraphML(path)
    name = graph.vs["name"]
    nodes = [(node["name"], int(node["block"])) for node in graph.vs]
    return graph.is_directed(), nodes, [(name[a], name[b]) for a, b in graph.get_edgelist()]


if __name__ == "__main__":
    reader, path = sys.argv[1:]
    directed, nodes, edges = {"networkx": with_networkx, "igraph": with_igraph}[reader](path)
    json.dump({"Directed": directed, "Nodes": [[n, str(b)] for n, b in nodes], "Edges": edges}, sys.stdout)
