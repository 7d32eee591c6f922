"""Time `netfit generate` beside graph-tool's generate_sbm on the same model.

netfit's time is that of the whole process, with the edges and labels written to
disk. graph-tool's is that of the call alone, which leaves the graph in memory.

    python benchmarks/generating/compare.py ./netfit
"""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable

import graph_tool.generation
import numpy as np

DEGREE, NOISE, TAIL = 20, 0.3, 1.8


def clocks() -> np.ndarray:
    """Return the wall time, and the CPU time of this process and its children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])


def median_times(run: Callable[[], object], repeats: int) -> np.ndarray:
    times = []
    for _ in range(repeats):
        start = clocks()
        kept = run()  # freeing the graph, or deleting the files, is not timed
        times.append(clocks() - start)
        del kept
    return np.median(times, axis=0)


def graph_tool_call(nodes: int, blocks: int) -> Callable[[], object]:
    rng = np.random.default_rng(1)
    labels = rng.permutation(np.arange(nodes) % blocks)
    propensities = np.minimum(1 + rng.pareto(TAIL, nodes), 60)
    ends = nodes * DEGREE * ((1 - NOISE) * np.eye(blocks) / blocks + NOISE / blocks**2)
    return lambda: graph_tool.generation.generate_sbm(labels, ends, propensities)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("netfit", help="path of the netfit command")
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--blocks", type=int, default=125)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    def netfit_call() -> tempfile.TemporaryDirectory[str]:
        scratch = tempfile.TemporaryDirectory()
        flags = f"--nodes {args.nodes} --blocks {args.blocks} --degree {DEGREE} --noise {NOISE} --tail {TAIL}"
        subprocess.run([args.netfit, "generate", "--quiet", "-o", f"{scratch.name}/g.csv", *flags.split()], check=True)
        return scratch

    ours = median_times(netfit_call, args.repeats)
    theirs = median_times(graph_tool_call(args.nodes, args.blocks), args.repeats)
    print(f"{args.nodes * DEGREE // 2} edges\twall\tCPU")
    for name, (wall, cpu) in {"netfit, s": ours, "graph-tool, s": theirs, "ratio": theirs / ours}.items():
        print(f"{name}\t{wall:.2f}\t{cpu:.2f}")


if __name__ == "__main__":
    main()
