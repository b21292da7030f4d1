"""Specs and answers as Python objects."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

MODEL = "var X\ncpt X = 0.25\n"


def test_an_answer_is_true_only_if_it_is_true(load):
    spec = load(MODEL)
    assert spec.ask("P(X) < 0.5")
    assert not spec.ask("P(X) < 1e-12")
    for question in ("P(X)", "parents(X)", "0/0"):
        with pytest.raises(TypeError, match="neither true nor false"):
            bool(spec.ask(question))


def test_an_answer_equals_its_value(load):
    answer = load(MODEL).ask("P(X)")
    assert (answer == Fraction(1, 4), answer != 0.25, answer == 0.5) == (True, False, False)
    assert load("var X\ncpt X = 0.3").ask("P(X)") == 0.3


def test_a_run_is_true_only_if_it_passed(load):
    assert load(MODEL + "assert P(X) < 0.5").run()
    assert not load(MODEL + "assert P(X) > 0.5").run()


@pytest.mark.parametrize("attempt", range(5))
def test_threads_share_a_fresh_spec(attempt, load, write):
    write("a,b\n" * 600 + "a\nb\nc\n" * 200, "d.csv")
    spec = load("""
        data d = baskets("d.csv")
        data e = d where a
        mine m from d {
          min_count: 1
          min_confidence: 0.5
        }
        learn g from d
        fit from d { graph: g }
    """)
    expected = {"count(a) in d": 800, "size(e)": 800, "size(rules() in m)": 2, "P(c) > 0": True, "size(d)": 1200}
    questions = list(expected)[attempt:] + list(expected) * 2
    together = threading.Barrier(len(questions))

    def ask(question):
        together.wait()
        return spec.ask(question).value

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(questions)) as pool:
            assert list(pool.map(ask, questions)) == [expected[question] for question in questions]
    finally:
        sys.setswitchinterval(interval)
