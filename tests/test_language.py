import re
import unicodedata
from pathlib import Path

import pytest

import bnspec
from bnspec.diagnostics import Problems, Source
from bnspec.model import notation
from bnspec.syntax import tree
from bnspec.syntax.layout import KEYWORDS
from bnspec.syntax.parser import parse

SPECS = Path(__file__).parents[1] / "specs"


@pytest.mark.parametrize("path", sorted(SPECS.glob("*.bn")), ids=lambda path: path.stem)
def test_the_gallery_passes(path, bn):
    assert bn("check", path) == (0, "", "")


def test_numbers_and_operators(passes):
    passes("""
        let half = twice / 4
        let twice = 2
        assert 0.05 = .05 and 5% = 1/20 and 5e-2 = 0.05 and 0.1 + 0.2 = 0.3
        assert -half * 2 - 1 = -2 and (1 + 2) * 3 = 9 and 1 - 2 - 3 = -4
        assert 0.0185 ~ 0.019 and not 0.0184999 ~ 0.019 and -0.5 ~ -1 and 0.125 ~ 13% and 149 ~ 1e2
        assert 1/0 = inf and 0/0 = none and inf > 1e299 and 1 != none
        assert 0/0 = none or 0/0 > 1
        assert size({1, 2, 1}) = 2 and contains({{1}, {}}, {})
    """)


def test_names_lines_and_symbols(write, bn):
    text = """
        assert P(P | "whole milk", 收入 = 1,
                 ¬"data") = 1/4  # a comment
        var P, "whole milk", "data",
            Pão, दूध
        var 收入: -1..1, "<5", "a \\"b\\""
        cpt 收入 = uniform
        cpt P | 收入 {
          -1: 0
          else: 1/4 }
        cpt "whole milk" = 1/2,1/2
        cpt "data" = 0.5,0.5
        cpt DECOMPOSED | P { *: 0.3 }  # bn: ignore W302
        cpt दूध = 1, 0  # bn: ignore W303
        assert lift(P ⇒ Pão) = 1 and edges() = {
          收入 → P,
          P -> Pão,
        }
        assert P(收入 in {"<5", "a \\"b\\"", -1}) = 3/5
    """.replace("DECOMPOSED", unicodedata.normalize("NFD", "Pão"))
    for ending in ("\n", "\r\n", "\r"):
        assert bn("check", write(b"\xef\xbb\xbf" + text.replace("\n", ending).encode())) == (0, "", "")


def test_tables(passes):
    passes("""
        model { tolerance: 0.01 }
        let faces = 6
        var Die: 1..faces
        var Level: low, mid, high
        var Flag: false, true
        var High, Either
        cpt Die = uniform
        cpt Level = 0.33, 0.33, 0.33
        cpt Flag = 0.25
        cpt High | Die, Level = when Die >= 5, Level > low
        cpt Either | Flag, High = noisy_or(0.5, 1)
        assert P(Level = mid) = 1/3 and P(Flag) = 0.25 and P(High) = 2/9
        assert P(Either | Flag, not High) = 0.5 and P(Die < 2.5) = 1/3
        assert P(Level) = P(Level | Flag) and size(marginals(High)) = 5
        assert map(Die, Level | High) = {Die = 5, Level = mid}
        assert mpe(High) = {Die = 5, Level = mid, not Flag, Either}
        assert P(High | do(Die = 6) and Level = high) = 1
        assert independent(Die, Level | High = true) and not independent(Die, Level | High)
        assert conviction(High => Either) = inf and confidence(High and not High => Flag) = none
    """)


def test_inline_data_and_subsets(passes):
    passes("""
        data d {
          T1: {A, B, Size = big}
          2: 2 * {A, Size = small}
          {A, A, not C, 39}
          {}
        }
        data big = d where items() >= 3
        data small = d where Size = small or B
        assert size(d) = 5 and size(big) = 1 and size(small) = 3
        assert (count(A) = 4 and count(C) = 0 and count(39) = 1 and support(A, B) = 1/5) in d
        assert P(Size = big) in d = 1/3, "rows without a Size are left out"
        assert P(A | items() = 2) in d = 1 and confidence(A, B => Size = big) in d = 1
        assert count(39) in big = 0
    """)


def test_use_merges_or_names_a_model(write, passes):
    write('let p = 0.2\nvar Rain\ncpt Rain = p\nassert false\ndata d = baskets("absent.csv")', "parts/weather.bn")
    write('use "weather.bn"\nvar Wet\nedge Rain -> Wet', "parts/lawn.bn")
    passes("""
        use "parts/lawn.bn"
        use "parts/weather.bn"
        use "parts/weather.bn" as before
        let p = 0.5
        cpt Wet | Rain = noisy_or(p)
        graph flipped { Wet -> Rain }
        assert P(Wet) = 0.1 and P(Rain) in before = 0.2 and equivalent(network, flipped)
    """)


def test_a_cycle_of_use_is_an_error(write):
    write('use "model.bn"', "other.bn")
    with pytest.raises(bnspec.SpecError, match=r"model.bn -> other.bn -> model.bn"):
        bnspec.load(write('use "other.bn"'))


def test_reads_stay_inside_the_allowed_folders(tmp_path, write, bn, monkeypatch):
    secret = write("a,b\n", "outside/secret.csv")
    write("", "inside/model.bn")
    (tmp_path / "inside" / "link.csv").symlink_to(secret)
    monkeypatch.chdir(tmp_path / "inside")
    for path in ("../outside/secret.csv", "link.csv", "l*.csv", "../outside/absent.csv"):
        write(f'data d = baskets("{path}")', "inside/model.bn")
        assert "E112" in bn("check", "model.bn")[1]
        assert bn("check", "model.bn", "--allow-read", "../outside")[0] == ("absent" in path)


def test_the_whole_grammar_parses():
    problems = Problems()
    statements = parse(
        Source(
            "sheet.bn",
            """
            learn net from d { method: score }
            fit from d { graph: net }
            require consistent(d)
            exercise "Screening" {
              let prior = random(0.001, 0.01, step: 0.001)
              cpt Positive | Ill {
                true: choice(0.9, 0.95)
                false: 0.05
              }
              text "One in {1 / prior}."
              show graph, tables
              ask "How likely?": P(Ill | Positive) { digits: 2 }
              claim "More likely than not.": P(Ill | Positive) > 0.5
            }
            """,
        ),
        problems,
    )
    assert not problems.in_order()
    assert list(map(type, statements)) == [tree.Directive, tree.Fit, tree.Require, tree.Exercise]
    assert list(map(type, statements[-1].parts)) == [tree.Let, tree.Cpt, tree.Text, tree.Show, tree.Ask, tree.Claim]


def test_notation_quotes_the_keywords_of_the_grammar():
    rules = re.sub(r"//.*", "", (Path(__file__).parents[1] / "grammar/bn.lark").read_text("utf-8"))
    assert set(re.findall(r'"([a-z]+)"', rules)) == notation.KEYWORDS == KEYWORDS


@pytest.mark.parametrize("name", ["a b", 'a"b', "a\\", "\\input{x}", "a\\\\b", "data", "7", "A|B"])
def test_a_shown_name_reads_back(name, load):
    assert list(load(f"var {notation.name(name)}").network.states) == [name]
