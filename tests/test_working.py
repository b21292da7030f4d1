"""The working must be true: every formula in it is evaluated here, term by term."""

import math
import random
import re
from fractions import Fraction
from functools import reduce
from itertools import product
from pathlib import Path

import pytest
from models import RandomNetwork

import bnspec
from bnspec.emit.documents import render
from bnspec.model import formulas
from bnspec.model.answers import Figure, Report, Sentence, Table, View, Worked
from bnspec.model.events import And, Is, Not, Or, holds
from bnspec.model.locales import FOLDER

OPERATIONS = {"+": Fraction.__add__, "−": Fraction.__sub__, "×": Fraction.__mul__, "": Fraction.__mul__}


class SymbolicError(Exception):
    """The term speaks of a variable in general, or of something other than a probability."""


def evaluate(term, worlds, bound=None):
    bound = bound or {}

    def mass(parts):
        events = []
        for part in parts:
            name = getattr(part, "variable", part) if isinstance(part, str | formulas.Ranging) else None
            if (name is not None and name not in bound) or (name is None and not isinstance(part, Is | Not | And | Or)):
                raise SymbolicError
            events.append(Is(name, (bound[name],)) if name else part)
        return sum(p for world, p in worlds if holds(And(tuple(events)), lambda e, w=world: w[e.variable] in e.states))

    match term:
        case int() | Fraction():
            return Fraction(term)
        case formulas.Outcome(value) if value is not None and math.isfinite(value):
            return Fraction(value)
        case formulas.Series(operator, terms):
            return reduce(OPERATIONS[operator], (evaluate(part, worlds, bound) for part in terms))
        case formulas.Ratio(top, bottom):
            return evaluate(top, worlds, bound) / evaluate(bottom, worlds, bound)
        case formulas.Apply("P", arguments, given):
            return Fraction(mass([*arguments, *given])) / mass(given)
        case formulas.SumOver(variables, body):
            names = [getattr(variable, "variable", variable) for variable in variables]
            states = (sorted({world[name] for world, _ in worlds}) for name in names)
            return sum(evaluate(body, worlds, bound | dict(zip(names, its, strict=True))) for its in product(*states))
    raise SymbolicError


def values_in(formula, worlds):
    for term in formula.terms:
        try:
            yield evaluate(term, worlds)
        except (SymbolicError, ZeroDivisionError):
            continue


def worked(load, text, question, options=""):
    outcome = load(f"{text}\nask {question} {options}").run(View(steps=True))
    return None if outcome.failed else outcome.report.answers[0]


@pytest.mark.parametrize("method", ["", "enumeration", "elimination", "frequencies"])
@pytest.mark.parametrize("seed", range(15))
def test_every_step_of_a_probability_is_true(method, seed, load):
    rng = random.Random(seed)
    model, checked = RandomNetwork(rng, rng.randint(2, 5)), 0
    for _ in range(12):
        target, *others = rng.sample(list(model.states), len(model.states))
        asked = rng.choice([target, f"{target} = a", f"{target} = b", model.event(rng, 1)[0]])
        do = {others.pop(): "a"} if rng.random() < 0.2 else {}
        given = [f"{node} = {rng.choice('ab')}" for node in others[: rng.randint(0, 3)]]
        given += [model.event(rng, 1)[0]] * (rng.random() < 0.2) + [f"do({node} = a)" for node in do]
        question = f"P({asked}{' | ' * bool(given)}{', '.join(given)})"
        answer = worked(load, model.text, question, f"{{ method: {method} }}" * bool(method))
        if answer is None:
            continue
        worlds, steps = list(model.worlds(do)), answer.steps
        equations = [block for block in steps if isinstance(block, formulas.Formula)]
        for formula in equations:
            assert len(set(values_in(formula, worlds))) <= 1, (question, formula)
        results = [f.terms[-1].value for f in equations if isinstance(f.terms[-1], formulas.Outcome)]
        expected = list(answer.value.values()) if isinstance(answer.value, dict) else [answer.value]
        # An intervention's results are found in the cut graph, and then restated with `do`.
        assert results == expected * (2 if do else 1), question
        for row in (row for block in steps if isinstance(block, Table) for row in block.rows):
            assert len({evaluate(cell.term, worlds) for cell in row if isinstance(cell, Worked)}) == 1, question
        for locale in ("en", "pt-BR"):
            assert render(Report("", locale, answers=[answer]), "text").count("=") > 1
        checked += 1
    assert checked


@pytest.mark.parametrize("name", ["confidence", "lift", "leverage", "conviction", "sufficiency", "necessity"])
@pytest.mark.parametrize("seed", range(6))
def test_every_step_of_a_measure_is_true(name, seed, load):
    model = RandomNetwork(random.Random(seed), 4)
    answer = worked(load, model.text, f"{name}(V0 = a => V1 = b | V2 != a)")
    if answer is None:
        answer = worked(load, model.text, f"{name}(V0 = a => V1 = b)")
    (formula,) = (block for block in answer.steps if isinstance(block, formulas.Formula))
    assert formula.terms[-1].value == answer.value
    assert set(values_in(formula, list(model.worlds()))) <= {answer.value}
    assert "{" not in render(Report("", "pt-BR", answers=[answer]), "text").replace("∈ {", "")


def test_a_frequency_tree_adds_up(load):
    text = "var Bad, Fails\ncpt Bad = 0.001\ncpt Fails | Bad {\n true: 0.99\n false: 0.05\n}"
    (tree,) = (
        b for b in worked(load, text, "P(Bad | Fails)", "{ method: frequencies }").steps if isinstance(b, Figure)
    )
    assert [lines[0] for lines in tree.labels.values()] == [100_000, 100, 99, 1, 99_900, 4_995, 94_905]


def test_a_drawing_of_d_separation_shades_the_given_and_marks_an_open_path(load):
    answer = load("var A, B, C, D\nedge A, B -> C -> D").ask("dsep(A, B | D)", steps=True)
    (figure,) = (block for block in answer.steps if isinstance(block, Figure))
    assert (set(figure.observed), set(figure.marked)) == ({"D"}, {bnspec.Edge("A", "C"), bnspec.Edge("B", "C")})
    assert "its descendant D is observed" in render(Report("", "en", answers=[answer]), "text")


@pytest.mark.parametrize("seed", range(10))
def test_the_levels_of_apriori_end_in_the_itemsets_that_were_mined(seed, load):
    rng = random.Random(seed)
    rows = "\n".join("{" + ", ".join(item for item in "ABCDE" if rng.random() < 0.6) + "}" for _ in range(10))
    spec = load(f"data d {{\n{rows}\n}}\nmine m from d {{\nmin_count: {rng.randint(2, 5)}\nmin_confidence: 70%\n}}")
    answer = spec.ask("itemsets() in m", steps=True)
    counted = [row for b in answer.steps if isinstance(b, Table) and "frequent" in b.columns for row in b.rows]
    assert {row[0] for row in counted if row[-1] == Sentence("yes")} == set(answer.value)
    assert all(row[2] == spec.ask(f"count({', '.join(row[0])}) in d").value for row in counted)
    assert next(b for b in answer.steps if getattr(b, "key", "") == "savings").values["count"] == len(counted)
    for table in (b for b in spec.ask("rules() in m", steps=True).steps if isinstance(b, Table)):
        assert all((row[1] in spec["m"].rules) == (row[-1] == Sentence("split_kept")) for row in table.rows)


def test_working_that_is_too_long_is_summarised_and_says_so(write, bn):
    names = [f"X{i}" for i in range(200)]
    chain = "".join(f"cpt X{i + 1} | X{i} = noisy_or(0.9, leak: 0.05)\n" for i in range(199))
    write(
        f"var {', '.join(names)}\ncpt X0 = 0.5\n{chain}"
        "data d = sample(300)\nmine m from d {\nmin_support: 30%\nmax_size: 3\n}"
    )
    questions = ["P(X0 | X199)", "dsep(X0, X199)", "factorization()", "cpdag()", "mpe(X5)", "itemsets() in m"]
    for question in questions:
        status, out, _ = bn("ask", "model.bn", question, "--steps")
        assert status == 0
        assert re.search("too (long|large|many)|more", out)
        assert out.count("\n") < 80


def test_every_phrase_that_the_code_names_is_in_the_locale():
    source = "".join(path.read_text("utf-8") for path in Path(bnspec.__file__).parent.rglob("*.py"))
    named = set(re.findall(r'(?:Sentence|say)\(\s*"(\w+)"[,)]', source))
    assert len(named) > 150
    assert named <= set(re.findall(r"(?m)^(\w+) =", (FOLDER / "en.toml").read_text("utf-8")))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("P(B | do(A))", "P(B | do(A)) = 0.65"),
        ("confidence(A => B | C)", "Among the cases with C: Of the cases with A, 90.0% also have B."),
        ("map(A, C)", "4 joint states tie for first place"),
        ("adjustment(C, B)", "No back-door path joins them."),
    ],
)
def test_the_working_keeps_the_terms_of_the_question(question, words, write, bn):
    rows = "true, true: 0.9\ntrue, false: 0.4\nelse: 0.2"
    model = write(f"var A, B, C\ncpt A = 0.5, 0.5\ncpt C = 0.5, 0.5\ncpt B | A, C {{\n{rows}\n}}")
    assert words in " ".join(bn("ask", model, question, "--steps")[1].split()).replace("13/20 = ", "")
