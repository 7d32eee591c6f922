"""Write a degree-corrected planted graph as OUT.edges and its true blocks as OUT.labels.

The baselines were measured on exactly these draws, so the order of the random calls must not change.

Shapes:
  community  most edges stay inside a block
  roles      each block links to three other blocks and not to itself
  bipartite  two sides; each block links to three blocks of the other side
  values     the wiring is random; only the Gaussian edge values carry the blocks
"""

import argparse

import numpy as np
import pandas as pd


def partners(shape: str, k: int, rng: np.random.Generator) -> np.ndarray:
    """Return, for each block, the blocks that its structured edges go to."""
    blocks = np.arange(k)
    if shape == "roles":
        return np.array([rng.choice(np.delete(blocks, r), 3, replace=False) for r in blocks])
    if shape == "bipartite":
        return np.array([rng.choice(blocks[blocks % 2 != r % 2], 3, replace=False) for r in blocks])
    return blocks[:, None]


def main() -> None:
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    p.add_argument("out")
    p.add_argument("--shape", choices=["community", "roles", "bipartite", "values"], default="community")
    p.add_argument("--nodes", type=int, default=10_000)
    p.add_argument("--blocks", type=int, help="default: nodes^0.35")
    p.add_argument("--degree", type=float, default=20)
    p.add_argument("--noise", type=float, default=0.35, help="share of edges placed without regard to blocks")
    p.add_argument("--seed", type=int, default=1)
    a = p.parse_args()

    rng = np.random.default_rng(a.seed)
    n, k = a.nodes, a.blocks or int(a.nodes**0.35)
    z = np.sort(rng.choice(k, n, p=rng.dirichlet(np.full(k, 4.0))))
    weight = np.minimum(1 + rng.pareto(1.8, n), 60)
    cum = np.cumsum(weight)
    mass = np.bincount(z, weight, k)
    start = np.cumsum(mass) - mass

    def node_at(x: np.ndarray) -> np.ndarray:
        return np.minimum(np.searchsorted(cum, x), n - 1)

    m = int(n * a.degree / 2)
    u = node_at(rng.random(m) * cum[-1])
    links = partners(a.shape, k, rng)
    target = links[z[u], rng.integers(links.shape[1], size=m)]
    noisy = rng.random(m) < (1 if a.shape == "values" else a.noise)
    for side in (0, 1):
        rows = noisy & (z[u] % 2 == side)
        allowed = mass * (np.arange(k) % 2 != side) if a.shape == "bipartite" else mass
        target[rows] = rng.choice(k, rows.sum(), p=allowed / allowed.sum())
    v = node_at(start[target] + rng.random(m) * mass[target])

    pairs = np.unique((np.minimum(u, v) * n + np.maximum(u, v))[u != v])
    rng.shuffle(pairs)
    u, v = pairs // n, pairs % n
    name = rng.permutation(n)  # ids and line order must say nothing about the blocks
    flip = rng.random(len(u)) < 0.5
    edges = {"u": name[np.where(flip, v, u)], "v": name[np.where(flip, u, v)]}
    if a.shape == "values":
        mean = np.triu(rng.normal(size=(k, k)))
        mean += np.triu(mean, 1).T
        edges["y"] = np.round(rng.normal(mean[z[u], z[v]]), 4)
    pd.DataFrame(edges).to_csv(a.out + ".edges", sep=" ", header=False, index=False)
    seen = np.flatnonzero(np.bincount(np.concatenate([u, v]), minlength=n))
    labels = pd.DataFrame({"node": name[seen], "block": z[seen]}).sort_values("node")
    labels.to_csv(a.out + ".labels", sep=" ", header=False, index=False)


if __name__ == "__main__":
    main()
