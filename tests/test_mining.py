import math
import random
import subprocess
import sys
from fractions import Fraction
from itertools import combinations

import pytest

import bnspec
from bnspec import Data, Rule
from bnspec.mining import rules, search


def random_baskets(rng):
    items = [f"i{n}" for n in range(rng.randint(2, 8))]
    chances = [rng.choice([0.15, 0.5, 0.8, 1]) for _ in items]
    baskets = [[item for item, p in zip(items, chances, strict=True) if rng.random() < p] for _ in range(40)]
    return [*baskets[: rng.randint(3, 40)] * rng.choice([1, 1, 3]), items]


def subsets(items, sizes):
    return [frozenset(subset) for size in sizes for subset in combinations(sorted(items), size)]


def naive_counts(baskets):
    items = set().union(*baskets)
    return {s: sum(s <= set(basket) for basket in baskets) for s in subsets(items, range(1, len(items) + 1))}


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.usefixtures("either_kernel")
def test_itemsets_and_rules_match_brute_force(seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng)
    counts, items = naive_counts(baskets), baskets[-1]
    optional = {
        "min_size": rng.randint(1, 2),
        "max_size": rng.randint(2, 5),
        "max_consequent": rng.randint(1, 2),
        "min_lift": rng.choice([Fraction(1), Fraction(11, 10)]),
        "keep": rng.choice(["closed", "maximal"]),
        "antecedent": rng.sample(items, len(items) - 1),
        "consequent": rng.sample(items, 2),
    }
    options = {name: value for name, value in optional.items() if rng.random() < 0.3}
    support, confidence = Fraction(rng.randint(1, 10), 20), Fraction(rng.randint(0, 6), 6)
    found = bnspec.mine(Data.baskets(baskets), min_support=support, min_confidence=confidence, **options)

    frequent = {itemset: count for itemset, count in counts.items() if count >= support * len(baskets)}
    absorbs = {"all": lambda *_: False, "closed": lambda a, b: frequent[a] == frequent[b], "maximal": lambda *_: True}
    reported = {
        itemset: count
        for itemset, count in frequent.items()
        if options.get("min_size", 1) <= len(itemset) <= options.get("max_size", 99)
        and not any(itemset < other and absorbs[options.get("keep", "all")](itemset, other) for other in frequent)
    }
    assert dict(zip(found.itemsets, found.itemsets.column("count"), strict=True)) == reported
    assert all((itemset in found.itemsets) == (itemset in reported) for itemset in counts)

    wanted = {
        Rule(itemset - right, right): (count, count / counts[itemset - right])
        for itemset, count in reported.items()
        for right in subsets(itemset, range(1, min(len(itemset), options.get("max_consequent", 99) + 1)))
        if count >= confidence * counts[itemset - right]
        and count * len(baskets) >= options.get("min_lift", 0) * counts[itemset - right] * counts[right]
        and itemset - right <= set(options.get("antecedent", items))
        and right <= set(options.get("consequent", items))
    }
    rows = found.rules.to_frame().select("antecedent", "consequent", "count", "confidence").rows()
    assert len(rows) == len(wanted)
    assert {Rule(frozenset(a), frozenset(b)): (count, share) for a, b, count, share in rows} == wanted
    assert all(rule in found.rules for rule in wanted)


@pytest.mark.parametrize("seed", range(15))
def test_candidates_and_pruned_follow_the_definition(seed, load):
    rng = random.Random(seed)
    baskets = random_baskets(rng)
    least = len(baskets) // 4 + 1
    rows = "".join(f"  {{{', '.join(basket)}}}\n" for basket in baskets)
    spec = load(f"data d {{\n{rows}}}\nmine m from d {{\n min_count: {least}\n max_size: 2\n keep: maximal\n}}")
    counts = naive_counts(baskets)
    for size in (2, 3, 4):
        level = [sorted(itemset) for itemset, count in counts.items() if count >= least and len(itemset) == size - 1]
        joined = {frozenset(a + b) for a, b in combinations(level, 2) if a[:-1] == b[:-1]}
        assert spec.ask(f"candidates({size}) in m").value == joined
        pruned = {c for c in joined if any(counts[subset] < least for subset in subsets(c, [size - 1]))}
        assert spec.ask(f"pruned({size}) in m").value == pruned


def test_the_join_ignores_case_and_accents(passes):
    passes("""
        data d {
          2 * {Água, banana}
          2 * {Água, Caju}
        }
        mine m from d { min_count: 2 }
        assert pruned(3) in m = {{Água, banana, Caju}}
    """)


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"min_support": 0.07, "min_confidence": 0.28}, 2),
        ({"min_support": 0.07000000000000002, "min_confidence": 0.28}, 0),
        ({"min_count": 7, "min_confidence": 0.2800000000000001}, 1),
        ({"min_count": 7, "min_confidence": 0, "min_lift": 4}, 2),
        ({"min_count": 7, "min_confidence": 0, "min_lift": 4 + Fraction(1, 10**30)}, 0),
    ],
)
def test_thresholds_are_inclusive_and_exact(options, count):
    data = Data.baskets([["tea", "milk"]] * 7 + [["milk"]] * 18 + [[]] * 75)
    assert len(bnspec.mine(data, **options).rules) == count


def test_every_measure_of_a_frame_matches_the_single_question(load):
    spec = load("""
        data d {
          4 * {A, B}
          3 * {A, C}
          2 * {B}
          {A, B, C}
        }
        mine m from d {
          min_count: 1
          min_confidence: 0
        }
    """)
    for row in spec["m"].rules.to_frame(joined=True).iter_rows(named=True):
        for name in ("support", "confidence", "lift", "leverage", "conviction", "sufficiency", "necessity"):
            single = spec.ask(f"{name}({{{row['antecedent']}}} => {{{row['consequent']}}}) in d").value
            assert row[name] == (None if single is None else pytest.approx(float(single)))


@pytest.mark.usefixtures("either_kernel")
def test_buffers_grow(monkeypatch):
    for module, name in [(search, "_FIRST_BUFFER"), (search, "_BUFFER"), (search, "PLAIN_WORK"), (rules, "_BUFFER")]:
        monkeypatch.setattr(module, name, 3)
    found = bnspec.mine(Data.baskets([range(8)] * 2), min_count=2, min_confidence=1)
    assert len(set(found.itemsets)) == 2**8 - 1
    assert len(set(found.rules)) == len(found.rules) == 3**8 - 2**9 + 1


@pytest.mark.parametrize(("what", "limit"), [("itemsets", 2**6 - 1), ("rules", 3**6 - 2**7 + 1)])
def test_the_limit_is_exact_and_never_cuts(what, limit):
    data, options = Data.baskets([range(6)]), {"min_confidence": 0} if what == "rules" else {}
    assert len(getattr(bnspec.mine(data, min_count=1, limit=limit, **options), what)) == limit
    with pytest.raises(bnspec.SpecError, match=f"more than {limit - 1} {what}.*raise `min_"):
        bnspec.mine(data, min_count=1, limit=limit - 1, **options)


def test_a_basket_of_ten_thousand_items():
    data = Data.baskets([range(10_000), [1, 2, 2, 2], [2, 1]])
    assert set(bnspec.mine(data, min_count=2).itemsets) == {frozenset("1"), frozenset("2"), frozenset("12")}
    with pytest.raises(bnspec.SpecError, match="more than 100,000 itemsets"):
        bnspec.mine(data, min_count=1, limit=100_000)


def test_more_items_and_baskets_than_sixteen_bits_hold():
    data = Data.baskets([["all", n, n + 1] for n in range(70_000)] + [["all", "x", "y"]] * 70_000)
    frame = bnspec.mine(data, min_count=2).itemsets.to_frame()
    assert frame["size"].value_counts().sort("size").rows() == [(1, 70_002), (2, 70_002), (3, 1)]
    assert frame.filter(size=3)["count"].item() == 70_000


def test_long_and_wide_baskets_match_counting_by_sets():
    rng = random.Random(0)
    baskets = [rng.sample(range(300), rng.choice([2, 10, 10, 10, 70])) for _ in range(600)]
    holders = {str(item): {n for n, basket in enumerate(baskets) if item in basket} for item in range(300)}
    found = bnspec.mine(Data.baskets(baskets), min_count=9).itemsets
    wanted, level = {}, {(item,): rows for item, rows in holders.items()}
    while level := {itemset: rows for itemset, rows in level.items() if len(rows) >= 9}:
        wanted |= {frozenset(itemset): len(rows) for itemset, rows in level.items()}
        level = {
            (*itemset, item): shared
            for itemset, rows in level.items()
            for item in holders
            if item > itemset[-1] and len(shared := rows & holders[item]) >= 9
        }
    assert max(map(len, wanted)) > 2
    assert dict(zip(found, found.column("count"), strict=True)) == wanted


def test_the_result_ignores_the_order_of_rows_and_the_number_of_threads(monkeypatch):
    rng = random.Random(1)
    baskets = [rng.sample(range(25), 9) for _ in range(9000)]
    first = bnspec.mine(Data.baskets(baskets), min_count=100, min_confidence=0.3).rules.to_frame()
    monkeypatch.setattr("bnspec.workspace.threads.PARALLEL_WORK", math.inf)
    shuffled = [basket[::-1] for basket in reversed(baskets)]
    assert len(first) > 1000
    assert first.equals(bnspec.mine(Data.baskets(shuffled), min_count=100, min_confidence=0.3).rules.to_frame())


def test_classroom_data_loads_no_heavy_library(write):
    path = write("data d {\n 30 * {A, B, C}\n 20 * {A}\n}\nmine m from d {\n min_count: 2\n min_confidence: 0.5\n}")
    script = f"import sys; from bnspec.cli.main import main; main(['run', {str(path)!r}]); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "12 rules" in out
    assert not {"numba", "polars", "scipy"} & set(out.split())
