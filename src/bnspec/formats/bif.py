"""BIF, in the dialects of bnlearn and of JavaBayes."""

import re
from collections.abc import Iterator
from typing import Any

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange
from bnspec.formats import writing
from bnspec.formats.reading import C_COMMENT, Declarations, blanked, name_at, name_of, parsed, require_count, span_of
from bnspec.inference.network import Network
from bnspec.syntax import tree

# After a colon, two slashes are part of an address in a property.
_COMMENT = "(?<!:)" + C_COMMENT
_ENTRY = re.compile(
    r"""\s*+(?:
        (?P<property>property\b(?:[^;"\n]|"[^"]*")*+;?)
      | (?:\((?P<labels>(?:[^"\n;]|"[^"]*")*)\)|(?P<keyword>table|default)\b)\s*+(?P<numbers>[-+.,\deE\s]*+)(?:;|$)
    )""",
    re.VERBOSE,
)
_PLAIN_ROW = re.compile(r"\s*+\(([^)]*+)\) *+([^;]*+);")
# Between commas a name may hold spaces, as pgmpy and bnlearn write it.
_SPACED = re.compile(r'"([^"]*)"|([^\s,"]+)')
_LISTED = re.compile(r'"([^"]*)"|([^\s,"](?:[^,"\n]*[^\s,"])?)')
_NOISY_MAX = re.compile(r"property\s+function\s+max")
_BARE = re.compile(r'(?:[^\s{}()|,;"/]|/(?![/*]))+')

_NAME = r'[^"\\\x00-\x1f]+'
SPELLING = writing.Spelling(_NAME, _NAME, "names without double quotes, backslashes or control characters")


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    if source.text.lstrip().startswith("<"):
        from bnspec.formats import xmlbif

        return xmlbif.read(source, problems)
    found = Declarations(source, problems)
    hint = "a BIF file holds `network`, `variable` and `probability` blocks; check the brackets before this"
    for block in parsed(source, "bif", "BIF", hint).children:
        names = [name_of(source, part) for part in block.children if part.type in ("WORD", "STRING")]
        if block.data == "network":
            found.title(" ".join(name.text for name in names))
        elif block.data == "variable":
            with found.about("var", names[0]):
                found.variable(names[0], _states(source, block, names[0]))
        else:
            with found.about("cpt", names[0]):
                found.family(names[0], names[1:], _table(_inside(source, block.children[-1]), names))
    return found.finish()


def _inside(source: Source, token: Any) -> Span:
    return Span(source, token.start_pos + 1, token.end_pos - 1)


def _names(listed: str, start: int, source: Source, count: str) -> list[tree.Name]:
    """Split at commas and spaces or, if that gives other than `count` names, at commas alone."""
    found = list(_SPACED.finditer(listed))
    if str(len(found)) != count and str(len(spaced := list(_LISTED.finditer(listed)))) == count:
        found = spaced
    return [name_at(Span(source, start + w.start(), start + w.end()), w[2] or w[1]) for w in found]


def _states(source: Source, block: Any, name: tree.Name) -> list[tree.Name]:
    count, listed = (part for part in block.children[1:] if part.type != "PROPERTY")
    body = _inside(source, listed)
    states = _names(blanked(body, _COMMENT), body.start, source, count.lstrip("0"))
    require_count(name, name_at(span_of(source, count), count), states)
    return states


def _table(span: Span, family: list[tree.Name]) -> tree.Body:
    def in_full(_: object = None) -> Any:
        return _entries(span, family)

    is_plain = "//" not in (body := span.text) and "/*" not in body and _PLAIN_ROW.match(body)
    plain = (
        tree.plain_rows(span, _PLAIN_ROW, lambda word: word.strip('"'), in_full, imported=True) if is_plain else None
    )
    return plain or _entries(span, family)


def _entries(whole: Span, family: list[tree.Name]) -> tree.Flat | tree.Rows:
    child, (source, offset, _) = family[0], whole
    body = blanked(whole, _COMMENT).rstrip()
    rows: list[tree.Row] = []
    flat: tree.Flat | None = None
    position = 0
    while position < len(body):
        entry = _ENTRY.match(body, position)
        if entry is None or (entry["keyword"] == "table" and flat):
            start = offset + len(body) - len(body[position:].lstrip())
            hint = "write `(state, state) p, p;` rows, a `default` row, or one `table`"
            raise SpecError(
                exchange.malformed(Span(source, start, start + 1), "this is not a row of a BIF table", hint)
            )
        position = entry.end()
        if entry["property"]:
            if _NOISY_MAX.match(entry["property"]):
                problem = f"`{child.text}` is a noisy-MAX node, which BIF does not define"
                raise SpecError(exchange.malformed(child.span, problem, "export the model with its full tables"))
            continue
        span = Span(source, offset + entry.start("numbers"), offset + entry.end("numbers"))
        numbers = entry["numbers"].replace(",", " ")
        if entry["keyword"] == "table":
            flat = tree.Flat(numbers, span, order=tree.Order.CHILD_SLOWEST)
        elif entry["keyword"]:
            rows.append(tree.Row(None, tree.Decimals(numbers.split(), span), span))
        else:
            where = Span(source, offset + entry.start("labels"), offset + entry.end("labels"))
            labels = _names(entry["labels"], where.start, source, str(len(family) - 1))
            rows.append(tree.Row(tuple(labels), tree.Decimals(numbers.split(), span), where))
    if flat and any(row.labels for row in rows):
        problem = f"`{child.text}` has both a `table` and labelled rows"
        raise SpecError(exchange.malformed(flat.span, problem, "keep one of the two"))
    return flat or tree.Rows(tuple(rows))


def write(network: Network, title: str | None) -> Iterator[str]:
    """bnlearn's layout, which the most tools read: every row, and no quotes that are not needed."""
    writing.require_tables(network, "BIF")
    yield f"network {_word('_'.join(re.findall('[A-Za-z0-9_]+', title or '')) or 'unknown')} {{\n}}"
    for variable, states in network.states.items():
        listed = ", ".join(map(_word, states))
        yield f"variable {_word(variable)} {{\n  type discrete [ {len(states)} ] {{ {listed} }};\n}}"
    for variable, parents in network.dag.parents.items():
        rows = writing.rows(network, variable, ", ")
        yield f"probability ( {_word(variable)}{' | ' * bool(parents)}{', '.join(map(_word, parents))} ) {{"
        for labels, row in zip(writing.combinations(network, variable, _word), rows, strict=True):
            yield f"  ({', '.join(labels)}) {row};" if parents else f"  table {row};"
        yield "}"


def _word(name: str) -> str:
    return name if _BARE.fullmatch(name) else f'"{name}"'
