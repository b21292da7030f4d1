"""The protocol, on pygls."""

import asyncio
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from bnspec.diagnostics import Diagnostic, Fix, Label, Source, Span, SpecError
from bnspec.lsp import analysis, hover, positions
from bnspec.lsp.completion import completions
from bnspec.lsp.symbols import Occurrence, occurrences
from bnspec.lsp.worker import Worker
from bnspec.model import notation
from bnspec.syntax import tree
from bnspec.syntax.formatter import formatted


class _Open:
    """One version of a document."""

    def __init__(self, document: analysis.Document) -> None:
        self.document, self.spec = document, document.compiled(quick=True)
        self.source = Source(str(document.path), document.text)
        self.results = analysis.results(self.spec) if analysis.is_light(self.spec) else None
        self.diagnostics = (self.results or self.spec.run(None, dry=True)).diagnostics
        self.worker: Worker | None = None

    @cached_property
    def uses(self) -> list[tree.Use]:
        return self.spec.unit.all(tree.Use)

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        return occurrences(self.source)

    def at(self, offset: int) -> Occurrence | None:
        return next((found for found in self.occurrences if found.span.start <= offset <= found.span.end), None)

    async def marginal(self, level: int, name: str) -> Mapping[str, float] | None:
        """Return the distribution of a variable of the file, or of an exercise, if it can be had soon."""
        if self.worker:
            return await self.worker.marginal(level, name)
        return hover.marginal_of(name, self.spec.units[level]) if self.results else None


class _Server(LanguageServer):
    allow_read: Sequence[Path] = ()

    def __init__(self) -> None:
        super().__init__("bnspec", version("bnspec"), text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self._open: dict[str, _Open] = {}

    def current(self, uri: str) -> _Open:
        text = self.workspace.get_text_document(uri).source.removeprefix("\ufeff")
        if uri not in self._open or self._open[uri].document.text != text:
            self.forget(uri)
            path = Path(to_fs_path(uri) or "untitled.bn")
            folders = (Path(to_fs_path(folder.uri) or ".") for folder in self.workspace.folders.values())
            allowed = [*self.allow_read, *folders]
            self._open[uri] = _Open(analysis.Document(path if path.suffix else path.with_suffix(".bn"), text, allowed))
        return self._open[uri]

    def forget(self, uri: str) -> None:
        if (old := self._open.pop(uri, None)) and old.worker:
            old.worker.stop()

    def check(self, uri: str) -> None:
        opened = self.current(uri)
        self._publish(uri, opened)
        if opened.results is None and opened.worker is None:
            opened.worker = Worker(opened.document, partial(self._finish, uri, opened))

    def check_all(self) -> None:
        """A file that was saved may be one that the others use."""
        for uri in list(self._open):
            self.forget(uri)
            self.check(uri)

    def _finish(self, uri: str, opened: _Open, results: analysis.Results) -> None:
        opened.results, opened.diagnostics = results, results.diagnostics
        self._publish(uri, opened)

    def _publish(self, uri: str, opened: _Open) -> None:
        found = [self.diagnostic(diagnostic, opened) for diagnostic in opened.diagnostics]
        number = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, number))

    def diagnostic(self, found: Diagnostic, opened: _Open) -> types.Diagnostic:
        """A mistake in another file is shown at the `use` that reads it, and points there."""
        span, labels, message = found.span, list(found.labels), f"{found.message}\nhint: {found.hint}"
        if span is None or span.source.name != opened.source.name:
            uses = [use.path for use in opened.uses]
            if span:
                uses.sort(key=lambda path: Path(path.text).name != Path(found.file or "").name)
                labels, message = (
                    [Label(span, found.message), *labels],
                    f"{Path(span.source.name).name}:{span.line}: {message}",
                )
            span = uses[0].span if uses else Span(opened.source, 0, 0)
        return types.Diagnostic(
            self.range(span),
            message,
            types.DiagnosticSeverity.Error if found.severity == "error" else types.DiagnosticSeverity.Warning,
            found.code,
            source="bn",
            related_information=[types.DiagnosticRelatedInformation(self.location(at), text) for at, text in labels],
        )

    def range(self, span: Span) -> types.Range:
        return positions.range_of(span, self.workspace.position_codec)

    def location(self, span: Span) -> types.Location:
        known = (uri for uri, opened in self._open.items() if opened.source.name == span.source.name)
        return types.Location(
            next(known, None) or from_fs_path(str(Path(span.source.name).absolute())) or "", self.range(span)
        )

    def place(self, params: Any) -> tuple[_Open, int]:
        opened = self.current(params.text_document.uri)
        return opened, positions.offset_of(params.position, opened.source, self.workspace.position_codec)


server = _Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    server.check(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    # Changes that are already waiting are taken in first, so that only the last of them is checked.
    asyncio.get_running_loop().call_soon(_check_if_latest, params.text_document)


def _check_if_latest(document: types.VersionedTextDocumentIdentifier) -> None:
    # A document that has been closed meanwhile has no version.
    if server.workspace.get_text_document(document.uri).version == document.version:
        server.check(document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(_: types.DidSaveTextDocumentParams) -> None:
    server.check_all()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.forget(params.text_document.uri)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    opened = server.current(uri)

    def action(found: Diagnostic, fix: Fix) -> types.CodeAction:
        edit = types.TextEdit(server.range(fix.span), notation.state(fix.text) if fix.is_name else fix.text)
        diagnostics = [server.diagnostic(found, opened)]
        return types.CodeAction(
            fix.title, types.CodeActionKind.QuickFix, diagnostics, edit=types.WorkspaceEdit({uri: [edit]})
        )

    return [
        action(found, fix)
        for found in opened.diagnostics
        if found.span
        and found.file == opened.source.name
        and params.range.start.line <= server.range(found.span).end.line
        and found.span.line - 1 <= params.range.end.line
        for fix in found.fixes
    ]


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["(", "=", "|"]))
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    opened, offset = server.place(params)
    start, suggestions = completions(opened.spec, opened.source.text, offset)
    typed = server.range(Span(opened.source, start, offset))
    return [
        types.CompletionItem(
            text.strip('"'),
            kind=types.CompletionItemKind[kind],
            detail=detail,
            filter_text=text if opened.source.text[start:offset].startswith('"') else None,
            text_edit=types.TextEdit(typed, text),
        )
        for text, kind, detail in suggestions
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    opened, offset = server.place(params)
    found, texts = opened.at(offset), []
    level, kind, name = (found.level, found.symbol.kind, found.symbol.name) if found else (0, "", "")
    units = opened.spec.units
    if kind == "variable" and level < len(units):
        texts.append(hover.variable_text(name, units[level], await opened.marginal(level, name)))
    elif opened.worker:
        await opened.worker.wait_for_results()
    if kind == "constant" and level < len(units):
        texts.append(hover.constant_text(name, units[level]))
    elif kind == "function":
        texts.append(hover.function_text(name))
    line_start = opened.source.text.rfind("\n", 0, offset) + 1
    line_end = line_start + len(opened.source.lines[opened.source.position(offset)[0] - 1])
    answers = [
        text
        for (start, end), text in (opened.results.answers if opened.results else {}).items()
        if start <= line_end and end >= line_start
    ]
    shown = "\n\n---\n\n".join(filter(None, [*texts, *answers] if kind == "variable" else [*answers, *texts]))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, shown)) if shown else None


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> types.Location | None:
    opened, offset = server.place(params)
    if (found := opened.at(offset)) is None:
        return None
    kind, name, _, variable = found.symbol
    spans = [other.span for other in opened.occurrences if other.defines and other.symbol == found.symbol]
    for declared in (s for module in opened.spec.modules for s in module.statements if isinstance(s, tree.Var)):
        names = [entry.name for entry in declared.variables]
        spans += (entry.span for entry in names if kind == "variable" and entry.text == name)
        if any(entry.text == variable for entry in names):
            spans += (
                state.span for state in declared.states or () if isinstance(state, tree.Name) and state.text == name
            )
    return server.location(spans[0]) if spans else None


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _renamable(params: types.PrepareRenameParams) -> types.Range:
    return server.range(_to_rename(*server.place(params)).span)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def _rename(params: types.RenameParams) -> types.WorkspaceEdit:
    opened, offset = server.place(params)
    symbol, typed = _to_rename(opened, offset).symbol, params.new_name
    name = typed[1:-1] if len(typed) > 1 and typed[0] == typed[-1] == '"' else typed
    rivals = (
        o.symbol
        for o in opened.occurrences
        if o.symbol.name == name and o.symbol != symbol and o.symbol.kind != "function"
    )
    if (
        not name
        or "\n" in name
        or any(rival.variable == symbol.variable or "constant" in (rival.kind, symbol.kind) for rival in rivals)
    ):
        raise JsonRpcInvalidParams(f"`{name}` is empty, or already stands for something else here")
    if symbol.kind == "state" and not name.strip("+-.0123456789"):
        raise JsonRpcInvalidParams("numbers are ordered by value, so this could change what `<` means; use a word")
    word = notation.state(name) if symbol.kind == "state" else notation.name(name)
    quotations = (text.quoted for unit in opened.spec.units for text in unit.all(tree.Text))
    borders = sorted(border for quoted in quotations for border in (quoted.start, quoted.end))

    def edit(span: Span) -> types.TextEdit:
        # Starts and ends alternate, so a place inside a text has an odd number of them before it.
        is_quoted = bisect_left(borders, span.start) % 2 == 1
        span = Span(span.source, span.start - 1, span.end + 1) if is_quoted and span.text.startswith('"') else span
        return types.TextEdit(server.range(span), word.replace('"', '\\"') if is_quoted else word)

    return types.WorkspaceEdit(
        {params.text_document.uri: [edit(o.span) for o in opened.occurrences if o.symbol == symbol]}
    )


def _to_rename(opened: _Open, offset: int) -> Occurrence:
    found = opened.at(offset)
    if not found or not any(other.defines and other.symbol == found.symbol for other in opened.occurrences):
        raise JsonRpcInvalidParams("only a name that this file declares, and that is no number, can be renamed")
    if found.symbol.kind in ("variable", "state") and any(unit.all(tree.Fit) for unit in opened.spec.units):
        raise JsonRpcInvalidParams("`fit` matches variables and states with the data by name, so rename both by hand")
    if any(diagnostic.code[:3] == "E10" for diagnostic in opened.diagnostics):
        raise JsonRpcInvalidParams("mend the syntax errors first, so that no use of the name is missed")
    return found


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def _format(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    source = server.current(params.text_document.uri).source
    with suppress(SpecError):
        if (result := formatted(source)) != source.text:
            return [types.TextEdit(server.range(Span(source, 0, len(source.text))), result)]
    return []


def serve(allow_read: Sequence[Path]) -> None:
    server.allow_read = allow_read
    # The grammar's tables and the templates are loaded now, and not at the first keystroke.
    analysis.results(analysis.Document(Path("untitled.bn"), "ask 1", ()).compiled(quick=True))
    server.start_io()
