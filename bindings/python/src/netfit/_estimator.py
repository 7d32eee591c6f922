"""netfit as a scikit-learn estimator."""

from inspect import Parameter, Signature
from typing import Any, Self, Unpack

from sklearn.base import BaseEstimator, ClusterMixin

from ._commands import fit
from ._fit import Fit
from ._types import Graph
from .keywords import FitKeywords


class BlockModel(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters the nodes of a precomputed graph, such as that of `kneighbors_graph`.

    Its parameters are the keywords of `netfit.fit`, and `random_state` is another name for an integer `seed`.
    Fitting sets `labels_` and `probabilities_`, with an entry for each row of X, and `n_blocks_` and `result_`.
    """

    def __init__(self, *, random_state: int | None = None, **keywords: Unpack[FitKeywords]) -> None:
        for name in keywords.keys() - FitKeywords.__annotations__.keys():
            raise TypeError(f"BlockModel() got an unexpected keyword argument {name!r}")
        self.random_state = random_state
        for name in FitKeywords.__annotations__:
            setattr(self, name, keywords.get(name))

    # scikit-learn finds the parameters here.
    __init__.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter("self", Parameter.POSITIONAL_ONLY)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in ["random_state", *FitKeywords.__annotations__]]
    )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Graph, y: object = None) -> Self:
        """X is a square matrix of adjacency, or any other graph that `netfit.fit` takes."""
        keywords = self.get_params()
        if (random_state := keywords.pop("random_state")) is not None:
            if keywords["seed"] is not None:
                raise ValueError("give random_state or seed, not both")
            keywords["seed"] = random_state
        if hasattr(X, "ndim") and not hasattr(X, "columns"):
            if X.ndim != 2 or X.shape[0] != X.shape[1]:
                raise ValueError(
                    f"X must be a square matrix of adjacency, such as that of kneighbors_graph, not of shape {X.shape}"
                )
            self.n_features_in_ = X.shape[1]
        self.result_: Fit = fit(X, **keywords)
        self.labels_, self.probabilities_ = self.result_.labels, self.result_.probabilities
        self.n_blocks_ = int(self.result_.model["blocks"])
        return self
