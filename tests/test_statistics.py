import random
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from models import random_parents
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from bnspec import Data
from bnspec.data.counting import tally
from bnspec.graphs.dag import Dag
from bnspec.graphs.equivalence import cpdag
from bnspec.structure.independence import independence
from bnspec.structure.knowledge import Knowledge
from bnspec.structure.odds import FalseDiscoveries, mantel_haenszel
from bnspec.structure.oracles import DataOracle
from bnspec.structure.pc import pc


def random_table(seed, rows):
    """Columns that copy an earlier one now and then, some with missing values."""
    rng = np.random.default_rng(seed)
    columns = {}
    for index in range(5):
        values = rng.integers(rng.choice([2, 3]), size=rows)
        if columns:
            values = np.where(rng.random(rows) < 0.4, list(columns.values())[rng.integers(index)] % 2, values)
        columns[f"V{index}"] = values
    blank = {name: rng.random(rows) < rng.choice([0, 0.1]) for name in columns}
    return pl.DataFrame({name: np.where(blank[name], "", np.array(list("abc"))[v]) for name, v in columns.items()})


def scipy_test(frame, x, y, given, kind):
    frame = frame.filter(pl.all_horizontal(pl.col(x, y, *given) != ""))
    statistic = freedom = 0
    for stratum in frame.partition_by(given) if given else [frame]:
        table = stats.contingency.crosstab(stratum[x].to_list(), stratum[y].to_list()).count
        found = stats.chi2_contingency(table, correction=False, lambda_=kind)
        statistic, freedom = statistic + found.statistic, freedom + found.dof
    return statistic, freedom, stats.chi2.sf(statistic, freedom)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("test", "kind"), [("g", "log-likelihood"), ("chi2", "pearson")])
def test_independence_tests_match_scipy(seed, test, kind):
    frame = random_table(seed, 600)
    x, y, *given = random.Random(seed).sample(frame.columns, 2 + seed % 3)
    outcome = independence(Data.table(frame), [x], [y], given, test)
    assert outcome[:3] == pytest.approx(scipy_test(frame, x, y, given, kind))
    assert outcome.rows + outcome.left_out == 600


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.usefixtures("either_kernel")
def test_the_search_for_separators_matches_scipy(seed):
    frame = random_table(seed, 300)
    names, oracle = frame.columns, DataOracle(Data.table(frame), frame.columns, 0.01)

    def separates(x, y, given):
        return scipy_test(frame, names[x], names[y], [names[z] for z in given], "log-likelihood")[2] > 0.01

    for x, y in combinations(range(5), 2):
        assert oracle.dependent()[x, y] != separates(x, y, [])
        others = [z for z in range(5) if z not in (x, y)]
        for size in (1, 2, 3):
            found = oracle.separator(x, y, others, size)
            assert separates(x, y, found) if found else not any(separates(x, y, z) for z in combinations(others, size))


def test_a_tally_of_more_variables_than_a_key_holds():
    rng = np.random.default_rng(0)
    matrix = rng.integers(2, size=(20, 150))[rng.integers(20, size=300)]
    frame = pl.DataFrame(matrix)
    found = tally(Data.onehot(frame), frame.columns)
    patterns = zip(*((1 - found.states[name]).tolist() for name in frame.columns), strict=True)
    assert dict(zip(patterns, found.counts, strict=True)) == {
        r[:-1]: r[-1] for r in frame.group_by(frame.columns).len().rows()
    }


@pytest.mark.parametrize("seed", range(10))
def test_mantel_haenszel_matches_statsmodels(seed):
    tables = np.random.default_rng(seed).integers(1, 60, size=(1 + seed, 4))
    theirs = StratifiedTable([table.reshape(2, 2) for table in tables])
    test = theirs.test_null_odds(correction=False)
    wanted = (theirs.oddsratio_pooled, *theirs.oddsratio_pooled_confint(alpha=0.1), test.statistic, test.pvalue)
    assert mantel_haenszel(tables) == pytest.approx(wanted, rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("seed", range(5))
def test_false_discovery_adjustment_matches_scipy(seed):
    family = (np.random.default_rng(seed).random(40) ** 3).round(2)
    assert list(map(FalseDiscoveries(family).adjust, family)) == pytest.approx(stats.false_discovery_control(family))


class PerfectOracle:
    threads = 1

    def __init__(self, parents):
        self.names = list(parents)
        self.graph = nx.DiGraph((self.names.index(p), self.names.index(n)) for n in parents for p in parents[n])
        self.graph.add_nodes_from(range(len(parents)))

    def dependent(self):
        nodes = range(len(self.names))
        return np.array([[x != y and not nx.is_d_separator(self.graph, x, y, set()) for y in nodes] for x in nodes])

    def can_tell(self, x, y):
        return True

    def separator(self, x, y, candidates, size):
        return next((z for z in combinations(candidates, size) if nx.is_d_separator(self.graph, x, y, set(z))), None)


@pytest.mark.parametrize("seed", range(60))
def test_pc_with_a_perfect_oracle_recovers_the_cpdag(seed):
    rng = random.Random(seed)
    parents = random_parents(rng, 8, density=rng.choice([0.25, 0.5]), most=4)
    names, truth = list(parents), cpdag(Dag(parents))
    graph, _, conflicts, _ = pc(names, PerfectOracle(parents), Knowledge(names), len(names))
    assert graph.edges() == truth.edges()
    assert not conflicts

    order = graph.order()
    member = Dag({node: [p for p in graph.neighbours[node] if order.index(p) < order.index(node)] for node in names})
    assert cpdag(member).edges() == truth.edges()


@pytest.mark.parametrize("seed", range(30))
def test_pc_with_true_knowledge_directs_exactly_the_edges_that_it_settles(seed, load):
    rng = random.Random(seed)
    parents = random_parents(rng, 6, density=0.6, most=4)
    names, edges = list(parents), [(p, node) for node in parents for p in parents[node]]
    known = rng.sample(edges, 2)
    spec = load(f"var {', '.join(names)}\n" + "".join(f"edge {a} -> {b}\n" for a, b in edges))
    members = [{edge[:2] for edge in member} for member in spec.ask("equivalents()").value]
    graph = pc(names, PerfectOracle(parents), Knowledge(names, required=known), len(names)).graph
    assert graph.directed == set.intersection(*(member for member in members if member >= set(known)))
