"""What could be typed at a place."""

import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from bnspec.compiler.networks import Unit
from bnspec.compiler.spec import Spec
from bnspec.diagnostics import SpecError
from bnspec.model import notation
from bnspec.model.values import States
from bnspec.questions import FUNCTIONS
from bnspec.syntax import tree
from bnspec.syntax.layout import PART_KEYWORDS, STATEMENT_KEYWORDS

_NAME = r'(?:"[^"\n]*"|\w+)'
_PARTIAL = re.compile(r'(?:^(?:[^"]|"[^"]*")*?)("[^"]*|\w*)\Z')
_STATE_OF = re.compile(rf"({_NAME})\s*(?:!?=|[<>]=?|in\s*\{{[^}}]*)\s*\Z")
_BRACE = re.compile(r'"(?:\\.|[^"\\\n])*"|#.*|([{}])')
_READER = re.compile(r"\b(baskets|orders|onehot|table|sample)\([^()]*,\s*\Z")
_SCHEMAS = {
    "model": "compiler.settings.ModelOptions",
    "var": "compiler.settings.VarOptions",
    "ask": "compiler.settings.AskOptions",
    "claim": "compiler.settings.ClaimOptions",
    "sample": "compiler.settings.SampleOptions",
    "mine": "mining.options.MineOptions",
    "filter": "structure.options.FilterOptions",
    "learn": "structure.options.LearnOptions",
    "fit": "structure.options.FitOptions",
}
_SPECIAL = {
    "do": "do(events)",
    "noisy_or": "noisy_or(strengths, leak: p)",
    "random": "random(low, high, step: s)",
    "choice": "choice(numbers)",
    **{name: f"{name}(path)" for name in ("baskets", "orders", "onehot", "table")},
    "sample": "sample(rows)",
}


class Suggestion(NamedTuple):
    """`kind` is a member of the protocol's `CompletionItemKind`."""

    text: str
    kind: str
    detail: str = ""


def completions(spec: Spec, text: str, offset: int) -> tuple[int, list[Suggestion]]:
    """Return where the word being typed starts, and what could take its place."""
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    partial = _PARTIAL.match(line)
    start = offset - len(partial[1] if partial else "")
    if "#" in re.sub(r'"[^"]*"?', "", line):
        return start, []
    openers = _open_blocks(text, start)
    exercises = [exercise for exercise in spec.unit.all(tree.Exercise) if exercise.span.start < offset]
    unit = spec.units[len(exercises)] if openers and openers[0][0] == "exercise" else spec.unit
    return start, list(_suggestions(line[: len(line) - (offset - start)], openers[-1] if openers else ("", ""), unit))


def _open_blocks(text: str, offset: int) -> list[tuple[str, str]]:
    """Return the keyword and the first line of each block that is open here. A set is no block."""
    unclosed: list[int] = []
    for brace in _BRACE.finditer(text, 0, offset):
        if brace[1] == "{":
            unclosed.append(brace.start())
        elif brace[1] and unclosed:
            unclosed.pop()
    heads = (text[text.rfind("\n", 0, start) + 1 : start].strip() for start in unclosed)
    return [(head.split()[0], head) for head in heads if re.search(r'[\w")}]\Z(?<!\bin)', head)]


def _suggestions(before: str, block: tuple[str, str], unit: Unit) -> Iterator[Suggestion]:
    keyword, head = block
    states: States = {}
    with suppress(SpecError):
        states = unit.environment.network.vocabulary(True).states
    entry = before.strip().removeprefix(head).strip().removeprefix("{").strip() if head else before.strip()
    if keyword in _SCHEMAS and not entry:
        yield from _options(keyword)
    elif reader := _READER.search(before):
        yield from _options(reader[1])
    elif keyword in _SCHEMAS and (choices := _choices(keyword, entry)):
        yield from choices
    elif keyword == "cpt" and ":" not in entry:
        parents = re.findall(_NAME, head.partition("|")[2])
        for parent in parents[entry.count(",") :][:1]:
            yield from _states(states, parent)
        if not entry:
            yield Suggestion("else", "Keyword")
    elif not entry and keyword in ("", "exercise"):
        yield from (Suggestion(word, "Keyword") for word in (*STATEMENT_KEYWORDS, *(PART_KEYWORDS if keyword else ())))
    elif (
        (subject := _STATE_OF.search(before))
        and subject[1].strip('"') in states
        and not re.match(r"cpt [^=]*=\s*\Z", entry)
    ):
        yield from _states(states, subject[1])
    else:
        environment = unit.environment
        yield from (Suggestion(notation.name(name), "Module", scope.kind) for name, scope in environment.scopes.items())
        if not re.search(r"\b(in|from)\s+\Z", before):
            yield from (Suggestion(notation.name(v), "Variable", ", ".join(its[:10])) for v, its in states.items())
            yield from (Suggestion(notation.name(name), "Constant") for name in environment.constants)
            usages = {name: overloads[0].usage for name, overloads in FUNCTIONS.items()} | _SPECIAL
            yield from (
                Suggestion(name, "Function", usage) for name, usage in usages.items() if not entry.startswith("edge")
            )


def _states(states: States, written: str) -> Iterator[Suggestion]:
    variable = written.strip('"')
    return (
        Suggestion(notation.state(state), "EnumMember", f"a state of {variable}") for state in states.get(variable, ())
    )


def _fields(keyword: str) -> dict[str, str]:
    if keyword in _SCHEMAS:
        module, _, name = _SCHEMAS[keyword].rpartition(".")
        schema = getattr(import_module(f"bnspec.{module}"), name)
    else:
        schema = import_module("bnspec.data.readers").LAYOUTS[keyword].options
    return {name: field.description or "" for name, field in schema.model_fields.items()}


def _options(keyword: str) -> Iterator[Suggestion]:
    return (Suggestion(name, "Property", takes) for name, takes in _fields(keyword).items())


def _choices(keyword: str, entry: str) -> list[Suggestion]:
    """An option that takes one of a few words lists just those in its description."""
    takes = _fields(keyword).get(entry.removesuffix(":").strip(), "") if entry.endswith(":") else ""
    is_choice = re.fullmatch(r'(?:(?:`\w+`|"[\w-]+")(?:, | or )?)+', takes)
    return [Suggestion(word, "EnumMember") for word in re.findall(r'"[\w-]+"|(?<=`)\w+', takes)] if is_choice else []
