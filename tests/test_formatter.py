import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from models import RandomNetwork

import bnspec
from bnspec.compiler.pipeline import compile_file
from bnspec.diagnostics import Source
from bnspec.diagnostics.quotas import Quota, Quotas
from bnspec.syntax import formatter
from bnspec.syntax.formatter import formatted

SPECS = sorted((Path(__file__).parents[1] / "specs").glob("*.bn"))
MESSY = """

# About the model
model   "A # title"{locale:"en"}
let  x=-1/2+ 3*( 1 - -2 )/ 4   # a constant
let longer=.5e-1#another


var A,B , C as"c"
var Die:1 .. 6
cpt B|A,Die{ # opens

true , * :0.25,rest
    # between
  false,1:1/3 , 2/3 # one
else:uniform

}   # closes
cpt C|A{else:x}
ask P( ¬ A|Die in{ 1,2 },
  do( B ) )   {
digits:2
}
ask P(A | # why
   B)
graph g{A->B→C}
data d{T1:{A,B}}
exercise "E"{
ask  1{digits:1
top:2}}"""
TIDY = """# About the model
model "A # title" { locale: "en" }
let x = -1/2 + 3 * (1 - -2) / 4  # a constant
let longer = .5e-1               #another

var A, B, C as "c"
var Die: 1..6
cpt B | A, Die {  # opens
  true,  *: 0.25, rest
  # between
  false, 1: 1/3,  2/3  # one
  else:     uniform
}  # closes
cpt C | A {
  else: x
}
ask P(¬A | Die in {1, 2}, do(B)) { digits: 2 }
ask P(A |  # why
    B)
graph g { A -> B → C }
data d {
  T1: {A, B}
}
exercise "E" {
  ask 1 {
    digits: 1
    top: 2
  }
}
"""


def tidy(text):
    return formatted(Source("model.bn", text))


def test_the_canonical_layout():
    assert tidy(MESSY) == TIDY == tidy(TIDY)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.stem)
def test_the_gallery_is_formatted(path, bn):
    assert bn("fmt", "--check", path) == (0, "", "")


def scrambled(text, rng, comments):
    """Change the white space between tokens, and break lines where they may be broken."""

    def respaced(found):
        word = found[0]
        if word == "\n":
            return rng.choice(["\n", "  \n\t", *[f" # c{rng.random()}\n", f"\n# c{rng.random()}\n"] * comments])
        if word == ", " and comments:
            return rng.choice([", ", ", ", ",\n", f", # c{rng.random()}\n"])
        return word if word[0] in '"#' else word + " " * rng.randint(0, 2)

    return re.sub(r'"(?:\\.|[^"\\\n])*"|#.*|, |[\n (|:]', respaced, text)


@pytest.mark.parametrize("seed", range(40))
def test_formatting_round_trips_on_generated_specs(seed, write):
    rng = random.Random(seed)
    model = RandomNetwork(rng, 5)
    text = model.text + "".join(f"ask P({model.event(rng)[0]})\n" for _ in range(3))
    text = SPECS[seed // 2 % len(SPECS)].read_text("utf-8") if seed % 2 else text
    assert tidy(scrambled(text, rng, comments=False)) == tidy(text)
    result = tidy(messy := scrambled(text, rng, comments=True))
    assert tidy(result) == result
    assert re.findall(r"# c0\.\d+", result) == re.findall(r"# c0\.\d+", messy)
    if not seed % 2:
        before, after = ([a.value for a in compile_file(write(its)).run(None).report.answers] for its in (text, result))
        assert before == after != []


@pytest.mark.parametrize("count", [5, 40])
def test_a_converted_file_is_already_formatted(count, load, bn):
    bnspec.save(load(RandomNetwork(random.Random(count), count).text).network, "copy.bn", title="T")
    assert bn("fmt", "--diff", "copy.bn") == (0, "", "")


def test_check_and_diff_write_nothing_and_line_ends_are_kept(write, bn):
    path = write(b"var A,B\r\n", "models/a.bn")
    assert bn("fmt", "--check", "models")[:2] == (1, f"would reformat {Path('models/a.bn')}\n")
    status, out, _ = bn("fmt", "--diff", "models")
    assert (status, out.splitlines()[-2:], path.read_bytes()) == (1, ["-var A,B", "+var A, B"], b"var A,B\r\n")
    assert (bn("fmt")[0], path.read_bytes(), bn("fmt", "--check")[0]) == (0, b"var A, B\r\n", 0)


def test_a_file_with_a_syntax_error_is_left_alone_and_the_next_is_not(write, bn):
    broken, sound = write("var  A B", "a.bn"), write("ask  P(Unknown)", "b.bn")
    status, _, err = bn("fmt", broken, sound)
    assert (status, broken.read_text(), sound.read_text()) == (1, "var  A B", "ask P(Unknown)\n")
    assert "E101" in err


@pytest.mark.parametrize("fault", [lambda line: line.replace("0.5", "0.6"), lambda line: line.partition("#")[0]])
def test_a_fault_in_the_formatter_never_reaches_the_file(fault, write, bn, monkeypatch):
    finished = formatter._finished
    monkeypatch.setattr(formatter, "_finished", lambda rows: map(fault, finished(rows)))
    path = write("cpt  A = 0.5 # half")
    assert "E126" in bn("fmt", path)[2]
    assert path.read_text() == "cpt  A = 0.5 # half"


@pytest.mark.parametrize(("row", "tidied"), [("1 - 0.3", "1 - 0.3"), ("1 -0.3", "1 - 0.3"), ("1-e", "1 - e")])
def test_a_formula_in_a_row_stays_a_formula(row, tidied, write, bn):
    text = "let e = 0.3\nvar A, B\ncpt A = 0.5\ncpt B | A {\n  true:%s\n  false: 0.1\n}\nassert P(B) = 0.4\n"
    path = write(text % row)
    assert (bn("fmt", path)[0], bn("check", path)[0], path.read_text()) == (0, 0, text % f"  {tidied}")


@pytest.mark.parametrize("fault", [("a b", "ab"), ("0.5\n  false", "0\n  .5false"), ("not A", "notA"), ("#", "\n#\n")])
def test_a_fault_in_nothing_but_white_space_never_reaches_the_file(fault, write, bn, monkeypatch):
    finished = formatter._finished
    monkeypatch.setattr(formatter, "_finished", lambda rows: "".join(finished(rows)).replace(*fault))
    path = write(text := 'var  "a b"\ncpt B | A {\n true: 0.5\n false: 0.1\n}\nask P(not A)  # ask 1\n')
    assert ("E126" in bn("fmt", path)[2], path.read_text()) == (True, text)


def test_a_statement_after_a_block_gets_its_own_line():
    text = "graph g { A }%scpt B | A {\n  else: 1\n}%sask {1} = {1}\n"
    assert tidy(text % (" ", " ")) == text % ("\n", "\n")


def test_tables_are_formatted_whatever_the_quota_of_tokens(write, bn, monkeypatch):
    unchanged = Quotas.__init__

    def small(self):
        unchanged(self)
        self.tokens = Quota("words", 100, "")

    monkeypatch.setattr(Quotas, "__init__", small)
    path = write("cpt B | A {\n" + "".join(f"s{n}:0.5, 0.5\n" for n in range(100, 999)) + "}\n")
    assert (bn("fmt", path)[0], path.read_text().splitlines()[1]) == (0, "  s100: 0.5, 0.5")


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("name", ["a.bn", "a b.bn", "é's.bn"])
@pytest.mark.parametrize(
    "text",
    [
        MESSY,
        MESSY.replace("\n", "\r\n"),
        "var A\r\nvar  B\nvar C\r\n",
        "var A",
        "\n\n",
        "\ufeffvar A\n\nvar B\nvar  C\n",
        "".join(f"ask 1\n{' ' * (n % 7 == 0)}ask 2\n{chr(10) * (n % 11 == 0) * 3}" for n in range(200)),
    ],
    ids=["messy", "crlf", "mixed", "unended", "blank", "marked", "repetitive"],
)
def test_patching_with_the_diff_gives_what_fmt_writes(text, name, write, bn):
    path, twin = write(text.encode(), name), write(text.encode(), "twin.bn")
    status, diff, _ = bn("fmt", "--diff", name)
    subprocess.run(["patch", "--binary", "-p0"], input=diff.encode(), check=True, capture_output=True)
    assert (status, bn("fmt", twin)[0], path.read_bytes()) == (1, 0, twin.read_bytes())


def test_a_diff_holds_nothing_that_a_terminal_or_a_log_would_obey(write, bn):
    write("var  A  # \x1b[2J ##[error]x\n")
    assert bn("fmt", "--diff")[1].splitlines()[-1] == r"+var A  # \x1b[2J ##\[error]x"


def test_a_diff_shows_only_the_lines_that_change(write, bn):
    write("ask 1\n" * 5000 + "ask  1\n" + "ask 1\n" * 5000)
    assert bn("fmt", "--diff")[1].splitlines()[2:] == [
        "@@ -4998,7 +4998,7 @@",
        *(*[" ask 1"] * 3, "-ask  1", "+ask 1", *[" ask 1"] * 3),
    ]


def test_tabs_show_in_a_diff_and_a_byte_order_mark_stays(write, bn, tmp_path):
    path = write(b"\xef\xbb\xbfvar\tA\n")
    assert bn("fmt", "--diff", path)[1].splitlines()[-2:] == ["-var\tA", "+var A"]
    bn("fmt", path)
    assert (tmp_path / path).read_bytes() == b"\xef\xbb\xbfvar A\n"
