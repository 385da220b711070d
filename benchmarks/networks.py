"""All marginals on a built junction tree, against pyAgrum, with half the leaves observed.

Reads networks/*.bif.gz in the folder named by COURSE_TEST_DATA. Both sides build once, answer
one query untimed, and are then timed on new values of the same leaves, so that pyAgrum keeps its
tree too. Its time is the best median of two engines, each on one thread and on all the cores.
"""

import argparse
import multiprocessing
import os
import resource
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
import pyagrum

from benchmarks import report
from course_utils import networks

ENGINES = ("LazyPropagation", "ShaferShenoyInference")
CORES = os.cpu_count() or 1
HARD = ("link", "munin1")
FEWEST_VARIABLES = 30
QUERIES = 7
PEER_SECONDS = 60  # for each engine on a hard network, from the start of its process
PEER_BYTES = 8 * 10**9

Query = Callable[[dict[str, str]], list[Any]]


class Result(NamedTuple):
    name: str
    variables: int
    build_seconds: float
    entries: int
    size_ratio: float
    seconds: float
    peer_seconds: float
    engine: str


def leaf_evidence(network: networks.DPIN, seed: int) -> dict[str, str]:
    """A fixed random half of the leaves, rounded up, at their values in one sampled case."""
    leaves = [name for name, children in network.graph.out_degree if not children]
    case = networks.sample(network, 1, seed).iloc[0]
    return {name: case[name] for name in np.random.default_rng(0).permutation(leaves).tolist()[::2]}


def as_peer(network: networks.DPIN) -> Any:
    """The same numbers in pyAgrum, whose own reader rounds them to single precision."""
    peer = pyagrum.BayesNet()
    for name, states in network.states.items():
        peer.add(pyagrum.LabelizedVariable(name, name, list(states)))
    for name, table in network.tables.items():
        for parent in reversed(network.parents(name)):  # its first axis changes fastest
            peer.addArc(parent, name)
        peer.cpt(name).fillWith(table.values.ravel().tolist())
    return peer


def peer_entries(peer: Any) -> int:
    tree = pyagrum.JunctionTreeGenerator().junctionTree(peer)
    sizes = ([peer.variable(i).domainSize() for i in tree.clique(c)] for c in tree.nodes())
    return sum(int(np.prod(clique)) for clique in sizes)


def our_query(tree: networks.JunctionTree) -> Query:
    return lambda evidence: list(tree.propagate(evidence).marginals().values())


def peer_query(peer: Any, engine: str, threads: int, variables: tuple[str, ...]) -> Query:
    inference = getattr(pyagrum, engine)(peer)
    inference.setNumberOfThreads(threads)

    def query(evidence: dict[str, str]) -> list[Any]:
        inference.updateEvidence(evidence)
        inference.makeInference()
        return [inference.posterior(name) for name in variables]

    return query


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def build(network: networks.DPIN) -> networks.JunctionTree:
    """Triangulation, the tree, and the propagation that makes its tables marginals."""
    tree = networks.JunctionTree(network)
    _ = tree.initial
    return tree


def compare(name: str, network: networks.DPIN) -> Result:
    build_seconds, tree = timed(build, network)
    peer = as_peer(network)
    ours = our_query(tree)
    theirs = {
        f"{engine}, {threads} thread(s)": peer_query(peer, engine, threads, network.variables)
        for engine in ENGINES
        for threads in {1, CORES}
    }
    times: dict[str, list[float]] = {side: [] for side in ("ours", *theirs)}
    for seed in range(1 + QUERIES):
        evidence = leaf_evidence(network, seed)
        seconds, marginals = timed(ours, evidence)
        times["ours"].append(seconds)
        for engine, query in theirs.items():
            seconds, posteriors = timed(query, evidence)
            times[engine].append(seconds)
            for marginal, posterior in zip(marginals, posteriors, strict=True):
                np.testing.assert_allclose(marginal, posterior.toarray(), atol=1e-8)
    typical = {side: median(seconds[1:]) for side, seconds in times.items()}
    engine = min(theirs, key=typical.__getitem__)
    sizes = (tree.total_size, tree.total_size / peer_entries(peer))
    speeds = (typical["ours"], typical[engine])
    return Result(name, len(network.states), build_seconds, *sizes, *speeds, engine)


def run_ours(path: Path, pipe: Connection) -> None:
    network = networks.read_bif(path)
    build_seconds, tree = timed(build, network)
    query = our_query(tree)
    times = [timed(query, leaf_evidence(network, seed))[0] for seed in range(1 + QUERIES)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    ratio = tree.total_size / peer_entries(as_peer(network))
    sizes = [f"{tree.total_size:,}", f"{ratio:.2f}"]
    pipe.send([f"{build_seconds:.1f}", *sizes, f"{median(times[1:]):.2f}", f"{peak / 1e9:.2f}"])


def run_peer(path: Path, engine: str, pipe: Connection) -> None:
    """One query, the first that ours was timed on: the cap leaves no room for a warm-up."""
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
    network = networks.read_bif(path)
    peer = as_peer(network)
    query = peer_query(peer, engine, CORES, network.variables)
    try:
        pipe.send([f"{timed(query, leaf_evidence(network, 1))[0]:.1f}"])
    except Exception as error:
        if not isinstance(error, MemoryError) and "bad_alloc" not in str(error):
            raise
        pipe.send([f"over {PEER_BYTES / 1e9:g} GB"])


def in_own_process(work: Callable[..., None], *arguments: Any, cap: float | None) -> list[str]:
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(*arguments, sender))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(cap) else [f"over {cap} s"]
    except EOFError:
        return ["failed"]
    finally:
        process.kill()
        process.join()


def hard_rows(paths: dict[str, Path], with_peer: bool) -> Iterator[list[str]]:
    for name, path in paths.items():
        row = [name, *in_own_process(run_ours, path, cap=None)]
        for engine in ENGINES:
            row += in_own_process(run_peer, path, engine, cap=PEER_SECONDS) if with_peer else ["-"]
        yield row


def rows(paths: dict[str, Path]) -> Iterator[list[object]]:
    results = []
    for name, path in paths.items():
        network = networks.read_bif(path)
        if len(network.states) >= FEWEST_VARIABLES:
            results.append(r := compare(name, network))
            sizes = [f"{r.build_seconds:.2f}", f"{r.entries:,}", f"{r.size_ratio:.2f}"]
            times = [f"{1000 * r.seconds:.1f}", f"{1000 * r.peer_seconds:.1f}", r.engine]
            yield [name, r.variables, *sizes, *times, f"{r.peer_seconds / r.seconds:.1f}"]
    if results:
        size = geometric_mean(r.size_ratio for r in results)
        speed = geometric_mean(r.peer_seconds / r.seconds for r in results)
        yield ["geometric mean", "", "", "", f"{size:.2f}", "", "", "", f"{speed:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these networks")
    parser.add_argument("--no-capped-peers", action="store_true", help=f"ours alone on {HARD}")
    options = parser.parse_args()
    folder = Path(os.environ.get("COURSE_TEST_DATA", "")) / "networks"
    found = {path.name.split(".")[0]: path for path in sorted(folder.glob("*.bif.gz"))}
    if not found:
        parser.error("COURSE_TEST_DATA must name a folder that holds networks/*.bif.gz")
    if not set(options.names) <= set(found):
        parser.error(f"choose from {', '.join(found)}")
    names = options.names or list(found)

    report.print_machine()
    sizes = ["build (s)", "table entries", "size / pyAgrum's"]
    report.print_table(
        ["network", "variables", *sizes, "query (ms)", "pyAgrum (ms)", "engine", "times as fast"],
        rows({name: found[name] for name in names if name not in HARD}),
    )
    print()
    report.print_table(
        ["network", *sizes, "query (s)", "peak memory (GB)", *(f"{e} (s)" for e in ENGINES)],
        hard_rows({n: found[n] for n in names if n in HARD}, not options.no_capped_peers),
    )


if __name__ == "__main__":
    main()
