import json
import os
import subprocess
import sys

import pytest

OLD = """
var Sky: clear, dark
var Rain, Wet
cpt Sky = 0.7, 0.3
cpt Rain | Sky {
  clear: 0.1
  dark: 0.8
}
cpt Wet | Rain, Sky {
  true, *: 0.9
  false, clear: 0.1
  false, dark: 0.2
}
ask P(Rain)
ask dsep(Sky, Wet | Rain)
assert P(Rain) = 0.31
"""


@pytest.fixture
def compare(write, bn):
    def compare(new, old=OLD):
        status, out, _ = bn("diff", write(old, "old.bn"), write(new, "new.bn"), "--format", "json")
        assert status == 0
        return json.loads(out)

    return compare


def test_another_way_to_say_the_same_is_no_change(compare, bn):
    found = compare("""
        let wet = 90%
        var Wet, Rain
        var Sky: clear, dark
        cpt Wet | Sky, Rain {
          dark, false: 1/5
          clear, false: 0.1, 0.9
          else: wet
        }
        cpt Rain | Sky {
          dark: 0.8
          clear: 0.1
        }
        cpt Sky = 0.7, rest
        ask dsep( Sky,Wet|Rain )
        ask P(Rain)
        assert P(Rain)=0.31
    """)
    assert (found["changed"], found["markov_equivalent"]) == (False, True)
    assert "No change in meaning." in bn("diff", "old.bn", "new.bn")[1]
    assert bn("diff", "old.bn", "new.bn", "--exit-code")[0] == 0
    assert bn("convert", "old.bn", "old.bif")[0] == 0
    assert json.loads(bn("diff", "old.bif", "new.bn", "--format", "json")[1])["entries"] == []


def test_reordered_states_over_unchanged_numbers_are_a_change(compare, bn):
    found = compare(OLD.replace("clear, dark", "dark, clear"))
    assert [(v["name"], v["change"]) for v in found["variables"]] == [("Sky", "reordered")]
    assert {(e["state"], e["old"], e["new"]) for e in found["entries"]} == {("clear", 0.7, 0.3), ("dark", 0.3, 0.7)}
    assert found["answers"][0] == {"question": "P(Rain)", "change": "changed", "old": 0.31, "new": 0.59}
    assert bn("diff", "old.bn", "new.bn", "--exit-code")[0] == 1
    assert not compare(OLD.replace("clear, dark", "dark, clear").replace("0.7, 0.3", "0.3, 0.7"))["changed"]


def test_the_largest_changes_come_first_and_a_cut_is_told(compare, bn):
    found = compare(OLD.replace("clear: 0.1\n  dark", "clear: 0.11\n  dark").replace("dark: 0.2", "dark: 0.5"))
    assert [(e["variable"], e["given"]) for e in found["entries"][::2]] == [
        ("Wet", {"Rain": "false", "Sky": "dark"}),
        ("Rain", {"Sky": "clear"}),
    ]
    out = bn("diff", "old.bn", "new.bn", "--format", "markdown", "--top", 1)[1]
    assert "| P(Wet \\| ¬Rain, Sky = dark) |    0.2 |   0.5 |   +0.3 |" in out
    assert "1 of the 4 entries" in out


@pytest.mark.parametrize(
    ("edges", "changes", "equivalent"),
    [
        ("C -> B -> A", ["reversed"] * 2, True),
        ("A, C -> B", ["reversed"], False),
        ("A -> B, C", ["added", "removed"], False),
    ],
)
def test_edges_and_markov_equivalence(edges, changes, equivalent, compare):
    found = compare(f"var A, B, C\nedge {edges}", "var A, B, C\nedge A -> B -> C")
    assert ([edge["change"] for edge in found["edges"]], found["markov_equivalent"]) == (changes, equivalent)


def test_variables_states_and_parents_that_come_and_go(compare, bn):
    new = OLD.replace("dark\n", "dark, fog\n").replace("0.7, 0.3", "0.7, 0.2, 0.1").replace("dark: 0.8", "else: 0.8")
    found = compare(new[: new.index("cpt Wet")] + "var Mud\ncpt Mud = 0.5\ncpt Wet | Rain = noisy_or(0.9)\nask P(Sky)")
    assert [(v["name"], v["change"]) for v in found["variables"]] == [("Mud", "added"), ("Sky", "states")]
    assert {
        "variable": "Wet",
        "state": "true",
        "given": {"Rain": "false", "Sky": "dark"},
        "old": 0.2,
        "new": 0,
    } in found["entries"]
    assert [answer["change"] for answer in found["answers"]] == ["added", "removed", "removed", "removed"]
    assert "Arestas" in bn("diff", "old.bn", "new.bn", "--locale", "pt-BR")[1]


def test_a_broken_side_is_an_error(write, bn):
    status, out, err = bn("diff", write(OLD, "old.bn"), write("var A\ncpt A = 2", "new.bn"))
    assert (status, out) == (1, "")
    assert "new.bn:2:9" in err


def test_as_a_git_difftool(write):
    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], text=True, env={**os.environ, "PYTHONUTF8": "1"})

    git("init", "-q")
    write(OLD, "models/base.bn")
    for chance in (0.5, 0.25):
        write(f'use "base.bn"\nvar Mud\ncpt Mud | Wet = noisy_or({chance})\nask P(Mud | Wet)', "models/garden.bn")
        write("var New", "models/new.bn") if chance == 0.25 else None
        git("add", ".")
        git("commit", "-qm", "A change")
    write("# not yet committed", "models/garden.bn")
    out = git("difftool", "-y", "-x", f"'{sys.executable}' -m bnspec diff", "HEAD~", "HEAD")
    assert all(words in out for words in ("models/garden.bn", "-0.25", "New", "added"))


def changes(found):
    return [(answer["question"], answer["change"]) for answer in found["answers"]]


def test_named_graphs_and_asserts_are_listed_when_they_differ(write, bn):
    old = "graph g { A -> B }\ngraph h { A -> B }\nlet p = 1\nassert p = 1\nassert p > 0\nassert p < 9"
    new = old.replace("g { A -> B }", "g { B -> A }").replace("let p = 1", "let p = 2").replace("assert p < 9", "")
    found = json.loads(bn("diff", write(old, "old.bn"), write(new, "new.bn"), "--format", "json")[1])
    assert changes(found) == [("assert p = 1", "changed"), ("graph g", "changed"), ("assert p < 9", "removed")]


def test_the_rows_of_a_renamed_state_are_shown(write, bn):
    old = "var S: a, b\nvar T\ncpt S = 0.5, 0.5\ncpt T | S {\n a: 0.5\n b: 0.75\n}"
    new = old.replace("b", "c").replace("0.75", "0.25")
    found = json.loads(bn("diff", write(old, "old.bn"), write(new, "new.bn"), "--format", "json")[1])
    assert {(e["state"], *e["given"].values()): (e["old"], e["new"]) for e in found["entries"]} == {
        ("b",): (0.5, 0),
        ("c",): (0, 0.5),
        ("true", "b"): (0.75, None),
        ("false", "b"): (0.25, None),
        ("true", "c"): (None, 0.25),
        ("false", "c"): (None, 0.75),
    }


def test_the_order_of_a_large_noisy_or_is_no_change(write, bn):
    def model(order, name, leak=0.01):
        parents, weights = (", ".join(form.format(n) for n in order) for form in ("X{}", "0.{}"))
        priors = "".join(f"cpt X{n} = 0.5, 0.5\n" for n in order)
        return write(f"var Y, {parents}\n{priors}cpt Y | {parents} = noisy_or({weights}, leak: {leak})", name)

    old = model(range(1, 41), "old.bn")
    assert bn("diff", old, model(range(40, 0, -1), "new.bn"), "--exit-code")[0] == 0
    assert bn("diff", old, model(range(1, 41), "new.bn", leak=0.02), "--exit-code")[0] == 1


def test_a_parent_that_went_is_not_crossed_with_one_that_came(compare):
    found = compare(OLD.replace("Sky", "Heaven"))
    assert found["entries"] == []
    assert {v["name"] for v in found["variables"] if v["change"] == "parents"} == {"Rain", "Wet"}
