"""Silencing warnings: on their own line, or in `[tool.bnspec]` of the nearest pyproject.toml."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bnspec.compiler.sources import read_source
from bnspec.diagnostics import Diagnostic, Source, Span, SpecError, reading, start_of

_SILENCER = re.compile(r"\b(?:bn: *ignore|noqa:)((?:[\s,\[]*W\d+)+)", re.IGNORECASE)
_TABLE = re.compile(r"^[^#\n]*\bbnspec\b", re.MULTILINE)


class Settings(NamedTuple):
    ignore: frozenset[str] = frozenset()
    strict: bool = False
    problem: Diagnostic | None = None


def settings_for(path: Path) -> Settings:
    for folder in Path(os.path.abspath(path)).parents:  # noqa: PTH100 (following links could leave the project)
        candidate = folder / "pyproject.toml"
        if os.path.isfile(candidate) and (found := _read(candidate, candidate.stat().st_mtime_ns)):  # noqa: PTH113
            return found
    return Settings()


def unsilenced(diagnostics: Iterable[Diagnostic], settings: Settings) -> list[Diagnostic]:
    return [d for d in diagnostics if d.severity == "error" or not (d.code in settings.ignore or _is_silenced(d))]


def _is_silenced(warning: Diagnostic) -> bool:
    span = warning.span
    silencer = _SILENCER.search(span.source.lines[span.line - 1].partition("#")[2]) if span else None
    return silencer is not None and warning.code in re.findall(r"W\d+", silencer[1].upper())


@lru_cache
def _read(path: Path, _modified: int) -> Settings | None:
    try:
        source = read_source(path)
        return _parsed(source) if _TABLE.search(source.text) else None
    except SpecError as error:
        problem = error.diagnostics[0]
        # A stranger's link may lead to any file, whose lines must not be shown.
        return Settings(problem=problem._replace(span=start_of(path)) if path.is_symlink() else problem)


def _parsed(source: Source) -> Settings | None:
    import tomllib

    from bnspec.diagnostics.catalogue import entries

    def fault(word: object, problem: str, hint: str) -> SpecError:
        table = max(source.text.find("[tool.bnspec"), 0)
        start = source.text.find(str(word), table)
        return SpecError(
            reading.bad_setting(
                Span(source, start, start + len(str(word))) if start >= 0 else Span(source, table, table), problem, hint
            )
        )

    try:
        tools = tomllib.loads(source.text).get("tool")
    except (ValueError, RecursionError) as error:
        raise fault("", f"this is not valid TOML: {error}", "mend it") from None
    if not isinstance(tools, dict) or not isinstance(table := tools.get("bnspec"), dict):
        return None
    usage = 'write `ignore = ["W201"]` or `strict = true`'
    for key, value in table.items():
        if not isinstance(value, {"ignore": list, "strict": bool}.get(key, type(None))):
            raise fault(key, f"`{key} = {value!r}` is not a setting of bnspec", usage)
    for code in table.get("ignore", ()):
        if not (isinstance(code, str) and code.startswith("W") and code in entries()):
            raise fault(
                code, f"`{code}` is not the code of a warning", "only warnings can be silenced; `bn explain` lists them"
            )
    return Settings(frozenset(table.get("ignore", ())), table.get("strict", False))
