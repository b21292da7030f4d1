import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from models import RandomNetwork, column
from statsmodels.stats.multitest import multipletests

import bnspec
from bnspec import Data, Edge
from bnspec.structure.consistency import markov_tests

TRUTH = """
var Sky: clear, cloudy, dark
var Rain, Tap, Wet, Slip
cpt Sky = 0.5, 0.3, 0.2
cpt Tap = 0.3
cpt Rain | Sky {
  clear: 0.05
  cloudy: 0.4
  dark: 0.8
}
cpt Wet | Rain, Tap = noisy_or(0.9, 0.7, leak: 0.05)
cpt Slip | Wet = noisy_or(0.6, leak: 0.05)
data d = sample(8000, seed: 1)
"""


@pytest.fixture
def survey(load):
    """Rows drawn from TRUTH, also saved as survey.csv."""
    data = load(TRUTH)["d"]
    frame = pl.DataFrame({name: np.array(states)[column(data, name)] for name, states in data.states.items()})
    frame.write_csv("survey.csv")
    return frame


def family_score(frame, child, parents, score):
    states = {name: frame[name].n_unique() for name in (child, *parents)}
    rows, cells = math.prod(states[parent] for parent in parents), Counter(frame.select(*parents, child).rows())
    totals = Counter()
    for cell, count in cells.items():
        totals[cell[:-1]] += count
    if score == "bic":
        fit = sum(count * math.log(count / totals[cell[:-1]]) for cell, count in cells.items())
        return fit - math.log(len(frame)) / 2 * rows * (states[child] - 1)
    a, b = 1 / rows, 1 / (rows * states[child])
    marginal = sum(math.lgamma(a) - math.lgamma(a + total) for total in totals.values())
    return marginal + sum(math.lgamma(b + count) - math.lgamma(b) for count in cells.values())


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("score", ["bic", "bdeu"])
@pytest.mark.usefixtures("either_kernel")
def test_the_order_search_finds_the_best_graph_of_all(seed, score):
    rng, columns = np.random.default_rng(seed), {}
    for name in rng.permutation(list("ABCD")).tolist():
        values = rng.integers(rng.choice([2, 3]), size=900)
        for cause in columns.values():
            values = np.where(rng.random(900) < rng.choice([0, 0.45]), cause % 2, values)
        columns[name] = values
    frame = pl.DataFrame({name: np.array(list("abc"))[values] for name, values in columns.items()})
    scores = {
        (child, parents): family_score(frame, child, parents, score)
        for child in "ABCD"
        for size in range(4)
        for parents in combinations(sorted(set("ABCD") - {child}), size)
    }
    best = max(
        sum(
            max(s for (c, p), s in scores.items() if c == child and set(p) <= set(order[:i]))
            for i, child in enumerate(order)
        )
        for order in permutations("ABCD")
    )
    learnt = bnspec.learn(Data.table(frame), score=score).dag.parents
    assert sum(scores[family] for family in learnt.items()) == pytest.approx(best)


@pytest.mark.parametrize("options", ["", "method: pc", "score: bdeu"])
def test_learn_recovers_the_class_and_answers_graph_questions(options, passes):
    passes(f"""{TRUTH}
learn net from d {{ {options} }}
assert edges() in net = cpdag() and cpdag() in net = {{Sky -- Rain, Rain -> Wet, Tap -> Wet, Wet -> Slip}}
assert equivalent(net, network) and (dsep(Sky, Tap) and blanket(Tap) = {{Rain, Wet}}) in net
assert consistent(d) in net
""")


@pytest.mark.parametrize("method", ["score", "pc"])
def test_knowledge_constrains_the_search(method, survey):
    def learn(**knowledge):
        return bnspec.learn(Data.table(survey), method=method, **knowledge)

    assert learn().undirected == {("Rain", "Sky")}
    assert ("Sky", "Rain") in learn(context=["Sky"]).directed
    assert ("Rain", "Sky") in learn(order=["Rain", "Sky"]).directed
    assert ("Sky", "Tap") in learn(required=[("Sky", "Tap")]).directed
    assert not learn(forbidden=[("Wet", "Slip"), ("Slip", "Wet")]).dag.adjacent("Wet", "Slip")
    assert "Slip" not in learn(order=["Slip", ["Rain", "Tap"]]).dag.descendants(["Rain", "Tap"])
    with pytest.raises(bnspec.SpecError, match="before itself"):
        learn(order=["Rain", "Wet"], required=[("Wet", "Slip"), ("Slip", "Rain")])


@pytest.mark.parametrize("method", ["score", "pc"])
def test_missing_values_cost_no_edge_and_add_none(method, survey):
    rng = np.random.default_rng(0)
    holed = survey.with_columns(pl.when(pl.Series(rng.random(8000) > 0.15)).then(name) for name in survey.columns)
    assert bnspec.learn(Data.table(holed), method=method).edges() == bnspec.learn(Data.table(survey)).edges()


def test_stability_is_seeded_and_ignores_the_order_of_rows_and_columns(survey):
    few = survey.head(150)
    first = bnspec.learn(Data.table(few), stability=20).stability
    assert first == bnspec.learn(Data.table(few.reverse().select(few.columns[::-1])), stability=20).stability
    assert any(first != bnspec.learn(Data.table(few), stability=20, seed=seed).stability for seed in (2, 3, 4))
    assert min(first.values()) < 0.9
    assert bnspec.learn(Data.table(survey), stability=20).stability[Edge("Tap", "Wet")] >= 0.9


def test_a_name_that_rests_on_an_unstable_arrow_says_so(load, bn):
    text = """
        var A, Rare, B, C
        cpt A = 0.4
        cpt Rare = 0.3
        cpt B | A, Rare = noisy_or(0.7, {strength}, leak: 0.1)
        cpt C | B = noisy_or(0.7, leak: 0.1)
        data d = sample(1500, seed: 3)
        mine m from d {{
          min_support: 5%
          min_confidence: 10%
        }}
        filter f from m {{ stability: 30 }}
    """
    firm = load(text.format(strength=0.7))["f"].finding("A", "C")
    assert (firm.verdict, firm.shaky) == ("redundant", None)
    fragile = load(text.format(strength=0.13))["f"].finding("A", "C")
    assert fragile.verdict == "redundant"
    assert fragile.shaky[1] < 0.8
    assert "which is unstable" in bn("ask", "model.bn", "verdict(A => C) in f")[1]


def test_a_near_duplicate_leaves_a_pair_inconclusive_and_is_named(load, bn):
    spec = load("""
        data d {
          1500 * {Pen, Cap, Ink}
          500 * {Pen, Cap}
          1 * {Pen}
          1 * {Cap, Ink}
          800 * {Ink}
          4000 * {}
        }
        mine m from d {
          min_support: 5%
          min_confidence: 10%
        }
        filter f from m { order: Pen, Cap, Ink }
    """)
    assert {spec["f"].finding(item, "Ink").verdict for item in ("Pen", "Cap")} == {"direct", "inconclusive"}
    assert "is nearly a duplicate of" in bn("ask", "model.bn", "rules() in f")[1]


def test_fit_counts_and_adds_the_prior(write, passes):
    write("Smoker,Level\nyes,high\nyes,high\nyes,low\nno,low\n,low\n", "rows.csv")
    model = """
        var Smoker: no, yes
        var Level: low, mid, high
        var Alarm
        edge Smoker -> Level -> Alarm
        cpt Alarm | Level = when Level = high
        data d = table("rows.csv")
    """
    passes(model + "fit from d\nassert P(Smoker = yes) = 4/6 and P(Alarm | Smoker = yes) = 3/6")
    passes(model + "fit from d { prior: 0 }\nassert P(Smoker = yes) = 3/4 and P(Level = mid) = 0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var Sky: clear, dark\nfit from s", "`Sky = cloudy`, which is not among its declared states"),
        ("var Skye: clear, dark\nfit from s", "did you mean `Sky`"),
        (
            "var Rain, Wet\nedge Rain -> Wet\ndata t = s where Rain\nfit from t { prior: 0 }",
            "no row has `Rain = false`",
        ),
        ("var Rain\ndata t = sample(10)\nfit from t", "depends on itself"),
        ("var Rain, Wet\nedge Rain -> Wet\nlearn g from s\nfit from s { graph: g }", "edges of its own"),
        ("fit from s", "nothing to fit"),
        ("var Rain\nfit from s\nfit from s", "given twice"),
    ],
)
@pytest.mark.usefixtures("survey")
def test_what_cannot_be_fitted_is_one_clear_error(text, message, write, bn):
    status, out, _ = bn("check", write(f'data s = table("survey.csv")\n{text}\nask parameters()'), "--format", "json")
    (error,) = json.loads(out)["diagnostics"]
    assert status == 1
    assert message in error["message"] + error["hint"]


@pytest.mark.usefixtures("survey")
def test_a_learnt_and_fitted_network_is_queried_used_and_written_out(write, bn, passes):
    write('data s = table("survey.csv")\nlearn net from s\nfit from s { graph: net }\n', "learnt.bn")
    assert bn("convert", "learnt.bn", "frozen.bn") == (0, "", "")
    passes("""
        use "learnt.bn"
        use "frozen.bn" as frozen
        assert P(Slip | Wet) ~ 0.6 and marginals(Slip) = marginals(Slip) in frozen
    """)
    data = Data.table("survey.csv")
    bnspec.save(bnspec.fit(data, bnspec.learn(data)), "python.bn")
    assert Path("python.bn").read_text("utf-8") == Path("frozen.bn").read_text("utf-8")
    assert "5 of the 5 tables were estimated from s" in bn("run", "learnt.bn", "--tables", "out")[1]
    assert Path("out/net.edges.csv").read_text().count("true") == 3


@pytest.mark.parametrize("seed", range(5))
def test_a_saved_network_reads_back_exactly(seed, load):
    network = load(RandomNetwork(random.Random(seed), 5).text).network
    bnspec.save(network, "copy.bn")
    copy = bnspec.load("copy.bn").network
    assert (copy.states, copy.dag.parents) == (network.states, network.dag.parents)
    assert all(copy.tables[name].tolist() == table.tolist() for name, table in network.tables.items())
    assert isinstance(copy.tables["V0"].flat[0], Fraction)


def test_consistent_accepts_the_truth_and_names_what_a_wrong_graph_misses(load, write, bn):
    spec = load(TRUTH + "graph wrong { Sky -> Rain -> Wet -> Slip, Tap }\ndata few = sample(12)")
    assert spec.ask("consistent(d)").value
    with pytest.raises(bnspec.SpecError, match="too little data"):
        spec.ask("consistent(few)")
    tested, _, untested = markov_tests(spec["wrong"].dag, spec["d"], "g", 0.01)
    assert not untested
    assert [t.adjusted_p for t in tested] == pytest.approx(
        multipletests([t.outcome.p for t in tested], method="holm")[1]
    )
    out = bn("check", write(Path("model.bn").read_text() + "\nassert consistent(d) in wrong"))[1]
    assert "dsep(Tap, Rain | Wet)" in out


@pytest.mark.parametrize("score", ["bic", "bdeu"])
@pytest.mark.parametrize("seed", range(4))
def test_the_size_of_the_blocks_changes_no_graph(seed, score, monkeypatch):
    rng = np.random.default_rng(seed)
    columns = {"V0": rng.integers(3, size=1500)}
    for number in range(1, 7):
        causes = sum(columns[name] for name in rng.permutation(list(columns))[:3])
        columns[f"V{number}"] = (causes + (rng.random(1500) < 0.2)) // 2 % (2 + number % 2)
    blanks = {name: rng.random(1500) < 0.05 * (seed % 2) * (place % 2) for place, name in enumerate(columns)}
    data = bnspec.Data.table(pl.DataFrame({name: np.where(blanks[name], np.nan, its) for name, its in columns.items()}))
    found = []
    for words in (5, 4096):
        monkeypatch.setattr("bnspec.structure.boss._BLOCK", words)
        found.append(bnspec.learn(data, score=score).edges())
    assert found[0] == found[1]
    assert len(found[0]) > 5


def parity(causes, noise, rows):
    """`Z` is mostly the parity of its causes, which no pair of variables shows. The graph `empty` has no edge."""
    names = [f"V{n:02}" for n in range(causes + noise)]
    parents = random.Random(noise).sample(names, causes)
    table = "".join(
        f"{', '.join(states)}: {0.8 if states.count('true') % 2 else 0.2}\n"
        for states in product(["true", "false"], repeat=causes)
    )
    priors = "".join(f"cpt {name} = 0.5\n" for name in names)
    text = f"var Z, {', '.join(names)}\n{priors}cpt Z | {', '.join(parents)} {{\n{table}}}\ndata d = sample({rows})\n"
    return text + f"graph empty {{ Z, {', '.join(names)} }}\n", {"Z", *parents}


@pytest.mark.parametrize(("causes", "noise", "rows"), [(2, 0, 200), (2, 25, 2000), (3, 0, 500), (3, 9, 3000)])
def test_consistent_finds_and_names_a_joint_dependence(causes, noise, rows, load):
    text, guilty = parity(causes, noise, rows)
    spec = load(text)
    assert spec.ask("consistent(d)").value is True
    assert spec.ask("consistent(d) in empty").value is False
    (claim, _, _), *_ = markov_tests(spec["empty"].dag, spec["d"], "g", 0.01).rejected
    assert {claim.variable, *claim.others} == guilty


@pytest.mark.parametrize("test", ["g", "chi2"])
def test_joint_tests_keep_their_level_on_skewed_and_sparse_data(test, load):
    chances = []
    for seed in range(40):
        rng = random.Random(seed)
        model = RandomNetwork(rng, 9, weights=(1, 1, 5, 40), density=0.2)
        spec = load(f"{model.text}data d = sample({rng.choice([1000, 8000])}, seed: {seed})")
        tested = markov_tests(spec.network.dag, spec["d"], test, 0.01).tested
        chances += [outcome.p for claim, outcome, _ in tested if len(claim.others) > 1]
    assert len(chances) > 1000
    assert 0.02 < np.mean(np.array(chances) < 0.05) < 0.08
    assert min(chances) > 0.01 / len(chances)
