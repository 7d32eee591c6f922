import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import psutil
import pytest

from netfit._process import EXECUTABLE

DATA = Path(__file__).resolve().parents[3] / "testdata"


def command(*arguments):
    """Runs the command as a shell would, and returns what it printed."""
    return subprocess.run([EXECUTABLE, *map(str, arguments)], check=True, capture_output=True, encoding="utf-8").stdout


def read(path):
    return pd.read_csv(path, dtype=dict.fromkeys(["node", "source", "target"], str))


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, check_index_type=False, check_exact=True)


def children():
    return [child for child in psutil.Process().children(recursive=True) if child.name() == EXECUTABLE.name]


@pytest.fixture
def football():
    return pd.read_csv(DATA / "football.csv")


@pytest.fixture
def same_as_command(tmp_path):
    """Asserts that a fit equals the command's on a table of edges."""

    def compare(fit, edges, *flags):
        edges.to_csv(tmp_path / "edges.csv", index=False)
        command("fit", tmp_path / "edges.csv", "-o", tmp_path / "result", "--force", *flags)
        assert fit.model["blocks"] > 1, "one block would hide a wrong order"
        assert list(fit.labels) == list(fit.nodes["block"])
        assert list(fit.probabilities) == list(fit.nodes["probability"])
        assert fit.tables == sorted(path.stem for path in (tmp_path / "result").glob("*.csv"))
        for table in fit.tables:
            ours, theirs = getattr(fit, table), read(tmp_path / f"result/{table}.csv")
            if "node" in theirs:
                assert ours.index.unique().tolist() == fit.nodes.index.unique().tolist()
                ours = ours.reset_index(drop=True).assign(node=[str(node) for node in ours.index])
                keys = [key for key in ("node", "side") if key in theirs]
                ours, theirs = (each.set_index(keys).sort_index(kind="stable") for each in (ours, theirs))
            assert_same(ours.convert_dtypes(), theirs.convert_dtypes())

    return compare


@pytest.fixture(autouse=True)
def leaves_nothing(tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert list(scratch.glob("netfit-*")) == []
    assert children() == []
