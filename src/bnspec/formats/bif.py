"""Reading BIF."""

import re
import unicodedata
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedInput

from bnspec.diagnostics import Problems, Source, Span, SpecError, text
from bnspec.syntax import tree
from bnspec.syntax.grammars import grammar

_COMMENT = re.compile(r'"[^"]*"|(//[^\n]*|/\*(?s:.*?)\*/)')
_ENTRY = re.compile(
    r"""\s*+(?:
        (?P<property>property\b(?:[^;"\n]|"[^"]*")*;?)
      | (?:\((?P<labels>(?:[^"\n;]|"[^"]*")*)\)|(?P<keyword>table|default)\b)\s*+(?P<numbers>[-+.,\deE\s]*+)(?:;|$)
    )""",
    re.VERBOSE,
)
_LABEL = re.compile(r'"([^"]*)"|([^\s,"]+)')
_NOISY_MAX = re.compile(r"property\s+function\s+max")


def read_bif(source: Source, problems: Problems) -> list[tree.Statement]:
    try:
        blocks: list[Any] = _lark().parse(source.text).children
    except UnexpectedInput as error:
        start = min(error.pos_in_stream or 0, len(source.text))
        span = Span(source, start, start + len((source.text[start : start + 80].split() or [""])[0]))
        hint = "a BIF file holds `network`, `variable` and `probability` blocks; check the brackets before this"
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        problems.add(text.malformed(span, "this file ends too soon" if at_end else "this is not valid BIF", hint))
        return [tree.Broken("use", (), span)]
    statements: list[tree.Statement] = []
    if not any(block.data == "variable" for block in blocks):
        problems.add(text.malformed(Span(source, 0, 0), "this file declares no variable", "check that it is whole"))
        return [tree.Broken("use", (), Span(source, 0, 0))]
    for block in blocks:
        names = [_name(source, part) for part in block.children if getattr(part, "type", "") in ("WORD", "STRING")]
        if block.data != "network":
            try:
                statements.append((_variable if block.data == "variable" else _probability)(source, block, names))
            except SpecError as error:
                problems.add(*error.diagnostics)
                keyword = "var" if block.data == "variable" else "cpt"
                statements.append(tree.Broken(keyword, tuple(name.text for name in names), names[0].span))
    return statements


@cache
def _lark() -> Lark:
    return Lark(grammar("bif"), parser="lalr")


def _span(source: Source, token: Token) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def _name(source: Source, token: Token) -> tree.Name:
    return tree.Name(unicodedata.normalize("NFC", token.strip('"')), _span(source, token), quoted=True)


def _variable(source: Source, block: Any, names: list[tree.Name]) -> tree.Var:
    count, listed = (part for part in block.children[1:] if getattr(part, "type", "") != "PROPERTY")
    states = tuple(_name(source, token) for token in listed.children)
    if count.lstrip("0") != str(len(states)):
        problem = f"`{names[0].text}` is said to have {count} states, but {len(states)} are listed"
        raise SpecError(text.malformed(_span(source, count), problem, "make the count and the list agree"))
    return tree.Var((tree.Variable(names[0], None),), states)


def _probability(source: Source, block: Any, names: list[tree.Name]) -> tree.Cpt:
    child, *parents = names
    token = block.children[-1]
    offset = token.start_pos + 1
    # Comments become spaces, so that every offset still points into the file.
    body = _COMMENT.sub(lambda found: " " * len(found[0]) if found[1] else found[0], token[1:-1]).rstrip()
    rows: list[tree.Row] = []
    flat: tree.Flat | None = None
    position = 0
    while position < len(body):
        entry = _ENTRY.match(body, position)
        if entry is None or (entry["keyword"] == "table" and flat):
            start = offset + len(body) - len(body[position:].lstrip())
            hint = "write `(state, state) p, p;` rows, a `default` row, or one `table`"
            raise SpecError(text.malformed(Span(source, start, start + 1), "this is not a row of a BIF table", hint))
        position = entry.end()
        if entry["property"]:
            if _NOISY_MAX.match(entry["property"]):
                problem = f"`{child.text}` is a noisy-MAX node, which BIF does not define"
                raise SpecError(text.malformed(child.span, problem, "export the model with its full tables"))
            continue
        span = Span(source, offset + entry.start("numbers"), offset + entry.end("numbers"))
        words = entry["numbers"].replace(",", " ").split()
        if entry["keyword"] == "table":
            flat = tree.Flat(words, span)
        elif entry["keyword"]:
            rows.append(tree.Row(None, tree.Decimals(words, span), span))
        else:
            where = Span(source, offset + entry.start("labels"), offset + entry.end("labels"))
            found = _LABEL.findall(unicodedata.normalize("NFC", entry["labels"]))
            labels = tuple(tree.Name(quoted or bare, where, True) for quoted, bare in found)
            rows.append(tree.Row(labels, tree.Decimals(words, span), where))
    if flat and any(row.labels for row in rows):
        problem = f"`{child.text}` has both a `table` and labelled rows"
        raise SpecError(text.malformed(flat.span, problem, "keep one of the two"))
    return tree.Cpt(child, tuple(parents), flat or tree.Rows(tuple(rows)))
