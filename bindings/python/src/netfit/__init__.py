"""Find the groups and roles in a network by fitting a stochastic block model.

>>> fit = netfit.fit(graph)
>>> fit.labels, fit.nodes, fit.blocks, fit.pairs
"""

from typing import TYPE_CHECKING, Any

from ._anndata import cluster
from ._commands import compare, fit, generate, options, pool, score, stats, sweep
from ._fit import Fit, Simulation, load
from ._process import DataError, Error, UsageError

if TYPE_CHECKING:
    from ._estimator import BlockModel as BlockModel

__all__ = [
    "DataError",
    "Error",
    "Fit",
    "Simulation",
    "UsageError",
    "cluster",
    "compare",
    "fit",
    "generate",
    "load",
    "options",
    "pool",
    "score",
    "stats",
    "sweep",
]


def __getattr__(name: str) -> Any:
    """Puts off the slow imports, one of which is optional."""
    if name == "BlockModel":
        from ._estimator import BlockModel

        return BlockModel
    if name == "__version__":
        from importlib.metadata import version

        return version("netfit")
    raise AttributeError(f"module 'netfit' has no attribute {name!r}")
