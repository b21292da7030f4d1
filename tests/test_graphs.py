import random
from itertools import combinations, permutations

import networkx as nx
import pytest
from models import random_parents, structure_text

from bnspec import Edge
from bnspec.graphs import separators
from bnspec.graphs.dag import Dag
from bnspec.graphs.equivalence import cpdag
from bnspec.graphs.paths import list_paths
from bnspec.graphs.separation import d_separated, open_path


def digraph(parents):
    graph = nx.DiGraph((parent, node) for node in parents for parent in parents[node])
    graph.add_nodes_from(parents)
    return graph


def is_open(graph, path, given):
    for before, node, after in zip(path, path[1:], path[2:], strict=False):
        if graph.has_edge(before, node) and graph.has_edge(after, node):
            if not ({node} | nx.descendants(graph, node)) & set(given):
                return False
        elif node in given:
            return False
    return True


def smallest(candidates, works):
    sets = (set(c) for size in range(len(candidates) + 1) for c in combinations(candidates, size))
    return next(filter(works, sets), None)


@pytest.mark.parametrize("seed", range(40))
def test_d_separation_and_its_paths_match_path_enumeration(seed, load):
    rng = random.Random(seed)
    parents = random_parents(rng, 7)
    graph, spec = digraph(parents), load(structure_text(parents))
    for _ in range(10):
        x, y, *given = rng.sample(list(parents), rng.randint(2, 5))
        paths = {tuple(path): is_open(graph, path, given) for path in nx.all_simple_paths(graph.to_undirected(), x, y)}
        separated = not any(paths.values())
        assert spec.ask(f"dsep({x}, {y} | {{{', '.join(given)}}})").value == separated
        assert nx.is_d_separator(graph, x, y, set(given)) == separated

        listed, complete = list_paths(spec.network.dag, [x], [y], given, 1000)
        assert complete
        assert sorted((path.trail.nodes, path.is_open) for path in listed) == sorted(paths.items())
        first, complete = list_paths(spec.network.dag, [x], [y], given, 1)
        assert complete == (len(paths) <= 1)
        assert any(path.is_open for path in first) != separated


@pytest.mark.parametrize("seed", range(60))
def test_separators_and_adjustment_sets_are_the_first_of_the_smallest(seed):
    rng = random.Random(seed)
    parents = random_parents(rng, 9, density=0.35)
    graph, dag = digraph(parents), Dag(parents)
    for _ in range(6):
        x, y = rng.sample(list(parents), 2)
        others = [node for node in parents if node not in (x, y)]
        assert separators.separator(dag, [x], [y]) == smallest(
            others, lambda z, x=x, y=y: nx.is_d_separator(graph, x, y, z)
        )

        back = [p for p in nx.all_simple_paths(graph.to_undirected(), x, y) if graph.has_edge(p[1], x)]
        allowed = [node for node in others if node not in nx.descendants(graph, x)]
        blocks = smallest(allowed, lambda z, back=back: not any(is_open(graph, path, z) for path in back))
        assert separators.adjustment(dag, [x], [y]) == blocks


@pytest.mark.parametrize("seed", range(30))
def test_equivalence_class_matches_trying_every_order(seed, load):
    parents = random_parents(random.Random(seed), 6, density=0.5, most=4)
    skeleton = {frozenset((parent, node)) for node in parents for parent in parents[node]}

    def unshielded(edges):
        return {(a, b, c) for a, b in edges for c, d in edges if b == d and a < c and {a, c} not in skeleton}

    target = unshielded(set(digraph(parents).edges))
    orientations = {
        frozenset(tuple(sorted(pair, key=order.index)) for pair in skeleton) for order in permutations(parents)
    }
    members = {edges for edges in orientations if unshielded(edges) == target}
    spec = load(structure_text(parents))
    assert spec.ask("equivalents()").value == {frozenset(Edge(*edge) for edge in edges) for edges in members}
    assert cpdag(spec.network.dag).directed == frozenset.intersection(*members)


@pytest.mark.parametrize("seed", range(10))
def test_families_match_networkx(seed, load):
    parents = random_parents(random.Random(seed), 8)
    graph, spec = digraph(parents), load(structure_text(parents))
    for node in parents:
        assert spec.ask(f"parents({node})").value == set(graph.predecessors(node))
        assert spec.ask(f"children({node})").value == set(graph.successors(node))
        assert spec.ask(f"ancestors({node})").value == nx.ancestors(graph, node)
        assert spec.ask(f"descendants({node})").value == nx.descendants(graph, node)
        assert spec.ask(f"blanket({node})").value == set(nx.moral_graph(graph)[node])
    for node, others, given in spec.ask("independencies()").value:
        assert nx.is_d_separator(graph, node, set(others), set(given))
    assert spec.ask("colliders()").value == {node for node in graph if graph.in_degree(node) > 1}


@pytest.mark.parametrize("seed", range(10))
def test_d_separation_by_masks_matches_the_search(seed):
    rng = random.Random(seed)
    dag = Dag(random_parents(rng, 30, density=0.08))
    for _ in range(300):
        x, y, *given = rng.sample(list(dag.parents), rng.randint(2, 12))
        assert d_separated(dag, [x], [y], given) == (open_path(dag, [x], [y], given) is None)


def test_a_long_chain_needs_no_recursion():
    names = [f"N{i}" for i in range(20_000)]
    dag = Dag({name: names[max(index - 1, 0) : index] for index, name in reversed(list(enumerate(names)))})
    assert not d_separated(dag, names[:1], names[-1:], [])
    assert dag.topological_order == names
    assert separators.separator(dag, names[:1], names[-1:]) == {names[-2]}
    assert len(cpdag(dag).undirected) == len(names) - 1
    assert len(list_paths(dag, names[:1], names[-1:], [], 20)[0]) == 1


def test_a_cut_list_of_paths_says_so_and_shows_an_open_one(write, bn):
    detours = "".join(f"  X, Y -> C{i}\n" for i in range(30))
    status, out, _ = bn("ask", write(f"graph g {{\n{detours}  X -> A -> B -> C -> Y\n}}"), "dsep(X, Y) in g")
    assert status == 0
    assert "= false" in out
    assert "X -> A -> B -> C -> Y  open" in out
    assert "more paths than the 20 listed" in out
