"""netfit in the place of scanpy.tl.leiden."""

from typing import Any, Unpack

import pandas as pd

from ._commands import fit
from ._fit import Fit
from ._process import DataError
from .keywords import FitKeywords


def cluster(
    adata: Any,
    *,
    key_added: str = "netfit",
    neighbors_key: str = "neighbors",
    obsp: str | None = None,
    **keywords: Unpack[FitKeywords],
) -> Fit:
    """Fits an AnnData's neighbour graph, and writes each observation's block and its probability to `obs`.

    The columns are `key_added`, whose categories are "0", "1", …, and `key_added + "_probability"`; a nested fit adds
    its levels. The graph is the one that `scanpy.pp.neighbors` stored under `neighbors_key`, or else `adata.obsp[obsp]`.

    The other keywords are those of `fit`, with two other defaults. The weights are ignored. And without `k` or
    `nested` the structure is "assortative", since the general model cuts each cluster into its neighbourhoods.
    """
    key = obsp or adata.uns.get(neighbors_key, {}).get(
        "connectivities_key", "connectivities" if neighbors_key == "neighbors" else None
    )
    if key not in adata.obsp:
        raise DataError(f"adata has no graph {key or neighbors_key!r}; run scanpy.pp.neighbors first, or name one with obsp=")
    if all(keywords.get(keyword) is None for keyword in ("structure", "k", "blocks")) and not keywords.get("nested"):
        keywords["structure"] = "assortative"
    keywords["values"] = keywords.get("values") or "none"
    result: Fit = fit(adata.obsp[key], **keywords)
    groups = {key_added: "block"} | {f"{key_added}_{level}": level for level in result.nodes.filter(regex="^level_")}
    for name, column in groups.items():
        adata.obs[name] = pd.Categorical(result.nodes[column].to_numpy()).rename_categories(str)
    adata.obs[f"{key_added}_probability"] = result.probabilities
    adata.uns.pop(f"{key_added}_colors", None)  # they were for other blocks
    return result
