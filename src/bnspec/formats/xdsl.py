"""GeNIe's .xdsl files."""

from collections.abc import Iterator

import numpy as np

from bnspec.diagnostics import Problems, Source, SpecError, exchange
from bnspec.formats import writing, xml_tree
from bnspec.formats.reading import Declarations, name_at, whole
from bnspec.formats.xml_tree import Element, escaped
from bnspec.inference.chains import NoisyMax
from bnspec.inference.network import Network
from bnspec.syntax import tree

SPELLING = writing.Spelling(r"[^\W\d]\w*", r"\w+", "letters, digits and `_`, with no digit at the start of a variable")
# pyAgrum reads only plain tables, so a noisy-MAX is written as one unless it has more rows than this.
_MOST_PLAIN_ROWS = 4_096


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    root, found = xml_tree.parse(source), Declarations(source, problems)
    if root.tag != "smile":
        raise SpecError(exchange.malformed(root.opening, "this is not a GeNIe file", "one starts with `<smile>`"))
    for dynamic in root.all("dynamic"):
        raise SpecError(
            exchange.malformed(dynamic.opening, "this is a dynamic network", "unroll it in GeNIe, and save")
        )
    extensions = [element for part in root.all("extensions") for element in part.descendants()]
    about = next((element.attributes for element in extensions if element.tag == "genie"), {})
    labels = {e.attributes.get("id"): name.text for e in extensions if e.tag == "node" for name in e.all("name")}
    found.title(about.get("name") or root.attributes.get("id"))
    by_agrum = about.get("app", "").startswith("aGrUM")
    nodes = root.one("nodes").children
    for node in nodes:
        with found.about("var", name := _id(node)):
            if node.tag not in ("cpt", "deterministic", "noisymax"):
                raise SpecError(exchange.unsupported_node(name.span, name.text, node.tag))
            found.variable(name, list(map(_id, node.all("state"))), labels.get(name.text))
    reordered = []
    for node in nodes:
        with found.about("cpt", name := _id(node)):
            if name.text in found.states:
                parents = [parent for listed in node.all("parents") for parent in listed.words()]
                found.family(name, parents, _body(node, parents, found, by_agrum))
                reordered += [name] * (by_agrum and len(parents) > 1)
    problems.add(*(exchange.agrum_order(name.span) for name in reordered[:1]))
    return found.finish()


def _id(element: Element) -> tree.Name:
    if "id" not in element.attributes:
        raise SpecError(exchange.malformed(element.opening, f"this `{element.tag}` has no `id`", "give it one"))
    return name_at(element.opening, element.attributes["id"])


def _body(node: Element, parents: list[tree.Name], found: Declarations, by_agrum: bool) -> tree.Body:
    if node.tag == "deterministic":
        outcomes = node.one("resultingstates")
        return tree.Outcomes(outcomes.words(), outcomes.inside)
    numbers = node.one("probabilities" if node.tag == "cpt" else "parameters")
    flat = tree.Flat(numbers.plain(), numbers.inside, tree.Order.FIRST_PARENT_FASTEST if by_agrum else tree.Order.ROWS)
    if node.tag == "cpt":
        return flat
    sizes = [len(found.states.get(parent.text, ())) for parent in parents]
    if not node.all("strengths") or not all(sizes):
        return tree.NoisyMax(flat, [list(range(size)) for size in sizes])
    listed = node.one("strengths")
    indexes = iter([whole(word, "the index of a state") for word in listed.words()])
    owners = [[next(indexes, -1) for _ in range(size)] for size in sizes]
    if any(sorted(order) != list(range(len(order))) for order in owners) or next(indexes, None) is not None:
        hint = "for each parent in turn, list the index of each of its states once"
        raise SpecError(exchange.malformed(listed.inside, "these strengths do not match the parents' states", hint))
    return tree.NoisyMax(flat, owners)


def write(network: Network, title: str | None) -> Iterator[str]:
    writing.require_tables(network, "GeNIe's format")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<smile version="1.0" id="Network">\n  <nodes>'
    # GeNIe needs each node to come after its parents.

    for variable in network.dag.topological_order:
        tag, content = _table(network, variable)
        yield f'    <{tag} id="{variable}">'
        yield from (f'      <state id="{state}" />' for state in network.states[variable])
        if parents := network.dag.parents[variable]:
            yield f"      <parents>{' '.join(parents)}</parents>"
        yield from (f"      <{name}>{words}</{name}>" for name, words in content.items())
        yield f"    </{tag}>"
    yield f'  </nodes>\n  <extensions>\n    <genie version="1.0" app="bnspec" name="{escaped(title or "Unnamed")}">'
    for variable, (x, y) in _positions(network).items():
        yield f'      <node id="{variable}">'
        yield f"        <name>{escaped(network.annotations.descriptions.get(variable, variable))}</name>"
        yield '        <interior color="e5f6f7" />\n        <outline color="000080" />'
        yield '        <font color="000000" name="Arial" size="8" />'
        yield f"        <position>{x} {y} {x + 100} {y + 40}</position>\n      </node>"
    yield "    </genie>\n  </extensions>\n</smile>"


def _table(network: Network, variable: str) -> tuple[str, dict[str, str]]:
    table = network.tables[variable]
    if isinstance(table, NoisyMax) and not table.reverse and np.prod(table.shape[:-1], dtype=float) > _MOST_PLAIN_ROWS:
        # GeNIe wants last the state in which a parent does nothing.
        orders = [np.argsort(effect[:, -1].astype(float), kind="stable") for effect in table.effects]
        rows = np.vstack([*(effect[order] for effect, order in zip(table.effects, orders, strict=True)), table.leak])
        return "noisymax", {
            "strengths": " ".join(str(index) for order in orders for index in order),
            "parameters": " ".join(map(writing.decimal, rows.astype(float).ravel().tolist())),
        }
    return "cpt", {"probabilities": " ".join(writing.rows(network, variable, " "))}


def _positions(network: Network) -> dict[str, tuple[int, int]]:
    """Put each node a row below its lowest parent, since GeNIe would otherwise pile them all in one corner."""
    depth: dict[str, int] = {}
    filled: dict[int, int] = {}
    places = {}
    for node in network.dag.topological_order:
        row = depth[node] = max((depth[parent] + 1 for parent in network.dag.parents[node]), default=0)
        filled[row] = filled.get(row, -1) + 1
        places[node] = 20 + 130 * filled[row], 20 + 90 * row
    return places
