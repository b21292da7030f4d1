"""The items of a data set, and how its variables are written with them."""

from collections.abc import Sequence
from typing import NamedTuple

from bnspec.model.values import TRUE, Item, States, alphabetical, is_boolean, item_of, state_tuple

MISSING = -1
NO_ITEM = -1


class Coding(NamedTuple):
    """The number of each state's item, or NO_ITEM. A row that holds none of them is in the `usual` state."""

    items: tuple[int, ...]
    usual: int


class Catalogue:
    """An item's number is its place in alphabetical order, so no result depends on the order of a file.

    A true/false variable has one item, and is false where that is absent, unless it is listed as unknown there.
    Any other variable has an item for each state, and is missing where none of them is present.
    """

    def __init__(self, states: States) -> None:
        self.states: States = {variable: state_tuple(its) for variable, its in states.items()}
        self.items = sorted((item for entry in states.items() for item in items_of(*entry)), key=alphabetical)
        self.numbers = {item: number for number, item in enumerate(self.items)}

    def coding(self, variable: str) -> Coding:
        states = self.states[variable]
        if is_boolean(states):
            items = tuple(self.numbers[variable] if state == TRUE else NO_ITEM for state in states)
            return Coding(items, items.index(NO_ITEM))
        return Coding(tuple(self.numbers[item] for item in items_of(variable, states)), MISSING)


def items_of(variable: str, states: Sequence[str]) -> list[Item]:
    return [variable] if is_boolean(states) else [item_of(variable, state) for state in states]
