"""Measures the figures of docs/python.md. It needs psutil, scipy, networkx and Dask.

benchmark.py time|memory frame|matrix EDGES.csv   a call beside the command, on a graph from `netfit generate`
benchmark.py karate                               the least that a call costs
benchmark.py louvain [--directed] EDGES...        from networkx, beside its louvain_communities
benchmark.py workers COUNT EDGES                  eight chains on a Dask cluster of one-thread workers

With --one-chain, each fit has chains=1.
"""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable

import networkx as nx
import numpy as np
import pandas as pd
import psutil
from distributed import Client
from scipy.sparse import coo_array

import netfit
from netfit._process import EXECUTABLE

Work = Callable[[], object]
CHAINS = "1" if "--one-chain" in sys.argv else "auto"


def seconds(rounds: int, *works: Work) -> list[float]:
    """Times the works in turns, and returns each one's median."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def added_megabytes(work: Work) -> float:
    """Samples this process and its children together."""
    me = psutil.Process()
    before = peak = me.memory_info().rss
    worker = threading.Thread(target=work)
    worker.start()
    while worker.is_alive():
        try:
            children = [child for child in me.children() if child.name() == EXECUTABLE.name]
            peak = max(peak, sum(process.memory_info().rss for process in [me, *children]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.005)
    return float(peak - before) / 1e6


def beside_command(measure: str, kind: str, path: str) -> None:
    data = frame = pd.read_csv(path)
    if kind == "matrix":
        size = frame.to_numpy().max() + 1
        half = coo_array((np.ones(len(frame)), (frame["source"], frame["target"])), shape=(size, size))
        data = (half + half.T).tocsr()

    def command() -> None:
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run([EXECUTABLE, "fit", path, "--quiet", "--chains", CHAINS, "-o", f"{scratch}/result"], check=True)

    def call() -> object:
        return netfit.fit(data, quiet=True, chains=CHAINS).labels

    ours, theirs = seconds(2, call, command) if measure == "time" else map(added_megabytes, (call, command))
    print(f"{measure} from a {kind}: {ours:.2f}, command: {theirs:.2f}, ratio: {ours / theirs:.2f}")


def karate() -> None:
    graph = nx.karate_club_graph()
    [first], [later] = (seconds(rounds, lambda: netfit.fit(graph, chains=CHAINS).labels) for rounds in (1, 50))
    print(f"first call {first * 1000:.0f} ms, later ones {later * 1000:.0f} ms")


def beside_louvain(path: str) -> None:
    graph = nx.read_edgelist(path, nodetype=int, create_using=nx.DiGraph if "--directed" in sys.argv else nx.Graph)
    [ours] = seconds(3, lambda: netfit.fit(graph, quiet=True, chains=CHAINS).labels)
    [theirs] = seconds(1, lambda: nx.community.louvain_communities(graph, seed=1))
    print(f"{path}: netfit {ours:.2f} s, louvain_communities {theirs:.2f} s")


def on_workers(count: int, edges: pd.DataFrame) -> None:
    with Client(n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        netfit.fit([nx.path_graph(3 + i) for i in range(4 * count)], executor=client)  # so that imports are not timed
        [taken] = seconds(1, lambda: netfit.fit(edges, executor=client, threads=1, quiet=True, chains=8))
    print(f"{count} workers: {taken:.1f} s")


if __name__ == "__main__":
    match [argument for argument in sys.argv[1:] if not argument.startswith("--")]:
        case ["time" | "memory" as measure, "frame" | "matrix" as kind, path]:
            beside_command(measure, kind, path)
        case ["karate"]:
            karate()
        case ["louvain", *paths]:
            for path in paths:
                beside_louvain(path)
        case ["workers", count, path]:
            on_workers(int(count), pd.read_csv(path, sep=" ", names=["source", "target"]))
        case _:
            sys.exit(__doc__)
