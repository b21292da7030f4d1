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
    assert all(words in out for words in ("models/garden.bn", "-0.25", "New", "added", "Not compared: models/base.bn"))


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


SHEET = """
model "Sheet"
let limit = 0.5
let p = choice(0.1, 0.2)
let q = choice(0.1, 0.1, 0.3)
let same = 0.25
use "base.bn" as base
var A as "Has cancer", B, C
edge A -- B
cpt A = p
cpt B | A {
  true: 2 * q
  false: same
}
cpt C = 0.5
data d = baskets("d.csv")
data e {
  T1: {Tea, Jam}
  T2: {Tea}
}
mine m from d {
  min_count: 1
  min_confidence: 0.1
}
learn g from d { context: a, b }
require p < 0.9
assert P(C) <= limit, "agreed"
ask "Say.": P(C) { digits: 2 }
exercise {
  var X, Y
  cpt X = 0.2
  cpt Y = 0.3
  text "One."
  ask P(X)
  claim "Rare.": P(X) < 0.5 { group: one }
}
exercise {
  var X
  cpt X = 0.4
  ask P(X)
}
"""


@pytest.fixture
def sheets(write, compare):
    for name, text in {"d.csv": "a,b\nb,c\n", "same.csv": "c,b\nb,a\n", "moved.csv": "a,b,c\nb\n"}.items():
        write(text, name)
    write("var U\ncpt U = 0.1", "base.bn")
    write("var U\ncpt U = 0.2", "other.bn")

    def sheets(old, new):
        assert old in SHEET
        return compare(SHEET.replace(old, new), SHEET)

    return sheets


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Has cancer", "Has no cancer", "description"),
        ('"Sheet"', '"Sheet" { locale: "pt-BR" }', "locale"),
        ('"Sheet"', '"Exam"', "Exam"),
        ("limit = 0.5", "limit = 0.9", "let limit"),
        ("0.1, 0.1, 0.3", "0.1, 0.1, 0.4", "let q"),
        ("0.1, 0.1, 0.3", "0.1, 0.3", "let q"),
        ("2 * q", "q + 0.1", "cpt B"),
        ("base.bn", "other.bn", '"where": "base"'),
        ("edge A -- B", "", "directed"),
        ("d.csv", "moved.csv", "data d"),
        ("T2", "T3", "data e"),
        ("min_confidence: 0.1", "min_confidence: 0.2", "mine m: min_confidence"),
        ("context: a, b", "context: a, c", "learn g: context"),
        ("p < 0.9", "p < 0.8", "require p < 0.8"),
        ("agreed", "guessed", "guessed"),
        ("Say.", "Tell.", "Tell."),
        ("digits: 2", "digits: 3", "ask P(C): digits"),
        ("cpt Y = 0.3", "cpt Y = 0.4", '"where": "exercise 1"'),
        ("cpt X = 0.2", "cpt X = 0.3", '"where": "exercise 1"'),
        ("One.", "Two.", "Two."),
        ('text "One."', 'text "One."\nshow none', "show none"),
        ('text "One."\n  ask P(X)', 'ask P(X)\ntext "One."', "reordered"),
        ("Rare.", "Common.", "Common."),
        ("group: one", "group: two", "group"),
    ],
)
def test_every_kind_of_change_is_one(old, new, words, sheets, bn):
    found = sheets(old, new)
    assert found["changed"] is True
    assert words in json.dumps(found)
    for locale in ("en", "pt-BR"):
        status, out, _ = bn("diff", "old.bn", "new.bn", "--exit-code", "--locale", locale)
        assert status == 1
        assert "No change" not in out


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("d.csv", "same.csv"),
        ("min_confidence: 0.1", "min_confidence: 10%\nkeep: all"),
        ("context: a, b", "context: b, a"),
        ("choice(0.1, 0.2)", "choice( 10%,0.20 )  # a comment"),
        ("cpt Y = 0.3", "let y = 3/10\ncpt Y = y, rest"),
        ("{Tea, Jam}", "{Jam, Tea}"),
    ],
)
def test_another_spelling_of_anything_is_none(old, new, sheets):
    assert sheets(old, new)["changed"] is False


def test_a_file_that_both_sides_read_from_one_place_is_not_called_unchanged(write, bn):
    write("var A\ncpt A = 0.5", "base.bn")
    old, new = write('use "base.bn"', "copies/old.bn"), write('use "base.bn"  # a comment', "copies/new.bn")
    status, out, _ = bn("diff", old, new, "--as", "top.bn", "--exit-code")
    assert (status, "Not compared: base.bn." in out, "No change" in out) == (1, True, False)
    found = json.loads(bn("diff", old, new, "--as", "top.bn", "--format", "json")[1])
    assert (found["changed"], found["not_compared"]) == (None, ["base.bn"])


def test_a_drawn_row_depends_on_the_order_of_the_states(compare):
    old = "let q = choice(0.5, 0.5, 0.5, 0.5, 0.5, 0.9)\nvar S: a, b\ncpt S = q, rest"
    assert [found["statement"] for found in compare(old.replace("a, b", "b, a"), old)["statements"]] == ["cpt S"]


def test_the_way_along_an_undirected_edge_and_the_order_of_parents_are_no_change(compare):
    old = "var A, B\nedge A -- B\ncpt A = 0.5\ncpt B | A {\ntrue: 0.8\nfalse: 0.4\n}"
    new = "var A, B\nedge A -- B\ncpt B = 0.6\ncpt A | B {\ntrue: 2/3\nfalse: 1/4\n}"
    assert compare(new, old)["changed"] is False
    assert [entry["variable"] for entry in compare(new.replace("1/4", "1/5"), old)["entries"]] == ["A", "A"]
    old = "var A, B, C\nedge A, B -> C\nask factorization()"
    assert compare(old.replace("edge A, B", "edge B, A"), old)["changed"] is False
