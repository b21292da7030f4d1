"""Events: statements about the states of variables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Any

from bnspec.model.values import Item, state_of

# In data, the number of items in a basket can be asked about like a variable.
BASKET_SIZE = "items()"


@dataclass(frozen=True, slots=True)
class Is:
    """The variable is in one of these states."""

    variable: str
    states: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Not:
    event: "Event"


@dataclass(frozen=True, slots=True)
class And:
    events: tuple["Event", ...]


@dataclass(frozen=True, slots=True)
class Or:
    events: tuple["Event", ...]


Event = Is | Not | And | Or
CERTAIN = And(())


def all_of(events: Iterable[Event]) -> Event:
    parts = tuple(part for event in events for part in conjuncts(event))
    return parts[0] if len(parts) == 1 else And(parts)


def having(items: Iterable[Item]) -> Event:
    return all_of(Is(variable, (state,)) for variable, state in map(state_of, items))


def conjuncts(event: Event) -> Iterator[Event]:
    if isinstance(event, And):
        for part in event.events:
            yield from conjuncts(part)
    else:
        yield event


def variables_of(*events: Event | str) -> list[str]:
    """Return the variables in order of first mention. A name stands for its variable."""
    found: dict[str, None] = {}
    for event in events:
        match event:
            case Is(variable) | str(variable):
                found[variable] = None
            case Not(inner):
                found.update(dict.fromkeys(variables_of(inner)))
            case And(parts) | Or(parts):
                found.update(dict.fromkeys(variables_of(*parts)))
    return list(found)


def holds(event: Event, test: Callable[[Is], Any]) -> Any:
    """Evaluate an event over many cases at once. `test` gives a boolean array for each simple event."""
    match event:
        case Is():
            return test(event)
        case Not(inner):
            return holds(inner, test) ^ True
        case And(parts):
            return reduce(and_, (holds(part, test) for part in parts), True)
        case Or(parts):
            return reduce(or_, (holds(part, test) for part in parts), False)
