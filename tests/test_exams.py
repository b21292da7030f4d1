import csv
import json
import re
from fractions import Fraction
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bnspec.compiler.pipeline import compile_variants

SPECS = Path(__file__).parents[1] / "specs"
SHEET = """
exercise "Screening" {
  let prior = random(0.001, 0.01, step: 0.001)
  let hit = choice(0.8, 0.9, 0.95)
  var Ill, Positive
  cpt Ill = prior
  cpt Positive | Ill = noisy_or(hit, leak: 0.05)
  require P(Ill | Positive) > 0.05
  text "One in {1 / prior} is ill, or {{{100 * prior}%}}."
  ask P(Ill | Positive)
  claim "It beats {hit} times 10%, and {A, B}.": P(Ill | Positive) > hit / 10 { group: g }
  claim "They are independent.": dsep(Ill, Positive) { group: g }
}
"""


def key(folder="out"):
    return list(csv.DictReader(Path(folder, "key.csv").read_text("utf-8").splitlines()))


def draws(text, write, count, seed=1):
    specs = islice(compile_variants(write(text), seed=seed), count)
    return [[dict(exercise.draws) for exercise in spec.run(None).report.exercises] for spec in specs]


def test_the_key_is_right_for_the_numbers_on_each_sheet(write, bn):
    assert bn("exam", write(SHEET), "--variants", 12, "-o", "out") == (0, "", "")
    rows = [row for row in key() if row["item"] == "a"]
    assert len({row["draws"] for row in rows}) == 12
    for row in rows:
        sheet, solution = (
            Path(f"out/{kind}-{row['variant']:0>3}.txt").read_text("utf-8") for kind in ("sheet", "solution")
        )
        prior = Fraction(re.search(r"P\(Ill\)\s+─+\s+([\d.]+)", sheet)[1])
        if_ill, if_well = map(Fraction, re.findall(r"(?:true|false) +([\d.]+)", sheet))
        posterior = prior * if_ill / (prior * if_ill + (1 - prior) * if_well)
        assert Fraction(row["exact"]) == posterior > 0.05
        assert f"{{{float(100 * prior):g}%}}" in sheet
        assert re.search(r"It beats 0\.\d+ times 10%, and \{A, B\}", sheet)
        assert row["exact"] in solution


@pytest.mark.parametrize("format_name", ["text", "markdown", "html", "latex", "json"])
def test_a_student_sheet_holds_no_trace_of_the_answers(format_name, write, bn):
    """Two files whose prompts and givens agree, and whose answers all differ, must give the same sheet."""
    text = "var A, B\ncpt A = 0.25\ncpt B | A = noisy_or(0.5)\nassert P(A) < 1\n"
    text += 'exercise "E" {{\nask "Q": {}\nclaim "C": {}\n}}'
    sheets = []
    for parts in [("P(B)", "P(A | B) = 1"), ("P(A | not B)", "P(A) = 1")]:
        assert bn("exam", write(text.format(*parts)), "--format", format_name, "-o", "out")[0] == 0
        sheets.append([next(Path("out").glob(f"{kind}-*")).read_bytes() for kind in ("sheet", "solution")])
    assert sheets[0][0] == sheets[1][0]
    assert sheets[0][1] != sheets[1][1]


@pytest.mark.parametrize("format_name", ["html", "pdf", "moodle"])
def test_the_same_seed_gives_the_same_bytes(format_name, write, bn):
    def exam(folder, seed):
        assert bn("exam", write(SHEET), "--variants", 2, "--seed", seed, "--format", format_name, "-o", folder)[0] == 0
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    assert exam("a", 7) == exam("b", 7) != exam("c", 8)


def test_issued_draws_never_change(write):
    found = draws(SHEET, write, 3, seed=2027)
    assert [tuple(map(float, sheet[0].values())) for sheet in found] == [(0.004, 0.8), (0.007, 0.9), (0.006, 0.9)]


def test_more_variants_an_unused_let_or_a_new_exercise_reshuffle_nothing(write):
    before = draws(SHEET, write, 20)
    assert draws(SHEET, write, 30)[:20] == before
    assert draws(SHEET.replace("  let prior", "  let spare = random(1, 99)\n  let prior"), write, 20) == before
    added = 'exercise "New" {\n let n = random(1, 1000)\n ask n\n}'
    assert [sheet[1:] for sheet in draws(added + SHEET, write, 20)] == before


def test_variants_are_distinct_while_the_draws_allow_and_then_it_says_so(write, bn):
    write("let a = choice(1, 2, 3)\n" + 'exercise "E" {\n let b = random(1, 5)\n require a != b\n ask 10 * a + b\n}')
    assert bn("exam", "model.bn", "--variants", 12, "-o", "out") == (0, "", "")
    status, _, err = bn("exam", "model.bn", "--variants", 15, "-o", "out")
    assert len({row["answer"] for row in key()[:12]}) == 12
    assert status == 0
    assert "only 12 distinct variants, so 3 of the 15 are repeats" in err


def test_a_requirement_of_an_exercise_can_redraw_the_file_and_guard_a_table(write):
    text = "let a = random(0.1, 0.9)\nlet b = random(0.1, 0.9)\nvar X: x, y, z\ncpt X = a, b, rest\nrequire a + b < 1\n"
    found = draws(text + 'exercise "E" {\n require a > b\n ask P(X)\n}', write, 16)
    assert (
        len({(sheet[0]["a"], sheet[0]["b"]) for sheet in found if sheet[0]["b"] < sheet[0]["a"] < 1 - sheet[0]["b"]})
        == 16
    )


def test_check_names_the_variant_that_fails_and_exam_writes_nothing(write, bn):
    write("let n = random(1, 10)\nassert n != 7\nask n")
    status, out, _ = bn("check", "model.bn")
    variant = int(re.search(r"in variant (\d+), where n = 7", out)[1])
    assert (
        status,
        bn("run", "model.bn", "--variant", variant)[0],
        bn("run", "model.bn", "--variant", variant % 10 + 1)[0],
    ) == (1, 1, 0)
    assert bn("exam", "model.bn", "--variants", 10, "-o", "out")[0] == 1
    assert not Path("out").exists()


def test_an_exercise_sees_the_file_and_keeps_its_own_names(write, bn):
    write("""
        let p = 0.25
        var A
        cpt A = p
        exercise "Hides p" {
          let p = 0.5
          ask P(A) + p
        }
        exercise "Own network" {
          var A, B
          cpt A = 2 * p
          cpt B = uniform
          ask P(A, B)
        }
        ask P(A)
    """)
    answers = json.loads(bn("run", "model.bn", "--format", "json")[1])["answers"]
    assert [(answer.get("exercise"), answer["value"]) for answer in answers] == [(None, 0.25), (1, 0.75), (2, 0.25)]


def test_an_exercise_can_give_tables_to_the_structure_of_the_file(passes):
    passes('var A, B\nedge A -> B\nexercise "E" {\ncpt A = 0.5\ncpt B | A = noisy_or(0.5)\nassert P(B) = 1/4\n}')


def test_moodle_questions_follow_the_format(write, bn):
    extra = 'exercise "A/B" {\nvar D: x, y\ncpt D = 0.25, rest\n'
    extra += 'ask P(D) { digits: 2 }\nask parents(D)\nclaim "c": P(D = x) < 1\n}'
    assert bn("exam", write(SHEET + extra), "--variants", 2, "--format", "moodle", "-o", "out")[0] == 0
    questions = ElementTree.parse("out/moodle.xml").getroot().findall("question")
    kinds = ["numerical", "shortanswer", "numerical", "numerical", "essay", "truefalse"]
    assert [question.get("type") for question in questions] == [k for kind in kinds for k in ("category", kind, kind)]
    assert questions[6].findtext("category/text") == "$course$/top/model.bn/Exercise 2: A//B/a (x)"
    first, rows = questions[1], key()
    assert (first.find("answer").get("fraction"), first.findtext("answer/text")) == ("100", rows[0]["answer"])
    assert 0 < float(first.findtext("answer/tolerance")) <= float(rows[0]["answer"]) / 100
    assert rows[1]["group"] == f"g: {questions[4].findtext('answer/text')}"
    assert questions[7].findtext("answer/tolerance") == "0.005"
    assert [(a.findtext("text"), a.get("fraction")) for a in questions[-1].findall("answer")] == [
        ("true", "100"),
        ("false", "0"),
    ]
    assert "<mfrac>" in first.findtext("generalfeedback/text")
    assert rows[0]["exact"] not in first.findtext("questiontext/text")
    for part in (part for question in questions for part in question.findall("*[@format='html']")):
        assert re.findall(r'@@PLUGINFILE@@/([^"]+)', part.findtext("text")) == [
            f.get("name") for f in part.findall("file")
        ]
    assert first.find("questiontext/file").get("encoding") == "base64"


def sheet_of(text, write, bn):
    assert bn("exam", write(text), "-o", "out") == (0, "", "")
    return " ".join(Path("out/sheet-001.txt").read_text("utf-8").split())


def test_a_sheet_gives_what_a_network_is_fitted_from_and_not_its_tables(write, bn):
    text = "var A, B\nedge A -> B\ndata d {\n{A, B}\n{A, B}\n{A, B}\n{A}\n{B}\n{}\n}\nfit from d { prior: 0 }\n"
    sheet = sheet_of(text + "ask P(B | A) { digits: 2 }", write, bn)
    assert "relative frequencies" in sheet
    assert "A, B" in sheet
    assert "(2 decimal places)" in sheet
    assert "0.75" not in sheet
    assert key()[0]["answer"] == "0.75"


def test_a_sheet_gives_the_graph_of_a_filter_and_the_level_of_a_test(write, bn):
    text = """var A, B\nedge A -> B\ndata d {\n 30 * {A, B}\n 10 * {A}\n 10 * {B}\n 30 * {}\n}
    mine m from d {\n min_support: 10%\n min_confidence: 50%\n}\nfilter f from m { graph: network }
    ask rules() in f\nask independent(A, B, test: chi2, alpha: 0.05) in d"""
    sheet = sheet_of(text, write, bn)
    assert "against this graph. Edges: A → B." in sheet
    assert key()[0]["answer"] == "A => B: direct; B => A: reversed"
    assert "Use the chi-squared test at a level of 5%." in sheet


def test_data_that_a_sheet_cannot_list_is_reported(write, bn):
    write("".join(f"a,i{n}\n" for n in range(99)), "d.csv")
    assert "W702" in bn("exam", write('data d = baskets("d.csv")\nask count(a) in d'), "-o", "out")[2]


def test_a_prompt_works_out_arithmetic_on_constants_and_leaves_other_braces(write, bn):
    out = bn("run", write('let p = 0.03\nask "Is {A} or {1 + 2} in {100 * p}% of {p-x}?": 1'))[1]
    assert "Is {A} or {1 + 2} in 3% of {p-x}?" in out
    status, _, out = bn("run", write('let p = 0\nask "{p * }": 1'))
    assert (status, "model.bn:2:" in out) == (1, True)


def test_a_choice_among_variables_is_one_error(write, bn):
    out = bn("check", write("var A, C\nlet z = choice(A, C)\nask z"))[1]
    assert ("draws numbers" in out, "Found 1 error" in out) == (True, True)
