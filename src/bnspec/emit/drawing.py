"""Where the nodes and edges of a figure go. Graphviz sees only sizes, so no font and no name can affect it."""

import math
import textwrap
from functools import lru_cache
from typing import Any

from bnspec.diagnostics.phrasing import width
from bnspec.emit.escaping import terminal
from bnspec.emit.wording import Wording
from bnspec.model.answers import Figure

# In points, for text of 11 points.
_CHARACTER, _LINE, _MARGIN, _ARROW = 6.3, 13, 6, 7

_Point = tuple[float, float]
# The upper node, the lower node, and which way the arrow points.
_Link = tuple[int, int, str]
_Layout = tuple[_Point, list[_Point], dict[_Link, tuple[list[_Point], _Point | None]]]


def drawing(figure: Figure, wording: Wording, placed: bool) -> dict[str, Any]:
    """Describe the nodes and edges and, if `placed` and Graphviz is installed, their places from the top left."""
    index = {node: number for number, node in enumerate(figure.nodes)}
    plain = wording.unescaped()
    nodes: list[dict[str, Any]] = []
    for node in figure.nodes:
        texts = [plain.write(line) for line in figure.labels[node]] if node in figure.labels else [node]
        lines = [line for text in texts for line in textwrap.wrap(terminal(text), 24, break_long_words=False)] or [""]
        states = {name: node in getattr(figure, name) for name in ("observed", "hidden", "marked")}
        across, down = max(map(width, lines)) * _CHARACTER, len(lines) * _LINE
        size = (
            (across + 16, down + 8) if figure.tree else (max(across * 1.1 + 12 * len(lines), 16) + 12, down * 1.25 + 12)
        )
        nodes.append(
            {"number": index[node], "lines": lines, "width": round(size[0]), "height": round(size[1]), **states}
        )
    edges: list[dict[str, Any]] = [
        {"tail": index[edge.tail], "head": index[edge.head], "directed": edge.directed}
        | {"marked": edge in figure.marked, "faded": edge in figure.faded}
        for edge in figure.edges
    ]
    found: dict[str, Any] = {"nodes": nodes, "edges": edges, "tree": figure.tree, "placed": False}
    sizes = tuple((node["width"], node["height"]) for node in nodes)
    depth = {node: place for place, node in enumerate(figure.order)}
    links = [
        _link(index[a], index[b], directed, bool(depth) and depth[a] > depth[b]) for a, b, directed in figure.edges
    ]
    if placed and nodes and (layout := _laid_out(sizes, tuple(sorted(links)), figure.tree)):
        (found["width"], found["height"]), centres, curves = layout
        for entry, (x, y) in zip(nodes, centres, strict=True):
            entry |= {"x": x, "y": y}
        for link, (points, tip) in zip(edges, map(curves.__getitem__, links), strict=True):
            link |= {"start": points[0], "curves": list(zip(*[iter(points[1:])] * 3, strict=True))}
            link["arrow"] = _arrowhead(points[-1], tip) if tip else []
        found["placed"] = True
    return found


def _link(tail: int, head: int, directed: bool, upwards: bool) -> _Link:
    return (head, tail, "back" if directed else "none") if upwards else (tail, head, "forward" if directed else "none")


@lru_cache(256)
def _laid_out(sizes: tuple[tuple[int, int], ...], links: tuple[_Link, ...], boxes: bool) -> _Layout | None:
    try:
        import pygraphviz
    except ImportError:
        return None
    effort = {"mclimit": 0.1, "nslimit": 1, "splines": "line"} if len(links) > 400 else {}
    graph = pygraphviz.AGraph(directed=True, strict=False, nodesep=0.3, ranksep=0.3, **effort)
    for number, (across, down) in enumerate(sizes):
        graph.add_node(
            number, label="", shape="box" if boxes else "ellipse", fixedsize="true", width=across / 72, height=down / 72
        )
    for number, (tail, head, way) in enumerate(links):
        graph.add_edge(tail, head, key=number, dir=way, arrowsize=_ARROW / 10)
    graph.layout("dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> _Point:
        x, y = map(float, text.split(",")[-2:])
        return round(x - left + _MARGIN, 1), round(top - y + _MARGIN, 1)

    curves = {}
    for number, (tail, head, way) in enumerate(links):
        words = graph.get_edge(tail, head, key=number).attr["pos"].replace("\\\n", "").split()
        tip = None if way == "none" else point(words.pop(0))
        curves[tail, head, way] = list(map(point, words[:: -1 if way == "back" else 1])), tip
    centres = [point(graph.get_node(number).attr["pos"]) for number in range(len(sizes))]
    return (round(right - left + 2 * _MARGIN), round(top - bottom + 2 * _MARGIN)), centres, curves


def _arrowhead(base: _Point, tip: _Point) -> list[_Point]:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    across, down = -math.sin(angle) * _ARROW * 0.4, math.cos(angle) * _ARROW * 0.4
    return [tip, *((round(base[0] + side * across, 1), round(base[1] + side * down, 1)) for side in (1, -1))]
