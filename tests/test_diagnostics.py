"""Each file in `errors/` marks its errors: carets under the span, then the code and words from the message or hint."""

import random
import re
from pathlib import Path

import pytest

import bnspec
from bnspec.compiler.pipeline import compile_file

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
    assert len(codes) == len(set(codes)) > 50


@pytest.mark.parametrize("name", ["screening", "garden", "graphs", "padaria"])
def test_damaged_specs_get_located_errors_and_never_a_traceback(name, write):
    rng = random.Random(name)
    tokens = re.findall(r"\w+|\s+|.", (HERE.parent / "specs" / f"{name}.bn").read_text(encoding="utf-8"))
    extra = [*'{}()|,:=*-~"#%\n', "->", "=>", " in ", " not ", "0", "1e400", "none", "inf", "{}", "rest", "..", "size("]
    failures = 0
    for _ in range(250):
        damaged = list(tokens)
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(damaged))
            damaged[place : place + rng.randint(0, 2)] = rng.choice([[], [rng.choice(tokens)], [rng.choice(extra)]])
        outcome = compile_file(write("".join(damaged))).run()
        assert all(d.span and d.hint for d in outcome.diagnostics)
        assert outcome.failed or outcome.report.passed == outcome.report.asserts, "".join(damaged)
        failures += outcome.failed
    assert failures > 100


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
