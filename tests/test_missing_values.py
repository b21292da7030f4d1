"""Rules and tables where values are missing, or where no case reaches a row."""

import json
import random
from fractions import Fraction
from itertools import combinations, product

import polars as pl
import pytest

import bnspec
from bnspec import Rule, State
from bnspec.mining import rules

COLUMNS = {"Sky": ["clear", "dark", "fog"], "Size": ["big", "small"], "Wet": ["yes", "no"], "Cold": ["yes", "no"]}


def random_rows(rng):
    gaps = {name: rng.choice([0, 0.1, 0.5]) for name in COLUMNS}
    rows = [{name: rng.choice(its) for name, its in COLUMNS.items()} for _ in range(rng.choice([20, 150]))]
    return [{name: None if rng.random() < gaps[name] else value for name, value in row.items()} for row in rows]


def naive_rules(rows, min_count):
    """Each rule with the rows that have its variables, and those of them with its antecedent, consequent and both."""

    def items(pairs):
        return frozenset(name if state == "yes" else State(name, state) for name, state in pairs)

    for names in (names for size in range(2, 5) for names in combinations(COLUMNS, size)):
        known = [row.items() for row in rows if all(row[name] for name in names)]
        for states in product(*([state for state in COLUMNS[name] if state != "no"] for name in names)):
            whole = set(zip(names, states, strict=True))
            for left in (set(left) for size in range(1, len(whole)) for left in combinations(whole, size)):
                counts = [sum(row >= part for row in known) for part in (left, whole - left, whole)]
                if counts[-1] >= min_count:
                    yield Rule(items(left), items(whole - left)), (len(known), *counts)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.usefixtures("either_kernel")
def test_a_rule_is_measured_over_the_rows_that_have_its_variables(seed, monkeypatch):
    monkeypatch.setattr(rules, "_BUFFER", 5)
    rng = random.Random(seed)
    rows = random_rows(rng)
    confidence, lift = Fraction(rng.randint(0, 5), 6), rng.choice([0, 1, Fraction(6, 5)])
    expected = {
        rule: pytest.approx((both / total, both / left, both * total / (left * right)))
        for rule, (total, left, right, both) in naive_rules(rows, 2)
        if Fraction(both, left) >= confidence and Fraction(both * total, left * right) >= lift
    }
    data = bnspec.Data.table(pl.DataFrame(rows))
    found = bnspec.mine(data, min_count=2, min_confidence=confidence, min_lift=lift)
    for listed in (found.rules, bnspec.filter_rules(found).rules):
        assert dict(zip(listed, listed.to_frame()["support", "confidence", "lift"].rows(), strict=True)) == expected
    supports = dict(zip(found.itemsets, found.itemsets.column("support"), strict=True))
    for rule, support in zip(found.rules, found.rules.column("support"), strict=True):
        assert supports[rule.antecedent | rule.consequent] == support


def test_a_report_gives_a_rule_one_confidence(write, bn):
    write("edu,income\nphd,high\nphd,high\nphd,low\nphd,\nphd,\nschool,low\n", "t.csv")
    model = write("""
        data t = table("t.csv")
        mine found from t {
          min_count: 2
          min_confidence: 60%
          consequent: income = high
        }
        assert confidence(edu = phd => income = high) in t = 2/3
        ask rules() in found
    """)
    status, out, _ = bn("run", model, "--steps")
    assert status == 0
    assert "2 / 3" in out
    assert "2 / 5" not in out
    assert "Some rows have no value for income." in out
    (row,) = json.loads(bn("run", model, "--format", "json")[1])["answers"][0]["blocks"][0]["rows"]
    assert (row["support"], row["confidence"]) == (0.5, 2 / 3)


LEAKS = """
var Storm, Poor, Leak
edge Storm, Poor -> Leak
data d {
  200 * {}
  200 * {Storm}
  199 * {Poor}
  1 * {Poor, Leak}
}
fit from d
"""


@pytest.mark.parametrize(("prior", "chance"), [("", Fraction(1, 600)), ("{ prior: 1 }", Fraction(1, 2))])
def test_a_row_that_no_case_reaches(prior, chance, load, bn):
    spec = load(LEAKS.rstrip() + prior)
    assert spec.ask("P(Leak | Storm, Poor)").value == chance
    assert spec.ask("P(Leak | not Storm, Poor)").value == Fraction(2, 202)
    (section,) = (
        its for its in json.loads(bn("run", "model.bn", "--format", "json")[1])["sections"] if its["kind"] == "fit"
    )
    assert section["blocks"][-1]["rows"] == [{"variable": ["Leak"], "given": ["Storm", "Poor"]}]


def test_such_a_row_makes_no_state_impossible(load):
    spec = load("var A\nvar S: a, b, c\nedge A -> S\ndata d {\n3 * {not A, S = a}\n{S = b}\n}\nfit from d")
    assert spec.ask("P(S | A)").value == {"a": Fraction(4, 7), "b": Fraction(2, 7), "c": Fraction(1, 7)}
