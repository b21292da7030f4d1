import math
import pickle
import random
from collections import Counter
from fractions import Fraction
from functools import partial

import pytest
from models import RandomNetwork

import bnspec
from bnspec.inference import network


@pytest.fixture(params=["fractions", "floats"])
def close(request, monkeypatch):
    """Choose the arithmetic, and return how closely it must agree."""
    if request.param == "fractions":
        return lambda found, wanted: isinstance(found, Fraction) and found == wanted
    monkeypatch.setattr(network, "MAX_EXACT_VARIABLES", 0)
    return lambda found, wanted: isinstance(found, float) and math.isclose(found, wanted, rel_tol=1e-12)


@pytest.mark.parametrize("seed", range(25))
def test_probabilities_match_enumeration(seed, load, close):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 5)
    spec = load(model.text)
    for _ in range(12):
        (target, in_target), (given, in_given) = model.event(rng), model.event(rng)
        do = {rng.choice(list(model.states)): "b"} if rng.random() < 0.3 else {}
        question = f"P({target} | {given}{''.join(f', do({node} = b)' for node in do)})"
        worlds = [(world, p) for world, p in model.worlds(do) if in_given(world)]
        if total := sum(p for _, p in worlds):
            assert close(spec.ask(question).value, sum(p for world, p in worlds if in_target(world)) / total), question
        else:
            with pytest.raises(bnspec.SpecError, match="cannot condition"):
                spec.ask(question)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.usefixtures("close")
def test_mpe_and_map_match_enumeration_with_ties_to_the_first(seed, load):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 5)
    spec = load(model.text)
    worlds = list(model.worlds())
    observed = rng.choice(list(model.states))
    state = max(worlds, key=lambda entry: entry[1])[0][observed]
    others = [node for node in model.states if node != observed]
    some = sorted(rng.sample(others, 2))
    for asked, question in [
        (others, f"mpe({observed} = {state})"),
        (some, f"map({some[1]}, {some[0]} | {observed} = {state})"),
    ]:
        totals = Counter()
        for world, p in worlds:
            totals[tuple((node, world[node]) for node in asked)] += p * (world[observed] == state)
        assert spec.ask(question).value == set(max(sorted(totals), key=totals.get))


@pytest.mark.parametrize("seed", range(10))
def test_measures_and_independence_match_their_definitions(seed, load):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 4)
    spec, worlds = load(model.text), list(model.worlds())

    def p(test):
        return sum(weight for world, weight in worlds if test(world))

    a, b = p(lambda w: w["V0"] == "a"), p(lambda w: w["V1"] == "a")
    both = p(lambda w: w["V0"] == w["V1"] == "a")
    definitions = {
        "confidence": lambda: both / a,
        "lift": lambda: both / (a * b),
        "leverage": lambda: both - a * b,
        "conviction": lambda: (1 - b) / (1 - both / a),
        "sufficiency": lambda: (both / a) / ((b - both) / (1 - a)),
        "necessity": lambda: (1 - both / a) / (1 - (b - both) / (1 - a)),
    }
    for name, definition in definitions.items():
        found = spec.ask(f"{name}(V0 = a => V1 = a)").value
        try:
            assert found == definition()
        except ZeroDivisionError:
            assert found in (None, math.inf)

    def mass(world, *nodes):
        return p(lambda other: all(other[node] == world[node] for node in nodes))

    factorises = all(
        mass(w, "V0", "V1", "V2") * mass(w, "V2") == mass(w, "V0", "V2") * mass(w, "V1", "V2") for w, _ in worlds
    )
    assert spec.ask("independent(V0, V1 | V2)").value == factorises


def test_python_api(load):
    spec = load("""
        var Rain, Wet
        cpt Rain = 0.2
        cpt Wet | Rain = noisy_or(0.5, leak: 0.2)
    """)
    assert spec.network.posterior("Rain", {"Wet": "true"}) == pytest.approx({"true": 3 / 7, "false": 4 / 7})
    assert spec.network.marginals({"Rain": True}) == {
        "Rain": {"true": 1, "false": 0},
        "Wet": pytest.approx({"true": 0.6, "false": 0.4}),
    }
    assert not spec.network.dsep("Rain", "Wet")
    with pytest.raises(ValueError, match="did you mean 'Rain'"):
        spec.network.posterior("Rian")
    with pytest.raises(ValueError, match="did you mean 'true'"):
        spec.network.posterior("Rain", {"Wet": "tru"})


def test_evidence_that_pulls_both_ways_does_not_underflow(load):
    sensors = [f"S{i}" for i in range(1201)]
    tables = "".join(f"cpt {sensor} | C {{\n true: 0.999\n false: 0.001\n}}\n" for sensor in sensors)
    spec = load(f"var C, {', '.join(sensors)}\ncpt C = 0.5\n{tables}")
    evidence = {sensor: index <= 600 for index, sensor in enumerate(sensors)}
    assert spec.network.posterior("C", evidence)["true"] == pytest.approx(0.999, rel=1e-9)


def test_an_event_over_many_variables_needs_no_joint_table(load):
    coins = [f"C{i}" for i in range(200)]
    spec = load(f"var {', '.join(coins)}\n" + "".join(f"cpt {coin} = 0.01\n" for coin in coins))
    assert spec.ask(f"P({' or '.join(coins)})").value == pytest.approx(1 - 0.99**200, rel=1e-12)


def test_a_query_too_large_for_memory_is_refused_with_its_size(load):
    causes = [f"C{i}" for i in range(40)]
    pairs = [(a, b) for a in causes for b in causes if a < b]
    spec = load(
        "".join(f"var {cause}\ncpt {cause} = 0.5\n" for cause in causes)
        + "".join(f"var {a}{b}\ncpt {a}{b} | {a}, {b} = noisy_or(0.5, 0.5, leak: 0.1)\n" for a, b in pairs)
    )
    with pytest.raises(bnspec.SpecError, match=f"{2**40:,} cells"):
        spec.ask(f"P(C0 | {', '.join(a + b for a, b in pairs)})")


@pytest.mark.parametrize("seed", range(4))
def test_samples_follow_the_network_and_ignore_the_order_of_statements(seed, load):
    model = RandomNetwork(random.Random(seed), 4)
    spec = load(model.text + "data d = sample(40000, seed: 7)")
    shuffled = load(
        "data d = sample(40000, seed: 7)\n" + "".join(f"var {part}" for part in model.text.split("var ")[:0:-1])
    )
    for world, p in model.worlds():
        question = f"count({', '.join(f'{node} = {state}' for node, state in world.items())}) in d"
        count = spec.ask(question).value
        assert abs(count - 40000 * p) <= 4.5 * math.sqrt(40000 * p * (1 - p))
        assert shuffled.ask(question).value == count


@pytest.fixture(params=["as usual", "in steps", "as matrices", "in logarithms", "without masks"])
def any_route(request, monkeypatch):
    """Send small networks down each of the routes that large ones take."""
    limits = {
        "in steps": {"query.SMALL_CELLS": 0, "elimination.SMALL_CELLS": 0, "ordering.SMALL_CELLS": 20},
        "as matrices": {f"{module}.SMALL_CELLS": 0 for module in ("query", "elimination", "ordering")}
        | {"factors.MATRIX_CELLS": 1, "elimination.MATRIX_CELLS": 1, "marginals._STEP_CELLS": 0},
        "in logarithms": {"query._SAFE_TOTAL": 2, "query.SMALL_CELLS": 0},
    }
    for name, value in limits.get(request.param, {}).items():
        monkeypatch.setattr(f"bnspec.inference.{name}", value)
    if request.param == "without masks":
        monkeypatch.setattr("bnspec.graphs.dag.MAX_MASKED_NODES", 0)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("any_route")
def test_posteriors_and_marginals_match_enumeration(seed, load):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 7)
    spec, worlds = load(model.text), [(world, float(p)) for world, p in model.worlds() if p]
    for _ in range(10):
        evidence = {node: rng.choice(model.states[node]) for node in rng.sample(list(model.states), rng.randint(0, 7))}
        possible = [(world, p) for world, p in worlds if evidence.items() <= world.items()]
        if not possible:
            for ask in (spec.network.marginals, *(partial(spec.network.posterior, node) for node in model.states)):
                with pytest.raises(ValueError, match="impossible"):
                    ask(evidence)
            continue
        marginals, total = spec.network.marginals(evidence), sum(p for _, p in possible)
        exact = spec.ask(f"marginals({', '.join(f'{node} = {state}' for node, state in evidence.items())})").value
        for node, states in model.states.items():
            wanted = {state: sum(p for world, p in possible if world[node] == state) / total for state in states}
            for found in (marginals[node], exact[node], spec.network.posterior(node, evidence)):
                assert found == pytest.approx(wanted, abs=1e-12)


def test_marginals_under_an_event_and_under_many_observations(load):
    sensors = [f"S{i}" for i in range(1201)]
    tables = "".join(f"cpt {sensor} | C {{\n true: 0.999\n false: 0.001\n}}\n" for sensor in sensors)
    spec = load(f"var C, {', '.join(sensors)}\ncpt C = 0.5\n{tables}")
    found = spec.network.marginals({sensor: index <= 600 for index, sensor in enumerate(sensors[1:], 1)})
    assert (found["C"]["true"], found["S0"]["true"]) == pytest.approx((0.5, 0.5))
    assert spec.ask("marginals(S0 or S1)").value["C"]["true"] == pytest.approx(spec.ask("P(C | S0 or S1)").value)


@pytest.mark.parametrize("count", [3, 30, 300])
@pytest.mark.parametrize("states", ["", ": false, true"])
def test_rules_over_many_parents_need_no_table(count, states, load):
    causes = [f"C{i}" for i in range(count)]
    text = f"var {', '.join(causes)}\nvar Sick, Any{states}\n" + "".join(f"cpt {cause} = 0.01\n" for cause in causes)
    text += f"cpt Sick | {', '.join(causes)} = noisy_or({', '.join(['0.5'] * count)}, leak: 0.1)\n"
    text += f"cpt Any | {', '.join(causes)} = when {' or '.join(causes)}\n"
    bnspec.save(load(text).network, "copy.bn")
    spec = load('use "copy.bn"\ndata d = sample(20000)')
    sick = 1 - 0.9 * 0.995**count
    assert spec.ask("P(Sick)").value == pytest.approx(sick, rel=1e-12)
    assert spec.ask("P(Any)").value == pytest.approx(1 - 0.99**count, rel=1e-12)
    assert spec.ask("P(Sick | not Any)").value == pytest.approx(0.1, rel=1e-12)
    assert spec.network.marginals({"Sick": False})["C1"]["true"] == pytest.approx(0.005 / 0.995, rel=1e-12)
    assert spec.ask("mpe(not Sick)").value == {bnspec.State(name, "false") for name in [*causes, "Any"]}
    assert spec.ask("P(Sick) in d").value == pytest.approx(sick, abs=0.015)


def test_a_network_that_has_answered_can_be_sent_to_another_process(load):
    network = load(RandomNetwork(random.Random(1), 12).text).network
    marginals = network.marginals()
    assert pickle.loads(pickle.dumps(network)).marginals() == marginals


@pytest.mark.parametrize("question", ["P(SEEN)", "confidence(SEEN => H)", "P(H, SEEN) / P(SEEN)"])
def test_an_event_too_unlikely_for_a_float_is_not_called_impossible(question, write, bn):
    names = [f"C{n}" for n in range(400)]
    tables = "".join(f"cpt {name} | H {{\n true: 0.1\n false: 0.11\n}}\n" for name in names)
    model = write(f"var H, {', '.join(names)}\ncpt H = 0.5, 0.5\n{tables}")
    seen = f"({' and '.join(names)})"
    assert "too small to compute with" in bn("ask", model, question.replace("SEEN", seen))[2]
    spec = bnspec.load(model)
    assert spec.ask(f"P({seen} and not C0)").value == 0
    assert spec.ask(f"P(H | {seen})").value == pytest.approx(1 / (1 + 1.1**400), rel=1e-9, abs=0)


def test_variables_with_one_state_take_no_part_in_a_search(write):
    names = [f"X{n}" for n in range(70)]
    tables = "".join(f"cpt {name} = 1\n" for name in names)
    spec = bnspec.load(write(f"var {', '.join(names)}: only\nvar Y\n{tables}cpt Y = 0.7, 0.3"))
    assert len(spec.ask("mpe()").value) == 71
    assert spec.ask("map(X0) = {X0 = only} and map(Y, X1) = {Y, X1 = only}").value is True


def test_python_truths_name_states_spelt_the_same(write):
    network = bnspec.load(write('var A: "True", "False"\ncpt A = 0.5, 0.5')).network
    assert network.posterior("A", {"A": False}) == {"True": 0, "False": 1}
