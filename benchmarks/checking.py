"""How long an author waits: for `bn check`, as a whole process, and for the editor's diagnostics."""

import asyncio
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from lsprotocol import types
from pygls.lsp.client import LanguageClient

import bnspec

BN = str(Path(sys.executable).with_name("bn"))
PYAGRUM = """import sys, pyagrum
engine = pyagrum.LazyPropagation(pyagrum.loadBN(sys.argv[1]))
engine.setEvidence({"V7": "true"})
print(engine.posterior("V0").tolist())
"""


def model(variables, shift=0, prefix="0."):
    """Each variable has the two before it as parents, and takes eight lines."""
    lines = ["var V0, V1", "cpt V0 = 0.3, 0.7", "cpt V1 = 0.6, 0.4"]
    for n in range(2, variables):
        labels = ("true, true", "true, false", "false, true", "false, false")
        rows = [f"  {label}: {prefix}{(n * 7 + row * 19 + shift) % 89 + 10}" for row, label in enumerate(labels)]
        lines += ["", f"var V{n}", f"cpt V{n} | V{n - 1}, V{n - 2} {{", *rows, "}"]
    return "\n".join([*lines, "assert P(V0 | V7) > 0", ""])


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def checks(folder):
    (folder / "many").mkdir()
    for n in range(300):
        (folder / f"many/{n}.bn").write_text(model(8, n))
    bnspec.save(bnspec.load(folder / "many/0.bn").network, folder / "0.bif")
    (optioned := folder / "optioned.bn").write_text(model(8) + "ask P(V0) { digits: 2 }\n")
    commands = [[sys.executable, "-c", PYAGRUM, folder / "0.bif"]]
    commands += ([BN, "check", path] for path in (folder / "many/0.bn", optioned, folder / "many"))
    rounds = [[seconds(*command) for command in commands] for _ in range(9)]
    return map(median, zip(*rounds, strict=True))


async def keystrokes(folder, prefix):
    client, published, uri = LanguageClient("benchmark", "1"), asyncio.Queue(), (folder / "large.bn").as_uri()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(BN, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "bn", 0, model(127))))
    waits = []
    for version in range(1, 22):
        await asyncio.sleep(0.1)
        change = types.TextDocumentContentChangeWholeDocument(model(127, version, prefix) + "ask P(V1x)\n")
        document, start = types.VersionedTextDocumentIdentifier(version, uri), time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        while (found := await published.get()).version != version:
            pass
        assert "V1x" in found.diagnostics[-1].message
        waits.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return median(waits)


def main():
    with tempfile.TemporaryDirectory() as name:
        peer, one, optioned, many = checks(Path(name))
        editor, formulas = (asyncio.run(keystrokes(Path(name), prefix)) for prefix in ("0.", "1 - 0."))
    print("| Job | ms | Compared |\n| --- | --- | --- |")
    print(f"| A pyAgrum script that loads 8 variables and asks once | {peer * 1000:.0f} | |")
    print(f"| `bn check` of the same | {one * 1000:.0f} | {one / peer:.1f} times the script |")
    print(f"| The same, with a block of options | {optioned * 1000:.0f} | {optioned / peer:.1f} times the script |")
    print(f"| `bn check` of 300 such files | {many * 1000:,.0f} | {many / one:.1f} times one file |")
    print(f"| From an edit of a 1,000-line file to its diagnostics | {editor * 1000:.0f} | |")
    print(f"| The same, with a formula in every row | {formulas * 1000:.0f} | |")


if __name__ == "__main__":
    main()
