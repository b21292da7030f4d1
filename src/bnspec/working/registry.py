"""Which working goes with which function of the language."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from bnspec.model.answers import Block, View
from bnspec.questions.signature import Asked, Subject

Working = Callable[[Asked, View], Iterable[Block]]
W = TypeVar("W", bound=Working)

WORKINGS: dict[tuple[str, Subject], Working] = {}


def works(*names: str, on: Iterable[Subject] = tuple(Subject)) -> Callable[[W], W]:
    def declare(working: W) -> W:
        WORKINGS.update({(name, subject): working for name in names for subject in on})
        return working

    return declare


def working_of(asked: Asked, view: View) -> list[Block]:
    """Return nothing for a function whose answer needs no working."""
    working = WORKINGS.get((asked.name, asked.on))
    return list(working(asked, view)) if working else []
