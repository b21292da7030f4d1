"""Tables that are read in bulk mean what the parser makes of them."""

import csv
import itertools
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from bnspec.compiler.pipeline import compile_file
from bnspec.diagnostics import Problems, Source, SpecError
from bnspec.syntax import parser, tree
from bnspec.syntax.formatter import formatted

# With these, a model is too large for fractions, and numpy converts its tables.
BYSTANDERS = "".join(f"var Z{n}\ncpt Z{n} = 0.5\n" for n in range(200))
PLAIN = ["0.25", "1", "0", "1e-3", "2.5e-01", "0.5, 0.5", "0.2,  0.8", "1.0 , 0"]
UNUSUAL = [
    *("1 - 0.3", "1 -0.3", "1-0.3", "1-e", "1 - e", "e", "1e", "1 e-3", "1e -3", "1e-3-e", "1e0", "5e-0", "1--0", "1-"),
    *("0.5 0.5", "0.5,0.5", "0,1", "0.5, 0.5,", "0.5, , 0.5", "1.", ".5", "0..5", "00.5", "0.5, -0.5", "1, -0", "2"),
    *("1.00000000000000000001", "1e-400", "0." + "3" * 400, "1/3", "e, 1 - e", "0.1, rest", "uniform", "30%"),
]
ODD_LABELS = ["k", '"k"', "e", "else", "*", "a b", "a,", "", "01", "1e0", '"a"', '"1"', '"a" "b"', '""', "in", "²"]


def generated(rng):
    rows = []
    width = rng.choice([slice(0, 5), slice(5, None)])
    for combination in itertools.product("123", ["a", '"b, c"' if rng.random() < 0.05 else "b"]):
        labels = [rng.choice(ODD_LABELS) if rng.random() < 0.03 else label for label in combination]
        if labels[0] == "2" and rng.random() < 0.1:
            labels[0] = "k"
        entries = rng.choice(UNUSUAL if rng.random() < 0.08 else PLAIN[width])
        rows.append(f"  {rng.choice([', ', ',', ' ,  ']).join(labels)}{rng.choice([': ', ':', ' :  '])}{entries}\n")
    rng.shuffle(rows)
    return (
        "let k = 2\nlet e = 0.25\nvar D: 1, 2, 3\nvar S: a, b\nvar W\ncpt D = uniform\ncpt S = uniform\n"
        f"cpt W | D, S {{\n{''.join(rows)}}}\n{rng.choice(['', BYSTANDERS])}"
    )


def meaning(path):
    spec = compile_file(path)
    outcome = spec.run(None)
    table = [] if outcome.failed else spec.network.table("W").astype(float).ravel()
    return [(found.code, found.line, found.message) for found in outcome.diagnostics], np.round(table, 12).tolist()


def test_the_bulk_path_and_the_formatter_agree_with_the_parser(write, monkeypatch):
    rng, in_bulk, in_full = random.Random(1), 0, 0
    for _ in range(400):
        text = generated(rng)
        with monkeypatch.context() as patch:
            patch.setattr(parser, "plain_runs", lambda *_: ())
            expected = meaning(write(text))
            statements = parser.parse(Source("model.bn", text), syntax := Problems())
        assert meaning(write(text)) == expected, text
        if syntax.failed:
            with pytest.raises(SpecError):
                formatted(Source("model.bn", text))
        else:
            assert meaning(write(formatted(Source("model.bn", text))))[1] == expected[1], text
        if expected[1]:
            is_plain = isinstance(parser.parse(Source("model.bn", text), syntax)[7].body, tree.PlainRows)
            assert isinstance(statements[7].body, tree.Rows)
            in_bulk, in_full = in_bulk + is_plain, in_full + (not is_plain)
    assert min(in_bulk, in_full) > 40


@pytest.mark.parametrize("bystanders", ["", BYSTANDERS], ids=["fractions", "floats"])
@pytest.mark.parametrize("frame", ["LET\nBODY", 'exercise "E" {\nLET\nBODY}', 'LET\nexercise "E" {\nBODY}'])
@pytest.mark.parametrize(
    ("let", "rows", "answers"),
    [
        ("let k = choice(1, 2, 3)", "k: 0.9\nelse: 0.1", {"0.26", "0.34", "0.5"}),
        ("let e = choice(0.1, 0.2, 0.3)", "1: 1-e\n2: 0\n3: 0", {"0.18", "0.16", "0.14"}),
    ],
    ids=["label", "entry"],
)
def test_a_draw_that_only_a_table_uses_makes_variants_differ(let, rows, answers, frame, bystanders, write, bn):
    body = f"var Die: 1..3\nvar Win\ncpt Die = 0.2, 0.3, 0.5\ncpt Win | Die {{\n{rows}\n}}\n{bystanders}ask P(Win)\n"
    write(frame.replace("LET", let).replace("BODY", body))
    assert bn("check", "model.bn") == (0, "", "")
    assert bn("exam", "model.bn", "--variants", 3, "--format", "json", "-o", "out") == (0, "", "")
    assert {row["answer"] for row in csv.DictReader(Path("out/key.csv").read_text().splitlines())} == answers


@pytest.mark.parametrize("number", ["0.12345678901234", "0.1234567890123456789", "1e-20", "1.5e-05"])
@pytest.mark.parametrize("bystanders", ["", BYSTANDERS], ids=["small", "large"])
def test_a_plain_row_keeps_every_digit(number, bystanders, load):
    spec = load(f"var A, B\ncpt A = 0.5\ncpt B | A {{\n  true: {number}\n  false: 0.5\n}}\n{bystanders}")
    assert spec.ask("P(not B | A)").value == 1 - Fraction(number)
