"""The language server, in its own process, through pygls's client."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

from bnspec.lsp import worker
from bnspec.lsp.analysis import Document
from bnspec.syntax.layout import KEYWORDS

MODEL = """let hit = 0.9
var "😀 Céu": limpo, escuro
var Chuva
cpt "😀 Céu" = 0.75, rest
cpt Chuva | "😀 Céu" {
  limpo: 0.1
  escuro: hit
}
ask P("😀 Céu" = escuro | Chuva)
exercise "E" {
  let hit = 2
  text "{hit} and {P(Chuva)}"
  ask "Is it {hit}?": hit
}
"""


class Editor:
    def __init__(self):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.published, self.version, self.uri = asyncio.Queue(), 0, None
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        self.wait(self.client.start_io(sys.executable, "-m", "bnspec", "lsp"))
        self.wait(self.client.initialize_async(types.InitializeParams(types.ClientCapabilities())))

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, 60))

    def type(self, text):
        """Make this the text of the file in the working folder, and return its first diagnostics."""
        uri, self.text, self.version = Path("modèle.bn").resolve().as_uri(), text, self.version + 1

        async def send():
            if uri != self.uri:
                self.client.text_document_did_open(
                    types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "bn", self.version, text))
                )
            else:
                document = types.VersionedTextDocumentIdentifier(self.version, uri)
                change = types.TextDocumentContentChangeWholeDocument(text)
                self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

        self.wait(send())
        self.uri = uri
        return self.diagnostics()

    def diagnostics(self):
        while (found := self.wait(self.published.get())).version != self.version:
            pass
        return found.diagnostics

    def request(self, method, kind, **fields):
        async def send():
            params = kind(text_document=types.TextDocumentIdentifier(self.uri), **fields)
            return await self.client.protocol.send_request_async(f"textDocument/{method}", params)

        return self.wait(send())

    def after(self, words):
        """The position just after the first place with these words, in UTF-16 units."""
        lines = self.text[: self.text.index(words) + len(words)].split("\n")
        return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def edited(self, edits):
        def offset(position):
            lines = self.text.split("\n")
            head = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
            return sum(len(line) + 1 for line in lines[: position.line]) + len(head)

        text = self.text
        for edit in sorted(edits, key=lambda edit: -offset(edit.range.start)):
            text = text[: offset(edit.range.start)] + edit.new_text + text[offset(edit.range.end) :]
        return text

    def marginal(self, words):
        """The hover after these words, once the other process has worked out its marginal."""
        for _ in range(30):
            shown = self.request("hover", types.HoverParams, position=self.after(words)).contents.value
            if "With no evidence" in shown:
                return shown.partition("With no evidence")[2]
        pytest.fail("no marginal came")

    def renamed(self, words, name):
        return self.edited(
            self.request("rename", types.RenameParams, position=self.after(words), new_name=name).changes[self.uri]
        )


@pytest.fixture(scope="module")
def editor():
    editor = Editor()
    yield editor
    editor.wait(editor.client.shutdown_async(None))

    async def leave():
        editor.client.exit(None)
        await editor.client.stop()

    editor.wait(leave())


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("| Chuva)", "| Chuvaa)", "E201"),
        ('P("😀 Céu"', 'P("😀 Ceu"', "E201"),
        ("= escuro", "= escuor", "E202"),
        ("0.75", "0,75", "E104"),
    ],
)
def test_a_quick_fix_mends_the_mistake_at_the_right_place(old, new, code, editor):
    (found,) = editor.type(MODEL.replace(old, new))
    assert found.code == code
    action, *_ = editor.request(
        "codeAction", types.CodeActionParams, range=found.range, context=types.CodeActionContext([])
    )
    assert editor.edited(action.edit.changes[editor.uri]) == MODEL
    assert not editor.type(MODEL)


@pytest.mark.parametrize("body", ["{\n  a, true: 0.1  # one\n}", "{ a, true: 0.1 }", "{\n  a, true: 0.1 }"])
def test_a_quick_fix_adds_the_missing_rows(body, editor):
    (found,) = editor.type(f'var A: a, "b c"\nvar B, C\ncpt A = uniform\ncpt B = 0.5\ncpt C | A, B {body}\n')
    (action,) = editor.request(
        "codeAction", types.CodeActionParams, range=found.range, context=types.CodeActionContext([])
    )
    assert not editor.type(editor.edited(action.edit.changes[editor.uri]))
    assert editor.text.count("uniform") == 4


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("ask P(Ch", {"Chuva", '"😀 Céu"', "hit", "dsep"}, {"limpo"}),
        ('ask P(Chuva | "😀 Céu" = ', {"limpo", "escuro"}, {"Chuva"}),
        ('ask P("😀 Céu" in {limpo, e', {"limpo", "escuro"}, {"Chuva"}),
        ('cpt X | Chuva, "😀 Céu" {\n  true, ', {"limpo", "escuro"}, {"true"}),
        ("mine m from d {\n  min_", {"min_support", "keep"}, {"Chuva"}),
        ("mine m from d { keep: ", {"all", "closed", "maximal"}, {"Chuva"}),
        ('data d = orders("a.csv", ', {"id", "item"}, {"Chuva"}),
        ("as", {"ask", "assert"}, {"claim"}),
    ],
)
def test_completion(typed, wanted, unwanted, editor):
    editor.type(MODEL + typed)
    items = editor.request("completion", types.CompletionParams, position=editor.after(editor.text))
    assert wanted <= {item.text_edit.new_text for item in items}
    assert not unwanted & {item.label for item in items}


def test_hover(editor):
    def hover(words):
        return editor.request("hover", types.HoverParams, position=editor.after(words)).contents.value

    editor.type(MODEL)
    assert re.search(r"escuro +\| +0\.9 .*true +\| +0\.3 ", hover("var Chu"), re.DOTALL)
    assert "3/4 = 0.75" in hover("\nas")
    assert "let hit = 2" in hover('text "{h')


def test_definition_here_and_in_a_used_file(editor, write):
    def definition(words):
        return editor.request("definition", types.DefinitionParams, position=editor.after(words))

    editor.type(MODEL)
    assert definition('Céu" = esc').range.start == editor.after("limpo, ")
    assert definition("escuro: h").range.start == editor.after("let ")
    base = write("\nvar Rain\ncpt Rain = 0.5", "base.bn")
    editor.type('use "base.bn"\nask P(Rain)')
    assert (definition("P(R").uri, definition("P(R").range.start) == (base.as_uri(), types.Position(1, 4))


def test_rename(editor):
    editor.type(MODEL)
    assert editor.renamed('var "😀', "Céu") == MODEL.replace('"😀 Céu"', "Céu")
    assert editor.renamed("  esc", "sem sol") == MODEL.replace("escuro", '"sem sol"')
    assert editor.renamed("let h", "p") == MODEL.replace("hit", "p", 2)
    assert editor.renamed("  let h", "n") == "n".join(MODEL.rsplit("hit", 4))
    assert not editor.type(editor.renamed("var Ch", "Vai chover"))
    assert editor.type(editor.renamed('var "Vai', "Chuva")) == ()
    assert editor.text == MODEL
    with pytest.raises(JsonRpcException, match="already stands"):
        editor.renamed("var Ch", "hit")


def test_a_constant_in_a_row_label_is_renamed_with_the_constant(editor):
    text = "let k = 2\nvar D: 1..3\nvar W\ncpt D = uniform\ncpt W | D {\n  k: 0.9\n  else: 0.1\n}\n"
    editor.type(text)
    assert editor.renamed("let k", "face") == text.replace("k", "face")


def test_rename_keeps_clear_of_what_data_files_call_things(editor):
    text = 'var A: x, y\ncpt A = 0.5, 0.5\ndata t = table("t.csv")\nassert P(A = x) = P(A = x) in t\n'
    editor.type(text)
    assert editor.renamed("var A", "Z") == text.replace("A", "Z", 3)
    with pytest.raises(JsonRpcException, match="ordered by value"):
        editor.renamed("var A: x", "9")
    editor.type(text.replace("cpt A = 0.5, 0.5", "fit from t"))
    with pytest.raises(JsonRpcException, match="by hand"):
        editor.renamed("var A", "Z")


def test_formatting(editor):
    editor.type("var  A,B #😀")
    edits = editor.request("formatting", types.DocumentFormattingParams, options=types.FormattingOptions(2, True))
    assert editor.edited(edits) == "var A, B  #😀\n"


def test_heavy_work_comes_later_and_never_blocks_typing(editor):
    items = ", ".join(f"I{i}" for i in range(40))
    endless = f"data d {{ {{{items}}} }}\nmine m from d {{\n min_count: 1\n limit: 1000000000\n}}\n"
    assert not editor.type(endless)
    editor.wait(asyncio.sleep(1))
    assert [found.code for found in editor.type(endless + "ask P(")] == ["E103"]
    assert not editor.type("data d { {A} }\nassert count(A) in d = 2")
    assert [found.code for found in editor.diagnostics()] == ["E401"]


def test_hover_on_a_chain_of_thousands_declared_in_one_line(editor):
    size = 15_000
    names = ", ".join(f"V{i}" for i in range(size))
    tables = "".join(f"cpt V{i} | V{i - 1} {{\n  on: 0.9, 0.1\n  off: 0.3, 0.7\n}}\n" for i in range(1, size))
    assert not editor.type(f"var {names}: on, off\ncpt V0 = 0.5, 0.5\n{tables}")
    # The chain starts from 0.5, and settles at 0.3 / (0.1 + 0.3).
    assert re.search(r"on +\| +0\.75 ", editor.marginal(f"cpt V{size - 1}"))
    assert re.search(r"on +\| +0\.6 ", editor.marginal("cpt V1"))
    found = editor.request("definition", types.DefinitionParams, position=editor.after("  of"))
    assert found.range.end == editor.after(": on, off")


def test_hover_needs_only_the_marginal_that_it_shows(editor):
    # All the marginals of this grid are out of reach, but one near its corner needs only three tables.
    cells = [(row, column) for row in range(40) for column in range(40)]
    lines = ["var " + ", ".join(f"G{row}_{column}" for row, column in cells), "cpt G0_0 = 0.5"]
    for row, column in cells[1:]:
        parents = [f"G{r}_{c}" for r, c in [(row - 1, column), (row, column - 1)] if min(r, c) >= 0]
        lines.append(f"cpt G{row}_{column} | {', '.join(parents)} = noisy_or({', '.join('0.5' for _ in parents)})")
    assert not editor.type("\n".join(lines))
    assert re.search(r"true +\| +0\.125 ", editor.marginal("cpt G0_2"))


def test_hover_shows_the_marginal_of_a_fitted_network(editor, write):
    write("A\nyes\nno\nno\nno\n", "a.csv")
    assert not editor.type('var A\ndata d = table("a.csv")\nfit from d { prior: 0 }\n')
    assert re.search(r"true +\| +0\.25 ", editor.marginal("var A"))


def test_thousands_of_diagnostics_and_edits_in_one_line(editor):
    size = 30_000
    names = [f"É{i}" for i in range(size)]
    declared = f'var "😀", {", ".join(names)}\n'
    found = editor.type(f'{declared}cpt "😀" = 0.5\n')
    assert (len(found), found[-1].code, found[-1].range.end) == (size, "E307", editor.after(names[-1]))
    assert not editor.type('var "😀"\nask {' + ", ".join('"😀"' for _ in names) + "}")
    renaming = editor.request("rename", types.RenameParams, position=editor.after('var "'), new_name="Sun")
    edits = renaming.changes[editor.uri]
    assert (len(edits), edits[-1].range.end) == (size + 1, types.Position(1, editor.after("}").character - 1))


def test_an_idle_process_ends_and_a_later_hover_starts_another(monkeypatch):
    monkeypatch.setattr(worker, "_IDLE", 0)
    monkeypatch.setattr(worker, "_PATIENCE", 60)
    before, reported = set(psutil.Process().children()), []

    async def process_ended():
        while set(psutil.Process().children()) - before:
            await asyncio.sleep(0.01)
        # The loop hears of the end a moment later.
        await asyncio.sleep(0.1)

    async def hover_late():
        document = Document(Path("model.bn"), "var Rain\ncpt Rain = 0.25\n", ())
        heavy = worker.Worker(document, reported.append)
        await heavy.wait_for_results()
        await process_ended()
        marginal = await heavy.marginal(0, "Rain")
        await process_ended()
        return marginal

    assert asyncio.run(asyncio.wait_for(hover_late(), 60)) == {"true": 0.25, "false": 0.75}
    assert len(reported) == 1


def test_a_mistake_in_a_used_file_is_shown_at_the_use(editor, write):
    base = write("var A\ncpt A = 2", "base.bn")
    (found,) = editor.type('\nuse "base.bn"')
    assert (found.range.start, found.related_information[0].location.uri) == (types.Position(1, 4), base.as_uri())


def test_the_textmate_grammar_has_the_keywords_of_the_language():
    grammar = json.loads((Path(__file__).parents[1] / "editors/vscode/bn.tmLanguage.json").read_text("utf-8"))
    patterns = (rule["match"] for rule in grammar["patterns"] if rule.get("name", "").startswith("keyword.control"))
    assert {word for pattern in patterns for word in re.findall(r"(?<![\\\w])[a-z]{2,}", pattern)} == KEYWORDS


def test_the_server_ends_cleanly():
    calls = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}, {"id": 2, "method": "shutdown"}]
    bodies = [json.dumps(call | {"jsonrpc": "2.0"}).encode() for call in [*calls, {"method": "exit"}]]
    typed = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    ended = subprocess.run([sys.executable, "-m", "bnspec", "lsp"], input=typed, capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")
