"""XMLBIF 0.3, and the 0.2 of JavaBayes, whose tables run the other way."""

from collections.abc import Iterator

from bnspec.diagnostics import Problems, Source, SpecError, exchange
from bnspec.formats import writing, xdsl, xml_tree
from bnspec.formats.reading import Declarations
from bnspec.formats.xml_tree import TRIMMED_TEXT, Element, escaped
from bnspec.inference.network import Network
from bnspec.syntax import tree

SPELLING = writing.Spelling(TRIMMED_TEXT, TRIMMED_TEXT, "names without control characters, or spaces at either end")
_DESCRIPTION = "description = "


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    root = xml_tree.parse(source)
    if root.tag == "smile":
        return xdsl.read(source, problems)
    if root.tag != "bif":
        hint = "an XMLBIF file starts with `<BIF>`, and a GeNIe file with `<smile>`"
        raise SpecError(exchange.malformed(root.opening, "this XML is not a Bayesian network that can be read", hint))
    found, network = Declarations(source, problems), root.one("network")
    found.title(next((name.text for name in network.all("name")), None))
    for variable in network.all("variable"):
        with found.about("var", name := variable.one("name").name):
            for kind in [
                variable.attributes.get("type", "nature"),
                *(element.text for element in variable.all("type")),
            ]:
                if kind.lower() not in ("nature", "discrete", "chance"):
                    raise SpecError(exchange.unsupported_node(name.span, name.text, kind.lower()))
            notes = (note.text for note in variable.all("property"))
            label = next((note.removeprefix(_DESCRIPTION) for note in notes if note.startswith(_DESCRIPTION)), None)
            found.variable(name, [state.name for state in variable.all("outcome", "value")], label)
    for table in network.all("definition", "probability"):
        with found.about("cpt", child := table.one("for").name):
            found.family(child, [parent.name for parent in table.all("given")], _body(table))
    return found.finish()


def _body(definition: Element) -> tree.Body | None:
    def numbers(element: Element) -> tree.Flat:
        table = element.one("table")
        order = tree.Order.ROWS if definition.tag == "definition" else tree.Order.CHILD_SLOWEST
        return tree.Flat(table.plain(), table.inside, order)

    def row(entry: Element) -> tree.Row:
        labels = tuple(value.name for value in entry.all("value")) if entry.tag == "entry" else None
        flat = numbers(entry)
        return tree.Row(labels, tree.Decimals(flat.text.split(), flat.span), entry.opening)

    entries = definition.all("entry", "default")
    if entries and definition.all("table"):
        raise SpecError(
            exchange.malformed(entries[0].opening, "this has both a `TABLE` and rows", "keep one of the two")
        )
    return tree.Rows(tuple(map(row, entries))) if entries else numbers(definition) if definition.all("table") else None


def write(network: Network, title: str | None) -> Iterator[str]:
    """There is no DTD, because pyAgrum refuses a file that has one."""
    writing.require_tables(network, "XMLBIF")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>'
    yield f"<NAME>{escaped(title or 'unknown')}</NAME>"
    for variable, states in network.states.items():
        yield f'<VARIABLE TYPE="nature">\n  <NAME>{escaped(variable)}</NAME>'
        yield from (f"  <OUTCOME>{escaped(state)}</OUTCOME>" for state in states)
        if description := network.annotations.descriptions.get(variable):
            yield f"  <PROPERTY>{_DESCRIPTION}{escaped(description)}</PROPERTY>"
        yield "</VARIABLE>"
    for variable, parents in network.dag.parents.items():
        yield f"<DEFINITION>\n  <FOR>{escaped(variable)}</FOR>"
        yield from (f"  <GIVEN>{escaped(parent)}</GIVEN>" for parent in parents)
        yield "  <TABLE>" + "\n    ".join(writing.rows(network, variable, " ")) + "</TABLE>\n</DEFINITION>"
    yield "</NETWORK>\n</BIF>"
