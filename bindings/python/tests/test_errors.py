"""Bad input and interruptions. conftest.py checks after each test that no file or process is left."""

import os
import signal
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import psutil
import pytest
from conftest import DATA, children

import netfit
from netfit import DataError, UsageError

EDGES = pd.DataFrame({"source": ["a", "b", "c"], "target": ["b", "c", "a"]})
ENDLESS = {"effort": 100, "chains": 64}


@pytest.mark.parametrize(
    ("data", "keywords", "error", "message"),
    [
        ({"a": "b"}, {}, TypeError, "not dict"),
        (EDGES, {"nestd": True}, TypeError, "did you mean 'nested'"),
        (EDGES, {"k": 2, "blocks": 2}, TypeError, "two names"),
        (EDGES, {"k": 0}, UsageError, "^k= must"),
        (EDGES, {"seed": -1}, UsageError, "^seed= cannot be"),
        (EDGES, {"time_limit": "soon"}, UsageError, "^time_limit= must"),
        (EDGES, {"directed": True, "undirected": True}, UsageError, "directed=True and undirected=True"),
        (EDGES, {"weight": "size"}, UsageError, "weight='size' is not among the columns"),
        (EDGES, {"init": [0, 1]}, DataError, "2 labels for 3 nodes"),
        (EDGES, {"init": {"x": 1}}, DataError, "none of its nodes"),
        (EDGES.head(0), {}, DataError, "at least one row"),
        (EDGES.assign(target=["b", None, "a"]), {}, DataError, "'target' names no node in row 1"),
        (EDGES.assign(target=[[1], [2], [3]]), {}, DataError, "cannot be a node"),
        (EDGES.assign(weight=[1, np.inf, 2]), {}, DataError, 'infinite on the edge "b", "c"'),
        (EDGES.assign(weight=[1, "x", 2]), {}, DataError, "numbers only or text only"),
        (EDGES.assign(count=1, value=2), {}, DataError, 'weight="none"'),
        ([("a", "b", 0.5), ("a", "b", 0.7)], {}, DataError, 'repeats="keep"'),
        ([("a", "b"), ("c",)], {}, DataError, "each edge must be"),
        (nx.empty_graph(3), {}, DataError, "no edges"),
        (nx.Graph(), {}, DataError, "no edges"),
        (nx.path_graph(3), {"weight": "size"}, UsageError, "weight='size'"),
        (np.zeros((3, 3)), {}, DataError, "no edges"),
        (np.ones((3, 3), dtype=complex), {}, DataError, "real numbers"),
        (np.ones((2, 2, 2)), {}, DataError, "two dimensions"),
        (np.array([[0, 1], [1, 2], [2, 0]]), {}, UsageError, 'format="edgelist"'),
        ("no such file.csv", {}, DataError, "no such file.csv"),
    ],
)
def test_bad_input(data, keywords, error, message):
    with pytest.raises(error, match=message) as raised:
        netfit.fit(data, **keywords)
    assert "--" not in str(raised.value)


def test_an_unknown_node_is_named():
    with pytest.raises(DataError, match='"z"'):
        netfit.fit(EDGES).predict([("a", "z")])


def test_ctrl_c_stops_the_fit(football, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        netfit.fit(football, **ENDLESS, output=tmp_path / "result", progress=lambda *_: os.kill(os.getpid(), signal.SIGINT))
    assert list(tmp_path.iterdir()) == []


def test_a_killed_command_is_an_exception(football):
    with pytest.raises(netfit.Error, match="signal 9"):
        netfit.fit(football, **ENDLESS, progress=lambda *_: [child.kill() for child in children()])


def test_the_command_ends_with_a_killed_python(tmp_path):
    script = f"import netfit; netfit.fit({str(DATA / 'football.csv')!r}, **{ENDLESS}, progress=lambda *_: print(flush=True))"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as python:
        python.stdout.readline()
        [child] = children()
        python.kill()
    _, alive = psutil.wait_procs([child], timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
