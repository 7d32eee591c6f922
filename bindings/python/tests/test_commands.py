"""Every command and flag is covered, and gives what the command gives."""

import io
import json
import pickle
import re
from datetime import timedelta

import networkx as nx
import pandas as pd
import pytest
from conftest import DATA, assert_same, command, read

import netfit
from netfit import keywords
from netfit._call import OUTPUTS, Call, described

FOOTBALL = DATA / "football.csv"


def test_every_command_and_flag_is_covered():
    """After adding a flag, run tools/write_keywords.py. A new command needs a function or a method too."""
    listed = set(re.findall(r"^   ([a-z]+)  ", command("--help").split("COMMANDS:")[1], re.MULTILINE)) - {"help"}
    assert listed == set(described())
    for name in listed:
        assert callable(getattr(netfit, name, None) or getattr(netfit.Fit, name, None)), name
        flags = {flag.replace("-", "_") for flag in re.findall(r"^   --([\w-]+)", command(name, "--help"), re.MULTILINE)}
        typed = getattr(keywords, f"{name.title()}Keywords").__annotations__
        assert flags - {"help", "json"} == set(typed) - {"k", "progress"} == set(netfit.options(name).index), name
        for keyword, flag in netfit.options(name).query("type == 'file'").iterrows():
            assert (keyword in OUTPUTS) == bool(re.match("write|save", flag["usage"])), keyword


def test_values_are_spelt_as_flags():
    given = {"k": range(2, 11), "covariates": ("a", "b"), "nested": False, "header": True, "time_limit": timedelta(minutes=1)}
    flags = ["--blocks=2..10", "--covariates=a,b", "--nested=false", "--header=yes", "--time-limit=60.000000s"]
    assert Call("fit", given).finish().arguments == ["fit", *flags, "--"]


def test_options_reach_the_command(football, same_as_command, tmp_path):
    fit = netfit.fit(football, k=6, nested=True, structure="plain", seed=3, chains=2, effort=0.5, export=tmp_path / "a.gexf")
    same_as_command(
        fit, football, *["-k", "6", "--nested", "--structure", "plain", "--seed", "3", "--chains", "2", "--effort", "0.5"]
    )
    assert nx.read_gexf(tmp_path / "a.gexf").number_of_edges() == len(football)


def plain(answer):
    return json.loads(json.dumps(answer, default=lambda frame: frame.to_dict("records")))


def test_stats_score_and_compare(football):
    groups = DATA / "football-groups.csv"
    assert plain(netfit.stats(FOOTBALL)) == json.loads(command("stats", FOOTBALL, "--json"))
    assert netfit.score(football, read(groups), truth=read(groups)) == json.loads(
        command("score", FOOTBALL, groups, "--truth", groups, "--json")
    )
    assert plain(netfit.compare(football)) == json.loads(command("compare", FOOTBALL, "--json"))


def test_using_a_fit(football, tmp_path):
    fit, saved = netfit.fit(football), tmp_path / "saved"
    command("fit", FOOTBALL, "-o", saved)

    def printed(*arguments):
        return read(io.StringIO(command(*arguments)))

    assert_same(fit.predict(football), printed("predict", saved, FOOTBALL))
    assert_same(fit.predict(top=5, blocks_only=True), printed("predict", saved, "--top", 5, "--blocks-only"))
    new = pd.DataFrame({"source": ["Zed", "Al", "Zed"], "target": ["Iowa", "Utah", "Purdue"]})
    new.to_csv(tmp_path / "new.csv", index=False)
    assert_same(
        fit.assign(new).astype(float), printed("assign", saved, tmp_path / "new.csv").set_index("node").loc[["Zed", "Al"]]
    )
    assert plain(fit.check(football, seed=1)) == json.loads(command("check", saved, "--seed", 1, "--json"))
    assert_same(fit.generate(seed=2).edges, printed("generate", saved, "--seed", 2))


def test_pool(football, same_as_command, tmp_path):
    netfit.fit(football, chain=2, output=tmp_path / "second")
    first = netfit.fit(football, chain=1)
    pooled = netfit.pool([first, tmp_path / "second"])
    assert list(pooled.nodes.index) == list(first.nodes.index)
    same_as_command(pooled, football, "--chains", 2)
    with pytest.raises(netfit.DataError, match=r"fits\[1\]"):
        netfit.pool([first, netfit.fit(football[1:], chain=2)])


def test_a_new_node_is_not_taken_for_one_that_is_spelt_alike():
    assert netfit.fit(nx.karate_club_graph()).assign([("1", 1), ((1,), 2)]).index.tolist() == ["1", (1,)]


def test_generate(tmp_path):
    edges, nodes = netfit.generate(n=200, k=4, groups=[2], seed=1)
    command("generate", "-n", 200, "-k", 4, "--groups", 2, "--seed", 1, "-o", tmp_path / "g.csv")
    assert_same(edges, pd.read_csv(tmp_path / "g.csv"))
    assert_same(nodes, pd.read_csv(tmp_path / "g-labels.csv", index_col="node"))


def test_sweep(tmp_path):
    tables = netfit.sweep(quick=True, output=tmp_path)
    assert {name: table.shape for name, table in tables.items()} == {
        path.stem: read(path).shape for path in tmp_path.glob("*.csv")
    }
    assert tables


def test_save_load_and_pickle(football, tmp_path):
    graph = nx.relabel_nodes(nx.from_pandas_edgelist(football), {"Iowa": (1, "a"), "Utah": 10**30, "Texas": str(10**30)})
    fit = netfit.fit(graph, holdout=0.1)
    fit.save(tmp_path / "saved")
    netfit.fit(graph, holdout=0.1, output=tmp_path / "output")
    for other in (netfit.load(tmp_path / "saved"), netfit.load(tmp_path / "output"), pickle.loads(pickle.dumps(fit))):
        assert_same(other.nodes, fit.nodes)
        assert other.nodes.index.tolist() == list(graph)
        assert_same(other.predict([((1, "a"), 10**30)]), fit.predict([((1, "a"), 10**30)]))
        assert (other.model["holdout"], other.report) == (fit.model["holdout"], fit.report)


def test_saving_keeps_the_commands_promises(football, tmp_path):
    fit = netfit.fit(football, output=tmp_path)
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(netfit.DataError, match="force=True"):
        fit.save(tmp_path)
    fit.save(tmp_path, force=True)
    command("fit", DATA / "karate.csv", "-o", tmp_path, "--force")
    assert len(netfit.load(tmp_path).labels) == 34  # the earlier order of nodes went with the earlier result
    assert (tmp_path / "mine.txt").read_text() == "mine"
    (tmp_path / "nodes.csv").write_text("node,block\n")
    with pytest.raises(netfit.DataError, match="damaged"):
        netfit.load(tmp_path)


def test_a_result_of_the_first_release_opens():
    assert list(netfit.load(DATA / "result-v1").labels) == list(read(DATA / "result-v1/nodes.csv")["block"])


def test_a_table_that_the_package_does_not_know(football):
    fit = netfit.fit(football)
    later = netfit.Fit(fit._files | {"later.csv": b"node,new\nIowa,1.5\n"}, fit._nodes, [])
    assert later.later.loc["Iowa", "new"] == 1.5
    assert not hasattr(later, "missing")


def test_what_a_notebook_shows(football):
    steps = []
    fit = netfit.fit(football, progress=lambda *step: steps.append(step))
    assert steps and all(0 <= done <= 1 and doing for done, doing in steps)
    assert "115 nodes" in str(fit) and "--" not in str(fit) and "Wrote" not in str(fit)
    assert re.fullmatch(r'<iframe [^<>]*srcdoc="[^"<>]{1000,}"></iframe>', fit._repr_html_())


def test_the_bar_is_drawn_and_wiped(football, capsys, monkeypatch):
    monkeypatch.setattr(netfit._progress, "PATIENCE", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    netfit.fit(football, quiet=True)
    assert capsys.readouterr().err == ""
    netfit.fit(football)
    assert re.fullmatch(r"\r +0% \|.*\r +\r", capsys.readouterr().err, re.DOTALL)


def test_mixed_membership():
    topics = [[f"{topic} word {i}" for i in range(20)] for topic in ("sport", "trade")]
    texts = {f"text {i}": topics[i % 2] for i in range(40)} | {"both": topics[0] + topics[1]}
    frame = pd.DataFrame([(text, word) for text, words in texts.items() for word in words], columns=["text", "word"])
    fit = netfit.fit(frame, mixed=True, k=2)
    both = fit.shares.loc["both"]
    assert both["share"].tolist() == pytest.approx([0.5, 0.5], abs=0.02)
    assert fit.topics.groupby("block")["word"].agg(lambda words: words.str[:5].nunique()).tolist() == [1, 1]
    assert len(fit.labels) == 81
    assert set(fit.model["mixing"]) == {"gain", "ordinary_blocks", "communities"}
    assert fit.assign(pd.DataFrame({"text": "new", "word": topics[0]})).loc["new", "block"] == fit.nodes.loc["text 0", "block"]
    members = fit.shares.query("member == 1")
    groups = [set(group.index) for _, group in members.groupby("block")]
    assert netfit.score(frame, fit.shares, truth=groups)["overlapping_nmi"] == pytest.approx(1)
