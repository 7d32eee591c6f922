"""Print the seconds that a peer's reader takes: peers.py igraph|networkit numbers|names FILE."""

import sys
import time
from collections.abc import Callable


def reader(tool: str, ids: str) -> Callable[[str], object]:
    if tool == "igraph":
        import igraph

        if ids == "numbers":
            return lambda path: igraph.Graph.Read_Edgelist(path, directed=False)
        return lambda path: igraph.Graph.Read_Ncol(path, weights=False, directed=False)
    import networkit

    return networkit.graphio.EdgeListReader(" ", 1, continuous=ids == "numbers").read


def main() -> None:
    tool, ids, path = sys.argv[1:]
    read = reader(tool, ids)
    start = time.perf_counter()
    graph = read(path)
    print(time.perf_counter() - start)
    del graph


if __name__ == "__main__":
    main()
