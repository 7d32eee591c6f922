"""Run a peer on an edge list, or score a partition, with graph-tool as the referee.

  peer.py run graph-tool football.edges [--model nested] [--save blocks.csv]
  peer.py score blocks.csv football.edges [--model nested]

Prints one JSON line. `dl` is graph-tool's description length in nats (lower is better) under --model,
by default the flat degree-corrected one. `seconds` covers the fit alone, not start-up or reading.
`nmi` appears where NAME.labels lies beside NAME.edges.

A partition file has a header, then `node,block` in its first two columns; a hierarchy adds `level_1`,
`level_2` and so on. Where it also has a `partition` column, as netfit's nodes.csv does, `dl` and `blocks`
are of that column and `nmi` of `block`.
"""

import argparse
import json
import resource
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

with warnings.catch_warnings(record=True):  # drawing support is absent, and not needed
    import graph_tool.all as gt

Levels = list[Sequence[int] | np.ndarray]

TOOLS = ["graph-tool", "leiden", "networkit"]
STATES = {"flat": gt.BlockState, "plain": gt.BlockState, "assortative": gt.PPBlockState}


def read(path: Path | str, sep: str = r"\s+", header: int | None = None) -> pd.DataFrame:
    return pd.read_csv(path, sep=sep, header=header, dtype=str, keep_default_na=False)


def labels_of(property_map: gt.VertexPropertyMap) -> np.ndarray:
    return property_map.a.copy()  # `.a` is a view that dies with its map


def prepare(
    tool: str, model: str, g: gt.Graph, ends: np.ndarray, state_args: dict[str, object], seed: int
) -> Callable[[], Levels]:
    """Return a call that gives each node's block at each level. Building the peer's own graph is not timed."""
    gt.seed_rng(seed)
    np.random.seed(seed)
    if tool == "graph-tool" and model == "nested":

        def fit() -> Levels:
            state = gt.minimize_nested_blockmodel_dl(g, state_args=state_args)
            return [labels_of(state.project_partition(level, 0)) for level in range(len(state.levels))]

        return fit
    if tool == "graph-tool":  # its `parallel` sweep option aborts in 2.98
        return lambda: [labels_of(gt.minimize_blockmodel_dl(g, state=STATES[model], state_args=state_args).b)]
    if tool == "leiden":
        import igraph

        h = igraph.Graph(n=g.num_vertices(), edges=ends)
        return lambda: [h.community_leiden("modularity").membership]
    import networkit as nk

    h = nk.Graph(g.num_vertices())
    h.addEdges(tuple(np.ascontiguousarray(ends.T, dtype=np.uint64)))
    return lambda: [nk.community.PLM(h, refine=True).run().getPartition().getVector()]


def description_length(model: str, g: gt.Graph, levels: list[np.ndarray], state_args: dict[str, object]) -> float:
    if model != "nested":
        return STATES[model](g, b=g.new_vp("int", vals=levels[0]), **state_args).entropy()
    parents = [levels[0]]
    for lower, upper in zip(levels, levels[1:] + [np.zeros_like(levels[0])]):
        if lower.max() > 0:
            parents.append(upper[np.unique(lower, return_index=True)[1]])
    return gt.NestedBlockState(g, bs=parents, state_args=state_args).entropy()


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("verb", choices=["run", "score"])
    p.add_argument("what", help="a partition file, or one of: " + ", ".join(TOOLS))
    p.add_argument("edges", type=Path)
    p.add_argument("--model", choices=[*STATES, "nested"], default="flat")
    p.add_argument("--directed", action="store_true")
    p.add_argument("--gaussian", action="store_true", help="model the third column as Gaussian edge values")
    p.add_argument("--seed", type=int, default=1)
    p.add_argument("--save", type=Path, help="write the peer's partition here")
    a = p.parse_args()
    if a.verb == "run" and a.what not in TOOLS:
        p.error(f"unknown peer {a.what}")

    table = read(a.edges)
    codes, names = pd.factorize(table[[0, 1]].to_numpy().ravel())
    ends = codes.reshape(-1, 2)
    g = gt.Graph(len(names), directed=a.directed)
    g.add_edge_list(ends)
    state_args: dict[str, object] = {"deg_corr": False} if a.model == "plain" else {}
    if a.gaussian:
        y = g.new_ep("double")
        y.a = table[2].astype(float)
        state_args |= {"recs": [y], "rec_types": ["real-normal"]}
    del table

    out = {"graph": a.edges.name.split(".")[0], "nodes": len(names), "edges": len(ends), "model": a.model}
    if a.verb == "run":
        fit = prepare(a.what, a.model, g, ends, state_args, a.seed)
        begin = time.perf_counter()
        levels = fit()
        out |= {"tool": a.what, "seed": a.seed, "seconds": round(time.perf_counter() - begin, 3)}
        out["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        likeliest = np.asarray(levels[0])
    else:
        found = read(a.what, ",", 0)
        found = found.set_index(found.columns[0]).loc[names]
        likeliest = found.iloc[:, 0].to_numpy()
        levels = [found.get("partition", likeliest), *(found[c] for c in found if c.startswith("level_"))]
    numbered = [pd.factorize(np.asarray(level))[0] for level in levels]
    out["blocks"] = int(numbered[0].max()) + 1
    out["dl"] = round(description_length(a.model, g, numbered, state_args), 6)
    if a.save:
        columns = {f"level_{i}" if i else "block": level for i, level in enumerate(numbered)}
        pd.DataFrame({"node": names} | columns).to_csv(a.save, index=False)

    labels = a.edges.with_name(out["graph"] + ".labels")
    if labels.exists():
        truth = read(labels).set_index(0)[1].reindex(names)
        known = truth.notna().to_numpy()
        out["nmi"] = round(normalized_mutual_info_score(truth[known], likeliest[known]), 4)
    print(json.dumps(out))


if __name__ == "__main__":
    main()
