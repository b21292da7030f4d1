"""A question is exact when the tables that it needs are small, whatever else the model holds."""

import random
from fractions import Fraction

import pytest
from models import RandomNetwork

import bnspec
from bnspec.inference import network


def bystanders(count, parent=None):
    table = f"| {parent} = uniform" if parent else "= 0.5"
    return "".join(f"var Z{n}\ncpt Z{n} {table}\n" for n in range(count))


def chain(count, first="0.3", rows=("0.9", "0.2")):
    tables = (f"cpt V{n} | V{n - 1} {{\n  true: {rows[0]}\n  false: {rows[1]}\n}}\n" for n in range(1, count))
    return f"var {', '.join(f'V{n}' for n in range(count))}\ncpt V0 = {first}\n{''.join(tables)}"


def outcome(spec, question):
    try:
        return repr(spec.ask(question).value)
    except bnspec.SpecError as error:
        return error.diagnostics[0].code


@pytest.mark.parametrize("seed", range(20))
def test_unrelated_variables_change_no_answer(seed, load):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 5)
    small, apart, below = (load(model.text + more) for more in ("", bystanders(40), bystanders(40, "V0")))
    for _ in range(5):
        one, other, given = (model.event(rng, 1)[0] for _ in range(3))
        for question in (
            f"P({one} | {given})",
            f"P(V1 | {given}, do(V2 = a))",
            f"leverage({one} => {other}) - lift({one} => {other} | {given})",
            f"map(V3, V4 | {given})",
            "independent(V0, V1 | V2)",
        ):
            assert outcome(small, question) == outcome(apart, question) == outcome(below, question), question
    assert repr(apart.ask("marginals()").value).startswith(repr(small.ask("marginals()").value)[:-1])


def test_a_small_part_of_a_large_model_is_exact(passes):
    passes(
        chain(60, first="0.9999999999")
        + """
var Die: 1..3
cpt Die = uniform
assert P(V0) < 1 and 1 - P(V0) = 1e-10
assert P(V59 | V58) - 0.9 = 0 and P(V59 | V58) != 0.9000000000001
assert P(V59 | do(V57)) = 0.83 and P(V59 | do(V57)) != 0.8300000000001
assert P(Die = 1) != 0.333333333333333333
"""
    )


def test_ties_in_a_small_part_are_exact(load):
    spec = load("var Coin\ncpt Coin = 0.49999999999999\n" + chain(60))
    assert bnspec.State("Coin", "false") in spec.ask("mpe()").value


def test_fitted_and_converted_tables_stay_exact(write, bn):
    model = write("var A\ndata d {\n{A}\n3 * {}\n}\nfit from d\n" + bystanders(40))
    assert bn("convert", model, "frozen.bn")[0] == 0
    for path in (model, "frozen.bn"):
        assert bnspec.load(path).ask("P(A)").value == Fraction(1, 3)


@pytest.mark.parametrize("seed", range(20))
def test_in_floats_rounding_is_no_difference(seed, load, monkeypatch):
    monkeypatch.setattr(network, "MAX_EXACT_VARIABLES", 0)
    rng = random.Random(seed)
    spec = load(chain(50) + f"var A, B\ncpt A = {rng.random():.3f}\ncpt B = {rng.random():.3f}")
    for difference in (
        "leverage(A => B)",
        "leverage(A => V49)",
        "P(A, V49) - P(A) * P(V49)",
        "P(V49) + P(not V49) - 1",
        "lift(B => V30) - 1",
    ):
        assert isinstance(value := spec.ask(difference).value, float)
        assert value == 0, difference


def test_in_floats_a_small_difference_is_kept(load, monkeypatch):
    monkeypatch.setattr(network, "MAX_EXACT_VARIABLES", 0)
    assert load("var Safe\ncpt Safe = 0.9999999999").ask("1 - P(Safe)").value == pytest.approx(1e-10, rel=1e-5, abs=0)


def test_arithmetic_on_very_long_fractions(load):
    digits = "0." + "1234567891" * 25
    spec = load(chain(30, digits, (digits, "0.5")))
    assert spec.ask("P(V29) * P(V28) * P(V27)").value == pytest.approx((0.5 / (1.5 - float(digits))) ** 3)


def test_whole_model_questions_on_a_long_chain(load):
    spec = load(chain(10_000))
    assert spec.ask("marginals(V0)").value["V9999"]["true"] == pytest.approx(2 / 3)
    assert spec.ask("mpe(V0)").value == {f"V{n}" for n in range(1, 10_000)}
    assert spec.ask(f"P(V9999 | {', '.join(f'do(V{n})' for n in range(9_999))})").value == Fraction(9, 10)
    assert all(spec.ask(f"P(V{n + 1} | do(not V{n}))").value == Fraction(1, 5) for n in range(0, 9_999, 5))


def test_events_over_many_states(load):
    spec = load("var D: 1..100000\ncpt D = uniform\ndata d = sample(50)")
    assert spec.ask("P(D > 5)", steps=True).value == pytest.approx(0.99995)
    assert spec.ask(f"P(D in {{{', '.join(map(str, range(50_001, 70_001)))}}} | D > 50000)").value == pytest.approx(0.4)
    assert spec.ask("count(D > 0) in d").value == 50


def test_evidence_that_is_unrelated_or_screened_off_leaves_an_answer_exact(load):
    spec = load(chain(50, rows=("0.7", "0")) + "var Y\ncpt Y = 0.3")
    for question, value in {"Y | V49": "3/10", "Y | V49 or V48": "3/10", "V49 | V48": "7/10"}.items():
        assert repr(spec.ask(f"P({question})").value) == repr(Fraction(value))
    for question in ("Y | V49, not V3", "V49 | V48, not V0"):
        assert outcome(spec, f"P({question})") == "E402"


def test_many_unrelated_variables_with_one_state(load):
    spec = load("".join(f"var X{n}\ncpt X{n} = 0.3\nvar K{n}: a\ncpt K{n} = 1\n" for n in range(4000)))
    found = spec.ask("marginals(X1)").value
    assert (found["X0"]["true"], found["X1"]["true"], found["K9"]) == (Fraction(3, 10), 1, {"a": 1})
