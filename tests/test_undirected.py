"""Edges without a direction: an answer is given just when every graph of the class gives it."""

import copy
import pickle
import random
from fractions import Fraction
from itertools import combinations, permutations, product
from pathlib import Path

import networkx as nx
import pytest
from models import RandomNetwork, random_parents

import bnspec

SMOKING = """
data d {
  400 * {Smoker, Cough}
  100 * {Smoker}
  100 * {Cough}
  400 * {}
}
learn net from d
fit from d { graph: net }
"""


def v_structures(arrows, skeleton):
    return {
        (frozenset((a, c)), b)
        for (a, b), (c, other) in combinations(arrows, 2)
        if b == other and frozenset((a, c)) not in skeleton
    }


def orientations(arrows, loose):
    """Every acyclic way to direct the loose edges."""
    for ways in product(*((pair, pair[::-1]) for pair in loose)):
        if nx.is_directed_acyclic_graph(nx.DiGraph([*arrows, *ways])):
            yield {*arrows, *ways}


def random_class(rng, parents):
    """Return the arrows, undirected edges and members of a graph's class, once an arrow or two are known."""
    edges = [(parent, node) for node in parents for parent in parents[node]]
    skeleton = set(map(frozenset, edges))
    known = set(rng.sample(edges, min(len(edges), rng.choice([0, 0, 1, 2]))))
    members = [
        graph
        for graph in orientations([], edges)
        if v_structures(graph, skeleton) == v_structures(edges, skeleton) and known <= graph
    ]
    arrows = [edge for edge in edges if all(edge in graph for graph in members)]
    return arrows, [edge for edge in edges if edge not in arrows], members


def structure(nodes, arrows, loose=()):
    lines = [*(f"edge {a} -> {b}" for a, b in sorted(arrows)), *(f"edge {a} -- {b}" for a, b in loose)]
    return "\n".join([f"var {', '.join(nodes)}", *lines, ""])


def graph_questions(rng, nodes):
    yield from ("colliders()", "factorization()", "parameters()")
    for _ in range(3):
        x, y, z = rng.sample(nodes, 3)
        for name in ("parents", "children", "ancestors", "descendants", "blanket"):
            yield from (f"{name}({x})", f"{name}({x}, {y})")
        yield from (f"dsep({x}, {y})", f"dsep({x}, {y} | {z})", f"separator({x}, {y})")
        yield from (f"adjustment({x}, {y})", f"adjustment({{{x}, {z}}}, {y})")


def outcome(spec, question):
    try:
        return spec.ask(question).value
    except bnspec.SpecError as error:
        return error.diagnostics[0].code


def agreement(values):
    return values[0] if all(value == values[0] for value in values) else "E412"


def check_graph_questions(rng, load, nodes, arrows, loose, members):
    spec, each = load(structure(nodes, arrows, loose)), [load(structure(nodes, graph)) for graph in members]
    for question in graph_questions(rng, nodes):
        assert outcome(spec, question) == agreement([outcome(its, question) for its in each]), question


@pytest.mark.parametrize("seed", range(40))
def test_graph_questions_match_every_member_of_the_class(seed, load):
    rng = random.Random(seed)
    parents = random_parents(rng, 6, density=0.45)
    check_graph_questions(rng, load, list(parents), *random_class(rng, parents))


@pytest.mark.parametrize(
    ("arrows", "loose"),
    [
        ("AB DC", "BC"),
        ("AB DC CE BF", "BC"),
        ("AB EC DF", "BC CD"),
        ("AB", "BC"),
        ("AE", "AB BC CD DA"),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_edges_in_conflict_may_run_either_way(arrows, loose, seed, load):
    arrows, loose = ([tuple(pair) for pair in text.split()] for text in (arrows, loose))
    check_graph_questions(random.Random(seed), load, list("ABCDEF"), arrows, loose, list(orientations(arrows, loose)))


def intervened(joint, names, arrows, do):
    """The truncated factorisation, with each table read off the joint."""

    def chance(world, variables):
        return sum(p for other, p in joint if all(other[name] == world[name] for name in variables))

    for world, p in joint:
        if all(world[name] == state for name, state in do.items()):
            for name in do:
                causes = [cause for cause in names if (cause, name) in arrows]
                p /= chance(world, [name, *causes]) / chance(world, causes)
            yield world, p


@pytest.mark.parametrize("seed", range(40))
def test_do_matches_every_member_of_the_class(seed, load):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 4, weights=range(1, 9), density=0.55)
    _, loose, members = random_class(rng, model.parents)
    spec, joint = load(model.text + "".join(f"edge {a} -- {b}\n" for a, b in loose)), list(model.worlds())
    for _ in range(6):
        target, *others = rng.sample(list(model.states), 3)
        do, seen = rng.choice([(others[:1], []), (others, []), (others[:1], others[1:])])
        values = []
        for graph in members:
            worlds = intervened(joint, model.states, graph, dict.fromkeys(do, "a"))
            kept = [(world, p) for world, p in worlds if all(world[name] == "b" for name in seen)]
            values.append(sum(p for world, p in kept if world[target] == "a") / sum(p for _, p in kept))
        conditions = [*(f"do({name} = a)" for name in do), *(f"{name} = b" for name in seen)]
        assert outcome(spec, f"P({target} = a | {', '.join(conditions)})") == agreement(values), conditions


@pytest.mark.parametrize("names", list(permutations(["Drug", "Mild", "Well"])))
@pytest.mark.parametrize("method", ["score", "pc"])
def test_the_spelling_of_columns_decides_no_effect(names, method, load):
    drug, mild, well = names
    rows = {(): 300, (well,): 30, (drug,): 60, (drug, well): 40, (mild,): 50, (mild, well): 50}
    rows |= {(mild, drug): 30, (mild, drug, well): 400}
    data = "data d {\n" + "".join(f"{times} * {{{', '.join(row)}}}\n" for row, times in rows.items()) + "}\n"
    data += f"fit from d {{\ngraph: net\nprior: 0\n}}\nlearn net from d {{\nmethod: {method}\n"
    for question in (f"P({well} | do({drug}))", f"marginals(do({drug}))", f"lift({mild} => {well} | do({drug}))"):
        assert outcome(load(data + "}"), question) == "E412"
    effect = Fraction(430, 960) * Fraction(40, 100) + Fraction(530, 960) * Fraction(400, 430)
    assert outcome(load(f"{data}order: {mild}, {drug}, {well}\n}}"), f"P({well} | do({drug}))") == effect


def test_a_refusal_names_the_edge_both_answers_and_the_options(write, bn):
    status, _, err = bn("ask", write(SMOKING), "P(Cough | do(Smoker))")
    assert status == 1
    assert "`Cough -- Smoker`" in err
    assert "0.5 with `Cough -> Smoker`, or 0.7988 with `Smoker -> Cough`" in err
    assert all(f"`{option}`" in err for option in ("order", "context", "required", "forbidden"))


@pytest.mark.parametrize("cause", ["Aspirin", "Smoker"])
def test_a_written_table_directs_the_edges_of_its_variable(cause, load):
    spec = load(SMOKING.replace("Smoker", cause) + f"var {cause}\ncpt {cause} = 0.3")
    assert spec.network.directed == {(cause, "Cough")}
    assert spec.ask(f"P(Cough | do({cause}))").value == Fraction(401, 502)


@pytest.mark.parametrize("suffix", [".bn", ".dagitty"])
def test_convert_keeps_an_edge_undirected(suffix, write, bn):
    assert bn("convert", write(SMOKING), f"frozen{suffix}") == (0, "", "")
    assert "Cough -- Smoker" in Path(f"frozen{suffix}").read_text()
    frozen = bnspec.load(f"frozen{suffix}")
    assert frozen.network.edges() == {bnspec.Edge("Cough", "Smoker", directed=False)}
    assert outcome(frozen, "parents(Cough)") == "E412"
    if suffix == ".bn":
        assert frozen.ask("P(Cough | Smoker)").value == Fraction(401, 502)
        assert outcome(frozen, "P(Cough | do(Smoker))") == "E412"
        assert bn("fmt", "--check", "frozen.bn")[0] == 0


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_keeps_an_edge_undirected(duplicate, load):
    data = load(SMOKING)["d"]
    graph = bnspec.learn(data, stability=2)
    assert duplicate(graph).stability == graph.stability
    for network in (duplicate(graph), duplicate(bnspec.fit(data, graph)), bnspec.fit(data, duplicate(graph))):
        assert (network.directed, network.undirected) == (set(), {("Cough", "Smoker")})
        bnspec.save(network, "copy.bn")
        assert outcome(bnspec.load("copy.bn"), "children(Cough)") == "E412"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("edge A -- A", "E210"),
        ("edge A -- B\nedge B -> A", "E203"),
        ("edge A -- Bee", "E201"),
        ("edge A -- B\ncpt A = 0.5\ncpt B = 0.5", "E214"),
        ("edge A -- B\ncpt A | B = uniform\ncpt B | A = uniform", "E210"),
        ("graph g { A -- B -> A }", "E203"),
    ],
)
def test_an_undirected_edge_must_fit_the_rest(text, code, load):
    with pytest.raises(bnspec.SpecError) as caught:
        load(f"var A, B\n{text}")
    assert [found.code for found in caught.value.diagnostics] == [code]


def test_the_working_says_that_it_shows_one_graph(write, bn):
    model = write("var A, B, C\nedge A -- B -- C")
    for flags in ([], ["--steps"]):
        assert "One way to direct them is shown" in " ".join(bn("ask", model, "dsep(A, C | B)", *flags)[1].split())


def test_a_long_undirected_chain_is_not_enumerated(load):
    names = [f"V{n}" for n in range(3000)]
    spec = load(f"var {', '.join(names)}\nedge {' -- '.join(names)}")
    assert outcome(spec, "colliders()") == set()
    assert outcome(spec, "dsep(V0, V2999 | V7)") is True
    assert outcome(spec, "ancestors(V1500)") == "E412"


@pytest.mark.parametrize("suffix", [".bif", ".net", ".xml", ".xdsl"])
def test_a_format_that_needs_a_direction_is_warned_of(suffix, write, bn):
    status, _, err = bn("convert", write(SMOKING), f"frozen{suffix}")
    assert status == 0
    assert "warning[W105]" in err
    assert "`Cough -- Smoker`" in err


@pytest.mark.parametrize("test", ["Assay", "Test"])
def test_with_missing_values_the_complete_variable_is_fitted_from_every_row(test, load):
    spec = load(f"""
        data d {{
          40 * {{Sick = y, {test} = pos}}
          10 * {{Sick = y, {test} = neg}}
          1 * {{Sick = n, {test} = pos}}
          9 * {{Sick = n, {test} = neg}}
          40 * {{Sick = n}}
        }}
        learn g from d
        fit from d {{ graph: g }}
    """)
    assert spec.network.undirected
    assert spec.ask("P(Sick = y)").value == Fraction(1, 2)


@pytest.mark.parametrize("third", ["Acute", "Dire", "Severe"])
def test_a_verdict_that_turns_on_an_undirected_edge_is_inconclusive(third, load, bn):
    rows = {"Drug, Cured": (900, 1600), "Drug": (100, 2400), "Cured": (3000, 150), "Base": (1000, 850)}
    data = "".join(f"{no} * {{{row}}}\n{yes} * {{{row}, {third}}}\n" for row, (no, yes) in rows.items())
    text = f"data d {{\n{data.replace('Base, ', '').replace('Base', '')}}}\n"
    text += "mine m from d {\nmin_support: 5%\nmin_confidence: 30%\n}\nfilter f from m {\nadjust_size: false\n"
    assert load(f"{text}context: {third}\n}}").ask("verdict(Drug => Cured) in f").value == "direct"
    assert load(text + "}").ask("verdict(Drug => Cured) in f").value == "inconclusive"
    assert f"changes if {third} is held fixed" in bn("ask", "model.bn", "verdict(Drug => Cured) in f")[1]


@pytest.mark.parametrize("seed", range(1, 9))
def test_consistent_does_not_depend_on_how_a_class_is_written(seed, load):
    spec = load(f"""
        var A, B, C, D
        cpt A = 0.5
        cpt B | A = noisy_or(0.5, leak: 0.2)
        cpt C | B = noisy_or(0.5, leak: 0.2)
        cpt D | C, A = noisy_or(0.5, 0.13, leak: 0.2)
        data d = sample(1500, seed: {seed})
        graph g {{ A -- B -- C -- D }}
        graph h {{ D -- C -- B -- A }}
    """)
    assert spec.ask("consistent(d) in g = consistent(d) in h")
