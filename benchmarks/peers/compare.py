"""Run netfit and a peer side by side over a suite of graphs, with graph-tool as the referee.

  compare.py DATA BASELINES [--suite core] [--model flat] [--peer graph-tool] [--graphs a,b] [--stored]

DATA holds NAME.edges and, where known, NAME.labels. BASELINES is a tab-separated table with a row for
each graph, peer and model, and the columns suite, graph, edges, directed, tool, model, seconds, peak_mb,
dl, nmi and planted. A graph with a `planted` entry is made by planted.py with those flags if DATA lacks it.

netfit's time is that of the whole process, from reading the file to writing the report, and is the median
of several runs. The peer's is that of its fit alone. "nats" is the referee's description length, and "best
peer" the shortest that any peer reached under the same model, in the table or in this run.
"""

# Only the standard library is imported here: a child's peak memory counts its parent's.
import argparse
import csv
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODEL_FLAGS = {"flat": [], "nested": ["--nested"], "assortative": ["--structure", "assortative"]}
HEADINGS = ["edges", "netfit s", "peer s", "speed-up", "netfit MB", "peer MB", "blocks", "nats", "best peer", "vs peer", "NMI", "peer NMI"]

Row = dict[str, str]


@dataclass
class Figures:
    seconds: float
    peak_mb: float
    nats: float | None
    nmi: float | None
    blocks: int = 0


@dataclass
class Outcome:
    speed_up: float
    excess_percent: float | None
    planted: bool


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("baselines", type=Path)
    parser.add_argument("--suite", default="core", help="core, small or large; or several, with commas")
    parser.add_argument("--model", choices=MODEL_FLAGS, default="flat")
    parser.add_argument("--peer", choices=["graph-tool", "leiden", "networkit"], default="graph-tool")
    parser.add_argument("--graphs", help="only these, with commas, from any suite")
    parser.add_argument("--stored", action="store_true", help="take the peer's figures from the table")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5, help="of netfit; fewer once they have taken 20 seconds")
    parser.add_argument("--netfit", type=Path, help="the program; by default it is built from this checkout")
    parser.add_argument("--flags", default="", help="further flags for netfit fit, as in --flags='--effort 2'")
    arguments = parser.parse_args()
    if arguments.peer != "graph-tool" and arguments.model != "flat":
        parser.error(f"{arguments.peer} is compared under the flat model only")
    return arguments


def select_graphs(arguments: argparse.Namespace) -> dict[str, list[Row]]:
    """Return, for each chosen graph, its rows whose description length is under the chosen model."""
    models = {"flat", "modularity"} if arguments.model == "flat" else {arguments.model}
    column, wanted = ("graph", arguments.graphs) if arguments.graphs else ("suite", arguments.suite)
    graphs: dict[str, list[Row]] = {}
    with arguments.baselines.open(newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if row[column] in wanted.split(",") and row["model"] in models:
                graphs.setdefault(row["graph"], []).append(row)
    return {name: rows for name, rows in graphs.items() if any(row["tool"] == arguments.peer for row in rows)}


def edges_file(row: Row, data: Path, work: Path) -> Path:
    path = data / f"{row['graph']}.edges"
    if path.exists() or not row["planted"]:
        return path
    subprocess.run([sys.executable, HERE / "planted.py", work / row["graph"], *row["planted"].split()], check=True)
    return work / path.name


def call_peer(verb: str, what: Path | str, edges: Path, row: Row, arguments: argparse.Namespace) -> dict[str, float]:
    command = [sys.executable, HERE / "peer.py", verb, what, edges, "--model", arguments.model]
    if row["directed"] == "yes":
        command.append("--directed")
    environment = os.environ | {"OMP_NUM_THREADS": str(arguments.threads)}
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def time_process(command: list[str]) -> tuple[float, float]:
    """Return a command's seconds and peak megabytes."""
    begin = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - begin
    if status != 0:
        sys.exit(f"failed: {shlex.join(command)}")
    return seconds, usage.ru_maxrss / 1024


def measure_netfit(edges: Path, row: Row, arguments: argparse.Namespace, work: Path) -> Figures:
    result = work / "result"
    direction = "--directed" if row["directed"] == "yes" else "--undirected"
    command = [str(arguments.netfit), "fit", str(edges), "-o", str(result), "--quiet", direction]
    command += ["--threads", str(arguments.threads), *MODEL_FLAGS[arguments.model], *shlex.split(arguments.flags)]
    runs: list[tuple[float, float]] = []
    while len(runs) < arguments.runs and sum(seconds for seconds, _ in runs) < 20:
        shutil.rmtree(result, ignore_errors=True)
        runs.append(time_process(command))
    refereed = call_peer("score", result / "nodes.csv", edges, row, arguments)
    claimed = json.loads((result / "model.json").read_text())["description_length"]
    if abs(claimed - refereed["dl"]) > 1e-6 * refereed["dl"]:
        print(f"{row['graph']}: netfit claims {claimed} nats, but the referee finds {refereed['dl']}", flush=True)
    seconds, peaks = zip(*runs)
    return Figures(statistics.median(seconds), max(peaks), refereed["dl"], refereed.get("nmi"), int(refereed["blocks"]))


def measure_peer(edges: Path, row: Row, arguments: argparse.Namespace) -> Figures:
    if arguments.stored:
        return Figures(float(row["seconds"]), float(row["peak_mb"]), None, float(row["nmi"]) if row["nmi"] else None)
    found = call_peer("run", arguments.peer, edges, row, arguments)
    return Figures(found["seconds"], found["peak_mb"], found["dl"], found.get("nmi"))


def cell(number: float | None, form: str) -> str:
    return "" if number is None else format(number, form)


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:18}" + "".join(f"{text:>11}" for text in cells), flush=True)


def compare(rows: list[Row], arguments: argparse.Namespace, work: Path) -> Outcome:
    row = next(row for row in rows if row["tool"] == arguments.peer)
    edges = edges_file(row, arguments.data, work)
    ours, theirs = measure_netfit(edges, row, arguments, work), measure_peer(edges, row, arguments)
    best = min(filter(None, [theirs.nats, *(float(row["dl"] or 0) for row in rows)]), default=None)
    excess = 100 * (ours.nats / best - 1) if ours.nats and best else None
    speed_up = theirs.seconds / ours.seconds
    times = [cell(ours.seconds, ".3f"), cell(theirs.seconds, ".3f"), cell(speed_up, ".2f")]
    peaks = [cell(ours.peak_mb, ".0f"), cell(theirs.peak_mb, ".0f")]
    lengths = [cell(ours.nats, ".1f"), cell(best, ".1f"), cell(excess, "+.3f") + "%" * (excess is not None)]
    nmis = [cell(ours.nmi, ".4f"), cell(theirs.nmi, ".4f")]
    print_row(row["graph"], [row["edges"], *times, *peaks, str(ours.blocks), *lengths, *nmis])
    return Outcome(speed_up, excess, planted=bool(row["planted"]) or row["graph"].startswith("challenge"))


def print_totals(outcomes: list[Outcome]) -> None:
    speed_ups = [outcome.speed_up for outcome in outcomes]
    print(f"\nspeed-up: geometric mean {statistics.geometric_mean(speed_ups):.2f}, least {min(speed_ups):.2f}")
    excesses = [(o.excess_percent, o.planted) for o in outcomes if o.excess_percent is not None]
    if excesses:
        print(f"description length against the best peer: at worst {max(excesses)[0]:+.3f}%")
    if real := [excess for excess, planted in excesses if not planted]:
        print(f"  on average over the {len(real)} real graphs: {statistics.mean(real):+.3f}%")


def main() -> None:
    arguments = parse_arguments()
    graphs = select_graphs(arguments)
    if not graphs:
        sys.exit(f"{arguments.baselines} has no such rows for {arguments.peer} under the {arguments.model} model")
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        if arguments.netfit is None:
            arguments.netfit = work / "netfit"
            subprocess.run(["go", "build", "-o", arguments.netfit, "./cmd/netfit"], cwd=HERE.parents[1], check=True)
        source = "stored figures" if arguments.stored else "run side by side"
        print(f"netfit against {arguments.peer} ({source}), {arguments.model} model, {arguments.threads} threads\n")
        print_row("graph", HEADINGS)
        print_totals([compare(rows, arguments, work) for rows in graphs.values()])


if __name__ == "__main__":
    main()
