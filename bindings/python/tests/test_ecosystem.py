"""scikit-learn, AnnData and executors."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import anndata
import numpy as np
import psutil
import pytest
from conftest import assert_same, children
from distributed import Client
from sklearn.base import clone, is_clusterer
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import netfit

POINTS, TRUTH = make_blobs(150, n_features=20, centers=3, random_state=0)
NEIGHBOURS = kneighbors_graph(POINTS, 15)


def test_block_model():
    model = clone(netfit.BlockModel(k=2, random_state=1)).set_params(k=3)
    assert is_clusterer(model) and repr(model) == "BlockModel(k=3, random_state=1)"
    labels = model.fit_predict(NEIGHBOURS)
    assert list(labels) == list(netfit.fit(NEIGHBOURS, k=3, seed=1).labels)
    assert adjusted_rand_score(TRUTH, labels) == 1
    assert list(pickle.loads(pickle.dumps(model)).labels_) == list(labels)
    pipeline = make_pipeline(KNeighborsTransformer(n_neighbors=15, mode="connectivity"), netfit.BlockModel(k=3))
    assert adjusted_rand_score(TRUTH, pipeline.fit_predict(POINTS)) == 1
    with pytest.raises(ValueError, match="square"):
        model.fit(POINTS)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_get_params_invariance",
        "check_set_params",
        "check_no_attributes_set_in_init",
        "check_estimators_fit_returns_self",
        "check_estimators_overwrite_params",
        "check_dont_overwrite_parameters",
        "check_fit_check_is_fitted",
        "check_n_features_in",
        "check_nonsquare_error",
        "check_readonly_memmap_input",
    ],
)
def test_scikit_learns_own_checks(check):
    getattr(estimator_checks, check)("BlockModel", netfit.BlockModel(effort=0.1))


def test_anndata(tmp_path):
    adata = anndata.AnnData(POINTS, obsp={"connectivities": NEIGHBOURS})
    adata.obs_names = [f"cell{-i}" for i in range(len(POINTS))]
    fit = netfit.cluster(adata)
    assert list(adata.obs["netfit"]) == [str(label) for label in fit.labels]
    assert adjusted_rand_score(TRUTH, adata.obs["netfit"]) == 1
    assert np.array_equal(adata.obs["netfit_probability"], fit.probabilities)
    netfit.cluster(adata, nested=True, key_added="tree")
    adata.write_h5ad(tmp_path / "cells.h5ad")
    assert anndata.read_h5ad(tmp_path / "cells.h5ad").obs["tree_level_1"].dtype == "category"
    with pytest.raises(netfit.DataError, match="neighbors"):
        netfit.cluster(adata, neighbors_key="other")


@pytest.fixture(scope="module")
def graphs():
    return [netfit.generate(nodes=2000, degree=10, seed=seed).edges for seed in range(6)]


def assert_same_fits(fits, graphs, **keywords):
    for fit, local in zip(fits, netfit.fit(graphs, **keywords), strict=True):
        assert fit.tables == local.tables
        for table in local.tables:
            assert_same(getattr(fit, table), getattr(local, table))


def test_threads(graphs):
    with ThreadPoolExecutor(2) as executor:
        assert_same(netfit.fit(graphs[1], executor=executor).nodes, netfit.fit(graphs[:2])[1].nodes)
        with pytest.raises(netfit.DataError, match="item 1 of the list"):
            netfit.fit([graphs[0], "missing.csv"], executor=executor)
        with pytest.raises(netfit.UsageError, match="save"):
            netfit.fit(graphs, executor=executor, output="result")


@pytest.mark.parametrize(("keywords", "tasks"), [({}, 2), ({"nested": True}, 2), ({"holdout": 0.1}, 1)])
def test_a_graph_goes_to_each_worker_once(football, keywords, tasks):
    with ThreadPoolExecutor(2) as executor, patch.object(executor, "submit", wraps=executor.submit) as submit:
        fit = netfit.fit(football, chains=5, executor=executor, **keywords)
    assert submit.call_count == tasks
    assert_same_fits([fit], [football], chains=5, **keywords)


def test_a_dask_cluster_that_loses_a_worker_midway(graphs, tmp_path):
    killed = []

    def kill_a_busy_worker(workers, fitting):
        while not killed and not fitting.done():
            for child in children():
                try:
                    worker = child.parent()
                except psutil.NoSuchProcess:
                    continue
                if worker is not None and worker.pid in workers:
                    worker.kill()
                    killed.append(worker)
                    break

    options = {"host": "127.0.0.1", "dashboard_address": None, "env": {"TMPDIR": str(tmp_path)}}
    with Client(n_workers=2, threads_per_worker=1, processes=True, **options) as client, ThreadPoolExecutor(1) as caller:
        assert_same_fits(netfit.fit(graphs, executor=client, threads=1), graphs)
        workers = client.run(os.getpid).values()
        fitting = caller.submit(netfit.fit, graphs[0], chains=8, executor=client, threads=1)
        kill_a_busy_worker(workers, fitting)
        fit = fitting.result()
    assert killed
    assert_same_fits([fit], graphs[:1], chains=8)
