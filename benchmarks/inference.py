"""Inference, d-separation and loading beside pyAgrum, on fresh random queries. Prints Markdown tables."""

import argparse
import gzip
import random
import re
import resource
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pyagrum
from timing import best_time, conclude, header, row, whole_process

import bnspec
from bnspec.inference.sampling import sample

ENGINES = {"lazy": pyagrum.LazyPropagation, "ve": pyagrum.VariableElimination, "ss": pyagrum.ShaferShenoyInference}
PATIENCE, MEMORY = 60, 16 * 2**30
BN = str(Path(sys.executable).with_name("bn"))


class Case:
    """One network, for both tools. States that pyAgrum cannot read are respelt for both."""

    def __init__(self, path, scratch):
        self.name = path.name.partition(".")[0]
        self.path = scratch / f"{self.name}.bif"
        text = gzip.decompress(path.read_bytes()).decode()
        for states in re.findall(r"\] \{(.*)\}", text):
            for state in re.findall(r"[^\s,]*[^\w\s,][^\s,]*", states):
                text = re.sub(rf"(?<=[\s(]){re.escape(state)}(?=[\s,)])", "s" + state.encode().hex(), text)
        self.path.write_text(text)
        self.network, self.peer = bnspec.load(self.path).network, pyagrum.loadBN(str(self.path))
        self.names = list(self.network.states)

    def queries(self, count, seed):
        """A target and up to five observations, which come from a sampled case and so are possible."""
        rng, cases = random.Random(seed), sample(self.network, seed, range(count))
        for index in range(count):
            target, *observed = rng.sample(self.names, 1 + rng.randint(0, min(5, len(self.names) - 2)))
            yield target, {name: self.network.states[name][cases[name][index]] for name in observed}


def per_query(prepare, queries, patience=PATIENCE):
    """Return the mean time of a query and the answers. The first query warms up, and each run starts afresh."""

    def job():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        answer = prepare()
        answer(*queries[0])
        start = time.perf_counter()
        answers = [answer(*query) for query in queries[1:]]
        return (time.perf_counter() - start) / len(answers), answers

    timed = []
    found = best_time(lambda: timed.append(job()), lambda _: min(timed, key=lambda run: run[0]), patience)
    return found and found[1]


def fastest_engine(case, engines, ask, queries):
    best, patience = None, PATIENCE

    def prepare(name, threads):
        engine = ENGINES[name](case.peer)
        engine.setNumberOfThreads(threads)
        return partial(ask, engine)

    for threads in (1, 2):
        for name in engines:
            found = per_query(partial(prepare, name, threads), queries, patience)
            if found and (not best or found[0] < best[0]):
                best, patience = (*found, f"{name}×{threads}"), 2 * found[0] * len(queries) + 0.5
    return best


def fresh(case):
    """A new network, so that nothing is left over from another run."""
    return bnspec.Network(case.network.states, type(case.network.dag)(case.network.dag.parents), case.network.tables)


def require_close(ours, theirs):
    # pyAgrum's BIF reader rounds to float32.
    if max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) > 1e-4:
        raise SystemExit("the answers differ")


def compare(title, unit, scale, cases, measure):
    header(title, "Network", "Variables", f"bnspec, {unit}", f"pyAgrum, {unit}", "Ratio")
    ratios = []
    for case in cases:
        ours, theirs, setting = measure(case)
        ratios += [theirs / ours] if theirs else []
        peer = (f"{theirs * scale:,.1f} {setting}".strip(), f"{theirs / ours:.1f}×") if theirs else ("–", "–")
        row(case.name, f"{len(case.names):,}", f"{ours * scale:,.1f}", *peer)
    conclude(ratios)


def posteriors(seed, case):
    def ask(engine, target, evidence):
        engine.setEvidence(evidence)
        engine.setTargets({target})
        engine.makeInference()
        return engine.posterior(target)[0]

    def prepare():
        network = fresh(case)
        return lambda target, evidence: next(iter(network.posterior(target, evidence).values()))

    queries = list(case.queries(101, seed))
    ours, theirs = per_query(prepare, queries), fastest_engine(case, ["ve", "lazy"], ask, queries)
    require_close(ours[1], theirs[1])
    return ours[0], theirs[0], theirs[2]


def marginals(seed, case):
    def ask(engine, target, evidence):
        engine.setEvidence(evidence)
        engine.makeInference()
        return {name: engine.posterior(name) for name in case.names}[target][0]

    def prepare():
        network = fresh(case)
        return lambda target, evidence: next(iter(network.marginals(evidence)[target].values()))

    queries = list(case.queries(5 if case.path.stat().st_size > 100_000 else 21, seed))
    ours, theirs = per_query(prepare, queries), fastest_engine(case, ["lazy", "ss"], ask, queries)
    if theirs:
        require_close(ours[1], theirs[1])
    return ours[0], theirs and theirs[0], theirs and theirs[2]


def separations(seed, case):
    rng = random.Random(seed)
    picked = (rng.sample(case.names, 2 + rng.randint(0, 3)) for _ in range(2001))
    queries = [(x, y, given) for x, y, *given in picked]
    ours, theirs = per_query(lambda: fresh(case).dsep, queries), per_query(lambda: case.peer.isIndependent, queries)
    require_close(ours[1], theirs[1])
    return ours[0], theirs[0], ""


def loading(suffix, case):
    path = case.path.with_suffix(suffix)
    if not path.exists():
        bnspec.save(case.network, path)
    ours = best_time(lambda: bnspec.load(path).network, repr, PATIENCE)
    return ours[0], best_time(lambda: pyagrum.loadBN(str(case.path)), repr, PATIENCE)[0], ""


def asking(seed, cases):
    header("A thousand questions, whole process, in seconds", "Network", "`bn check`", "`ask`", "`posterior`")
    for case in cases:
        queries = list(case.queries(1000, seed))
        given = (", ".join(f'"{name}" = "{state}"' for name, state in evidence.items()) for _, evidence in queries)
        texts = [f'P("{q[0]}"{" | " * bool(events)}{events})' for q, events in zip(queries, given, strict=True)]
        spec = case.path.with_name("asks.bn")
        spec.write_text(f'use "{case.path.name}"\n' + "".join(f"ask {text}\n" for text in texts))
        commands = [[BN, "check", spec]]
        for name, loop in [("ask", f"{texts}: spec.ask(q)"), ("posterior", f"{queries}: spec.network.posterior(*q)")]:
            script = case.path.with_name(f"{name}.py")
            script.write_text(f"import bnspec\nspec = bnspec.load({str(case.path)!r})\nfor q in {loop}\n")
            commands.append([sys.executable, script])
        row(case.name, *(f"{whole_process(command)[0]:.2f}" for command in commands))


def memory(cases):
    header("All marginals through the command line", "Network", "Seconds", "Peak MB")
    for case in cases:
        seconds, peak = whole_process([BN, "ask", case.path, "marginals()"], runs=2)
        row(case.name, f"{seconds:.2f}", f"{peak:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, help="a folder of NAME.bif.gz")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", nargs="+", default=["posteriors", "marginals", "dsep", "loading", "asking", "memory"])
    parser.add_argument("--names", nargs="+", default=["*"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        paths = [path for name in arguments.names for path in arguments.networks.glob(f"{name}.bif.gz")]
        cases = sorted((Case(path, Path(scratch)) for path in paths), key=lambda case: (len(case.names), case.name))

        def named(*names):
            return [case for case in cases if case.name in names]

        seed, large = arguments.seed, named("pathfinder", "diabetes", "mildew", "munin", "link")
        parts = {
            "posteriors": lambda: compare("One posterior", "µs", 1e6, cases, partial(posteriors, seed)),
            "marginals": lambda: compare("All marginals", "µs", 1e6, cases, partial(marginals, seed)),
            "dsep": lambda: compare("D-separation", "µs", 1e6, cases, partial(separations, seed)),
            "loading": lambda: [
                compare(f"Loading {s}", "ms", 1e3, large, partial(loading, s)) for s in (".bif", ".bn")
            ],
            "asking": lambda: asking(seed, named("asia", "alarm", "andes", "munin")),
            "memory": lambda: memory(named("munin1", "link")),
        }
        for part in arguments.only:
            parts[part]()


if __name__ == "__main__":
    main()
