"""Each file in `errors/` marks its errors: carets under the span, then the code and words from the message or hint."""

import random
import re
from pathlib import Path

import pytest

import bnspec
from bnspec.compiler.pipeline import compile_file
from bnspec.diagnostics.catalogue import entries
from bnspec.model.answers import View

HERE = Path(__file__).parent
MARK = re.compile(r"#( *)(\^+) ([EW]\d+) (.*)")


@pytest.mark.parametrize("path", sorted((HERE / "errors").glob("*.bn")), ids=lambda path: path.stem)
def test_exactly_the_marked_errors(path):
    wanted, line = [], 0
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if mark := MARK.match(text):
            wanted.append((line, mark.start(2) + 1, len(mark[2]), mark[3], mark[4]))
        else:
            line = number
    found = compile_file(path).run().diagnostics
    assert wanted
    assert [(d.line, d.column, max(d.span.end - d.span.start, 1), d.code) for d in found] == [w[:4] for w in wanted]
    for diagnostic, (*_, words) in zip(found, wanted, strict=True):
        assert words in f"{diagnostic.message} {diagnostic.hint}"


def test_each_code_has_one_constructor():
    modules = (Path(bnspec.__file__).parent / "diagnostics").glob("*.py")
    codes = [code for path in modules for code in re.findall(r'Diagnostic\(\s*"(\w+)"', path.read_text("utf-8"))]
    assert sorted(codes) == sorted(entries())


@pytest.mark.parametrize("entry", [e for e in entries().values() if e.example], ids=lambda entry: entry.code)
def test_the_example_of_each_code_gives_that_code_alone(entry, write, bn):
    files, _, command = entry.example.partition("$ bn ")
    first, *others = re.split(r"(?m)^# ([\w/-]+\.\w+)\n", files)
    for name, content in [("model.bn", first), *zip(others[::2], others[1::2], strict=True)]:
        write(content.encode(), name)
    _, out, err = bn(*(command or "check model.bn").split())
    assert set(re.findall(r"(?m)^(?:error|warning)\[(\w+)", out + err)) == {entry.code}
    assert entry.example.splitlines()[0] in bn("explain", entry.code.lower())[1]


def test_second_places_are_shown(write, bn):
    write("var A, B, C\nedge A -> B\n\nedge B -> C -> A\n")
    assert bn("check", "model.bn")[1].splitlines()[2:-3] == [
        "  |",
        "2 | edge A -> B",
        "  |      ------ A -> B",
        "  | …",
        "4 | edge B -> C -> A",
        "  |      ------ B -> C",
        "  |           ^^^^^^",
    ]


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("data d { {A} }\nmine m from d { min_support: 60 }", "did you mean `60%`?"),
        ("assert 1 == 1", "compare with a single `=`"),
        ("let p = 0,05", "write `0.05` for one number"),
        ("var A: a, b, c\ncpt A = 0.33, 0.33, 0.33", "`1/3, 1/3, 1/3`"),
        ("var A: a, b, c\ncpt A = 0.5, 0.333, 0.166", "`1/2, 1/3, 1/6`"),
        ("var A\ncpt A = 0.495, 0.5", "add 0.005 across"),
        ("var A\ncpt A = 95", "`95%`"),
        ("var A\ncpt A = 1/3\nassert P(A) = 0.33", "`~ 0.33`"),
        ("data d { {A} }\nmine m from d { min_support: 20 }", "`20%`"),
    ],
)
def test_a_habit_from_elsewhere_gets_its_own_hint(text, hint, write):
    (found,) = compile_file(write(text)).run().diagnostics
    assert hint in found.hint


IDLE = "let spare = 1\nvar A, B\ncpt A = 0.5\ncpt B | A = noisy_or(0, leak: 0.5)\n"


def test_warnings_pass_unless_strict_and_can_be_silenced(write, bn):
    def codes(*options):
        status, out, _ = bn("check", "models", *options)
        return status, re.findall(r"\[(W\d+)", out)

    write(IDLE, "models/a.bn")
    assert (codes(), codes("--strict")) == ((0, ["W201", "W302"]), (1, ["W201", "W302"]))
    write(IDLE.replace("= 1", "= 1  # bn: ignore W302, W201"), "models/a.bn")
    assert codes() == (0, ["W302"])
    write("[tool.bnspec]\nstrict = true", "pyproject.toml")
    assert codes() == (1, ["W302"])
    write('[tool.bnspec]\nignore = ["W302"]', "models/pyproject.toml")
    assert codes("--strict") == (0, [])


def test_only_the_first_impossible_state_in_a_chain_is_a_warning(write):
    text = "var A, B, C, D\ncpt A = 0.5\ncpt B | A = when A\ncpt C | A, B = when A and not B\ncpt D | C = when C"
    assert [(d.code, d.line) for d in compile_file(write(text)).run().diagnostics] == [("W303", 4)]


@pytest.mark.parametrize("name", ["screening", "garden", "graphs", "padaria", "lista"])
def test_damaged_specs_get_located_errors_and_never_a_traceback(name, write):
    rng = random.Random(name)
    tokens = re.findall(r"\w+|\s+|.", (HERE.parent / "specs" / f"{name}.bn").read_text(encoding="utf-8"))
    extra = [*'{}()|,:=*-~"#%\n', "->", "=>", " in ", " not ", "0", "1e400", "none", "inf", "{}", "rest", "..", "size("]
    failures = 0
    attempts = 60 if name == "lista" else 250
    for _ in range(attempts):
        damaged = list(tokens)
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(damaged))
            damaged[place : place + rng.randint(0, 2)] = rng.choice([[], [rng.choice(tokens)], [rng.choice(extra)]])
        outcome = compile_file(write("".join(damaged))).run(View(steps=True))
        assert all(d.span and d.hint for d in outcome.diagnostics)
        assert outcome.failed or outcome.report.passed == outcome.report.asserts, "".join(damaged)
        failures += outcome.failed
    assert failures > 0.4 * attempts


def test_load_raises_for_declarations_and_names_but_runs_nothing(load):
    with pytest.raises(bnspec.SpecError) as raised:
        load("var A\ncpt A = 2\nask P(B)\nassert P(A)")
    assert [(d.code, d.line) for d in raised.value.diagnostics] == [("E302", 2), ("E201", 3)]
    spec = load("var A\ncpt A = 0.5\nassert P(A) = 1")
    assert [d.code for d in spec.run().diagnostics] == ["E401"]


@pytest.mark.parametrize(
    "text",
    [
        "ask " + "(" * 500 + "1" + ")" * 500,
        "ask " + "not " * 500 + "true",
        "ask 1e999999999",
        "var A: 1..100000000000",
        "data d { 99999999999 * {A} }",
        "let a = 1e200\nlet b = a * a",
        "var A\ncpt A = 0.5\ndata d = sample(1e12)",
    ],
    ids=lambda text: text[:20],
)
def test_past_a_limit_the_refusal_is_clear(text, write):
    assert [d.code for d in compile_file(write(text)).run().diagnostics] in (["E107"], ["E123"])
