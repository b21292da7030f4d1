"""Why an algorithm can refuse a question. The compiler turns each into a located diagnostic."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from bnspec.model.events import Event
from bnspec.model.notation import show, show_event
from bnspec.model.values import States, undirected


class QuestionError(ValueError):
    """A question that has no answer as it stands."""

    def __reduce__(self) -> tuple[object, ...]:
        # A worker sends its refusals back pickled, and the subclasses' constructors do not take their own `args`.
        return type(self).__new__, (type(self), *self.args), self.__dict__


class UnknownNameError(QuestionError):
    """A variable is unknown or, with `variable` given, one of its states is."""

    def __init__(self, name: str, known: Collection[str], variable: str | None = None) -> None:
        what = "variable" if variable is None else f"state of {variable!r}:"
        close = get_close_matches(str(name), known, n=1)
        super().__init__(f"unknown {what} {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
        self.name, self.known, self.variable = name, known, variable


class RepeatedVariableError(QuestionError):
    def __init__(self, variable: str) -> None:
        super().__init__(f"{variable!r} stands in more than one part of the question")
        self.variable = variable


class ImpossibleEvidenceError(QuestionError):
    def __init__(self, event: Event, in_data: bool = False) -> None:
        super().__init__(f"cannot condition on an impossible event: {show_event(event)}")
        self.event, self.in_data = event, in_data


class TooLargeError(QuestionError):
    """The work is past a limit. `size` is None where the search stopped before it knew the whole."""

    def __init__(self, what: str, size: int | None, limit: int, advice: str) -> None:
        super().__init__(f"this needs {'more' if size is None else f'{size:,}'} {what} than {limit:,}; {advice}")
        self.what, self.size, self.limit, self.advice = what, size, limit, advice


class TooLittleDataError(QuestionError):
    def __init__(self, rows: int, expected: float) -> None:
        super().__init__(f"too little data for the test: {rows:,} rows")
        self.rows, self.expected = rows, expected


class NoRulesError(QuestionError):
    def __init__(self) -> None:
        super().__init__("this mining has itemsets only; give it a min_confidence")


class NotInGraphError(QuestionError):
    def __init__(self, variable: str) -> None:
        super().__init__(f"{variable!r} is too rare to be in the filter's graph; lower min_support")
        self.variable = variable


class MismatchError(QuestionError):
    """A model does not go with the data, or with the options, that it is given."""

    def __init__(self, problem: str, advice: str) -> None:
        super().__init__(f"{problem}; {advice}")
        self.problem, self.advice = problem, advice


class ContradictionError(QuestionError):
    """Declared knowledge orders these variables in a circle. `option` is the one that closes it."""

    def __init__(self, cycle: Sequence[str], option: str) -> None:
        super().__init__(f"the declared knowledge is circular: {' -> '.join([*cycle, cycle[0]])}")
        self.cycle, self.option = cycle, option


class UndirectedError(QuestionError):
    """An answer depends on which way some `edges` run. `examples` are two of its values, each with its arrows."""

    def __init__(self, edges: Iterable[tuple[str, str]], examples: Sequence[tuple[str, str]] = ()) -> None:
        self.edges, self.examples = [undirected(*edge) for edge in edges], examples
        named = ", ".join(map(show, self.edges))
        super().__init__(f"this depends on the direction of {named}; direct them with `order` or `required`")


def require_known(known: Collection[str], *names: str) -> None:
    for name in names:
        if name not in known:
            raise UnknownNameError(name, known)


def state_index(states: States, variable: str, state: str) -> int:
    try:
        return states[variable].index(state)
    except KeyError:
        raise UnknownNameError(variable, states) from None
    except ValueError:
        raise UnknownNameError(state, states[variable], variable) from None


def require_disjoint(*groups: Collection[str]) -> None:
    seen: set[str] = set()
    for group in groups:
        for name in group:
            if name in seen:
                raise RepeatedVariableError(name)
        seen.update(group)
