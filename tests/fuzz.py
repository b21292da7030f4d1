"""Fuzz bnspec's own parsers: `python tests/fuzz.py TARGET -max_total_time=60`, with atheris installed.

Diagnostics are the only acceptable outcome. The shortest input for each other exception, and any slow input, is kept in
findings/ under the working folder, and fuzzing goes on. The seeds are the project's own specs and tests.
"""

import ast
import random
import re
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bnspec"]):
    import bnspec
    from bnspec.compiler.pipeline import compile_file
    from bnspec.diagnostics import Source, SpecError
    from bnspec.syntax.formatter import formatted

ROOT = Path(__file__).parents[1]
MODELS = ["bn", "bif", "xmlbif", "net", "xdsl", "dsc", "uai", "dne", "dagitty"]
LAYOUTS = {
    "baskets": ['baskets("in.csv")', 'baskets("in.csv", header: true, id: 1)'],
    "orders": ['orders("in.csv", id: 1, item: 2)', 'orders("in.csv", id: 1, item: 3, context: 2)'],
    "onehot": ['onehot("in.csv")', 'onehot("in.csv", id: 1, quantities: true)'],
    "table": ['table("in.csv")', 'table("in.csv", bins: {Receipt = 2})', 'table("in.csv", bins: {Age = 2})'],
}
TOKEN = re.compile(rb'"[^"\n]*"|[\w.\x80-\xff]+|[-=]>|.', re.DOTALL)
ODD = [
    *b'0 -1 1e300 1e-300 1e999 1/0 nan inf none {} () "" " \\ * .. 99999999999999999999 1,5 sep= &#0;'.split(),
    *(word.encode() for word in ("²", "٣", "\0", "\r", "\n", "\t", "\ufeff", "\u2028", "\x85", "İ", "e\u0301")),
]
SECONDS = 4


class TooSlowError(BaseException):
    pass


def seeds(target: str, folder: Path) -> list[bytes]:
    texts = []
    for test in ("test_readers.py",) if target in LAYOUTS else ("test_formats.py", "test_language.py"):
        for node in ast.walk(ast.parse((ROOT / "tests" / test).read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and "\n" in node.value:
                texts.append(node.value.encode(errors="replace"))
    if target in LAYOUTS:
        return [*texts, (ROOT / "specs/till.csv").read_bytes()]
    if target in ("bn", "fmt"):
        return texts + [path.read_bytes() for path in (*ROOT.glob("specs/*.bn"), *ROOT.glob("tests/errors/*.bn"))]
    from test_formats import FILES

    suffix = "xml" if target == "xmlbif" else target
    found = [text.encode() for name, text in FILES.items() if name.endswith(suffix)]
    if target not in ("dsc", "uai", "dne"):
        bnspec.save(bnspec.load(ROOT / "specs/garden.bn").network, written := folder / f"seed.{target}")
        found.append(written.read_bytes())
    return found + [text for text in texts if target == "dagitty" and b"dag" in text]


def mutator(words: list[bytes]):
    def mutate(data: bytes, size: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.15:
            return atheris.Mutate(data, size)
        tokens = TOKEN.findall(data) or [b""]
        at, start = chance.randrange(len(tokens)), chance.randrange(len(tokens))
        new = chance.choice(
            [[], [chance.choice(words)], [chance.choice(ODD)], tokens[start : start + chance.randint(1, 12)]]
        )
        tokens[at : at + chance.choice([0, 1, 1, 1, 2, 6])] = new
        return b"".join(tokens)[:size]

    return mutate


def exercise(target: str, folder: Path, data: bytes) -> None:
    if target == "fmt":
        formatted(Source("in.bn", data.decode(errors="replace")))
    elif target in MODELS:
        (path := folder / f"in.{target}").write_bytes(data)
        list(map(str, compile_file(path).run(dry=True).diagnostics))
    else:
        (folder / "in.csv").write_bytes(data)
        (path := folder / "in.bn").write_text(
            "".join(f"data d{n} = {call}\n" for n, call in enumerate(LAYOUTS[target]))
        )
        list(map(str, compile_file(path).run().diagnostics))


def main() -> None:
    target, folder = sys.argv[1], Path(tempfile.mkdtemp())
    corpus, findings = Path("corpus", target), Path("findings")
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    starts = seeds(target, folder)
    for number, seed in enumerate(starts):
        (corpus / f"seed-{number}").write_bytes(seed)

    def too_slow(*_: object) -> None:
        raise TooSlowError

    def test(data: bytes) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        try:
            with suppress(SpecError):
                exercise(target, folder, data)
        except (Exception, TooSlowError) as error:
            frame = [f for f in traceback.extract_tb(error.__traceback__) if "bnspec" in f.filename][-1]
            kept = findings / f"{target}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if not kept.exists() or len(data) < kept.stat().st_size:
                kept.write_bytes(data)
                Path(f"{kept}.txt").write_text(traceback.format_exc())
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    signal.signal(signal.SIGVTALRM, too_slow)
    words = sorted({word for seed in starts for word in TOKEN.findall(seed)})
    with atheris.instrument_imports(include=["bnspec"]):  # Readers are imported when first used.
        for seed in starts[:5]:
            test(seed)
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], test, custom_mutator=mutator(words))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
