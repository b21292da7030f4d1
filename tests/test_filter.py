import numpy as np
import polars as pl
import pytest

import bnspec
from bnspec import Data

MINE = "mine m from d {\n min_support: 1%\n min_confidence: 5%\n}\n"
CHAIN = f"""
var A, B, C, Z
cpt A = 0.4
cpt B | A = noisy_or(0.6, leak: 0.1)
cpt C | B = noisy_or(0.6, leak: 0.1)
cpt Z = 0.3
data d = sample(20000, seed: 1)
{MINE}"""


def test_knowledge_tells_a_mediator_from_a_common_cause(passes):
    passes(
        CHAIN
        + """
filter blind from m
filter chain from m { order: A, B, C }
filter fork from m { context: B }
filter arrow from m { required: A -> B }
filter barred from m { forbidden: B -> A }
assert (verdict(A => C) = indirect and separator(A, C) = {B} and edges() = {A -- B, B -- C}) in blind
assert (verdict(A => Z) = negligible and separator(A, Z) = {} and separator(A, B) = none) in blind
assert (verdict(A => C) = redundant and verdict(A => B) = direct and verdict(B => A) = reversed) in chain
assert (verdict(A => C) = spurious and edges() = {B -> A, B -> C}) in fork
assert edges() in arrow = {A -> B, B -> C} and edges() in barred = edges() in arrow
assert verdict(B => A) in barred = reversed
assert rules(direct) in chain = {A => B, B => C}
assert recommend(A) in chain = {B} and recommend(A, B) in chain = {C} and recommend(A) in fork = {}
"""
    )


def test_a_rule_takes_the_verdict_of_its_weakest_pair(load):
    spec = load(CHAIN + "filter f from m { order: A, B, C }")
    assert spec.ask("verdict({A, B} => C) in f").value == "redundant"
    assert spec.ask("verdict(B => {A, C}) in f").value == "reversed"
    assert spec.ask("verdict({A, Z} => B) in f").value == "negligible"
    for left, right, verdict in (
        spec["f"].rules.to_frame(joined=True).select("antecedent", "consequent", "verdict").rows()
    ):
        assert spec.ask(f"verdict({{{left}}} => {{{right}}}) in f").value == verdict


def test_reporting_thresholds_change_no_verdict(load):
    spec = load(CHAIN + "filter f from m")
    strict = bnspec.filter_rules(bnspec.mine(spec["d"], min_support=0.01, min_confidence=0.7, min_lift=1.5, min_size=3))
    assert len(strict.rules) < len(spec["f"].rules)
    assert {pair: found[:6] for pair, found in strict.findings.items()} == {
        pair: found[:6] for pair, found in spec["f"].findings.items()
    }


def test_a_given_graph_that_misses_an_edge_is_reported(write, bn):
    status, out, _ = bn("run", write(CHAIN + "graph g {\n A -> B\n C\n}\nfilter f from m { graph: g }"))
    assert status == 0
    assert "The graph separates 2 pairs that the data does not" in out


def test_an_infrequent_common_cause_is_still_found(passes):
    passes("""
        var Closed, A, B
        cpt Closed = 0.1
        cpt A | Closed {
          true: 0.02
          false: 0.8
        }
        cpt B | Closed {
          true: 0.02
          false: 0.8
        }
        data d = sample(20000, seed: 1)
        mine m from d {
          min_support: 50%
          min_confidence: 50%
        }
        filter f from m
        assert separator(A, B) in f = {Closed}
    """)


@pytest.mark.parametrize(
    ("both", "only", "neither", "verdict"),
    [
        (3000, 1000, 3000, "direct"),
        (1000, 3000, 1000, "substitute"),
        (2400, 2000, 2400, "weak"),
        (2000, 2000, 2000, "negligible"),
        (4, 2, 4, "inconclusive"),
        (50, 0, 50, "direct"),
    ],
)
def test_verdicts_on_one_table(both, only, neither, verdict, passes):
    rows = f"{both} * {{A, B}}\n{only} * {{A}}\n{only} * {{B}}\n{neither} * {{}}"
    passes(f"data d {{\n{rows}\n}}\n{MINE}filter f from m\nassert verdict(A => B) in f = {verdict}")


def test_selection_on_a_common_effect(passes):
    passes(f"""
var A, B, Seen
cpt A = 0.4
cpt B = 0.4
cpt Seen | A, B = noisy_or(0.8, 0.8, leak: 0.05)
data all = sample(30000, seed: 1)
data d = all where Seen
{MINE}
filter f from m
assert verdict(A => B) in f = selection
""")


def test_simpsons_paradox_is_pointed_out(load, bn):
    spec = load(f"""
data d {{
  900 * {{Z, B}}
  300 * {{Z}}
  270 * {{Z, A, B}}
  30 * {{Z, A}}
  30 * {{B}}
  270 * {{}}
  300 * {{A, B}}
  900 * {{A}}
}}
{MINE}
filter f from m {{ order: Z, A, B }}""")
    found = spec["f"].finding("A", "B")
    assert (found.verdict, found.simpson, found.raw.is_positive) == ("direct", True, False)
    assert "Simpson's paradox" in bn("run", "model.bn")[1]
    assert "Simpson's paradox" in bn("ask", "model.bn", "verdict(A => B) in f")[1]


def test_opposite_signs_are_not_averaged_away(load):
    spec = load(f"""
var A, B, Z
cpt A = 0.5
cpt Z = 0.5
cpt B | A, Z {{
  true, true: 0.8
  false, false: 0.8
  else: 0.2
}}
data d = sample(10000, seed: 1)
{MINE}
filter f from m {{ graph: network }}""")
    found = spec["f"].finding("A", "B")
    assert (found.verdict, found.opposite_signs) == ("weak", True)


def test_a_many_state_variable_explains_and_is_judged_state_by_state(passes):
    passes(f"""
var Season: spring, summer, winter
var Ice, Hat
cpt Season = uniform
cpt Ice | Season {{
  summer: 0.7
  else: 0.1
}}
cpt Hat | Season {{
  summer: 0.6
  else: 0.1
}}
data d = sample(20000, seed: 2)
{MINE}
filter f from m {{ context: Season }}
assert (verdict(Ice => Hat) = spurious and separator(Ice, Hat) = {{Season}}) in f
assert (verdict(Season = summer => Ice) = direct and verdict(Season = winter => Ice) = substitute) in f
""")


def test_basket_size_explains_what_only_big_trips_share():
    rng = np.random.default_rng(1)
    matrix = rng.random((40000, 60)) < np.where(rng.random((40000, 1)) < 0.3, 0.4, 0.03)
    matrix[:, 1] |= matrix[:, 0] & (rng.random(40000) < 0.5)
    data = Data.baskets([np.flatnonzero(row).tolist() for row in matrix if row.any()])
    found = bnspec.mine(data, min_support=0.01, min_confidence=0.1, max_size=2)
    assert found.rules.column("lift").min() > 1.5
    assert set(bnspec.filter_rules(found).rules.having("direct")) == {
        (frozenset("0"), frozenset("1")),
        (frozenset("1"), frozenset("0")),
    }


def test_results_ignore_the_order_of_rows_and_columns():
    rng = np.random.default_rng(3)
    matrix = rng.random((3000, 12)) < 0.2
    for column in range(1, 12):
        matrix[:, column] |= matrix[:, rng.integers(column)] & (rng.random(3000) < 0.4)
    frame = pl.DataFrame(matrix)

    def run(table):
        checked = bnspec.filter_rules(bnspec.mine(Data.onehot(table), min_support=0.05, min_confidence=0.3))
        return checked.rules.to_frame().rows(), list(checked.graph.edges())

    assert run(frame) == run(frame.reverse().select(frame.columns[::-1]))


@pytest.mark.parametrize("extras", [0, 5])
def test_a_mediator_is_not_mistaken_for_basket_size(extras):
    rng = np.random.default_rng(2)
    columns = {"A": rng.random(20000) < 0.4}
    for cause, effect in ("AB", "BC"):
        columns[effect] = rng.random(20000) < np.where(columns[cause], 0.7, 0.1)
    frame = pl.DataFrame(columns | {f"X{i}": rng.random(20000) < 0.02 for i in range(extras)})
    data = Data.onehot(frame.filter(pl.any_horizontal(pl.all())) if extras else frame)
    checked = bnspec.filter_rules(bnspec.mine(data, min_support=0.01, min_confidence=0), order=["A", "B", "C"])
    assert "B" in checked.finding("A", "C").adjustment.given
    assert checked.finding("A", "C").verdict == "redundant"
    assert all(any(found.adjustment) for found in checked.findings.values() if found.is_explained)
