"""Which working goes with which function of the language."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from bnspec.inference.network import Network
from bnspec.model.answers import Block, Sentence, View
from bnspec.questions.signature import Asked, Subject

Working = Callable[[Asked, View], Iterable[Block]]
W = TypeVar("W", bound=Working)

WORKINGS: dict[tuple[str, Subject], Working] = {}
# The working of any other function follows arrows.
_ON_THE_CLASS = ("edges", "cpdag", "equivalents", "colliders", "independent")


def works(*names: str, on: Iterable[Subject] = tuple(Subject)) -> Callable[[W], W]:
    def declare(working: W) -> W:
        WORKINGS.update({(name, subject): working for name in names for subject in on})
        return working

    return declare


def working_of(asked: Asked, view: View) -> list[Block]:
    """Return nothing for a function whose answer needs no working."""
    working = WORKINGS.get((asked.name, asked.on))
    if working is None:
        return []
    network = asked.request.subject
    if isinstance(network, Network) and network.undirected and asked.name not in _ON_THE_CLASS:
        in_one_graph = asked._replace(request=asked.request._replace(subject=network.one_graph))
        return [Sentence("one_of_the_class"), *working(in_one_graph, view)]
    return list(working(asked, view))
