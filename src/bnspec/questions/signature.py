"""How a function of the language is declared. The compiler's checks and the reference page both read this."""

from collections.abc import Callable, Sequence
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple, TypeVar

from bnspec.model.answers import Block, View
from bnspec.model.events import CERTAIN, Event
from bnspec.model.values import State

F = TypeVar("F", bound=Callable[..., Any])


class Subject(StrEnum):
    """What a call can be put to. A network answers a graph's questions too."""

    NETWORK = "a network"
    GRAPH = "a graph"
    DATA = "a data set"
    MINING = "a mining"
    FILTER = "a filter"


class Kind(StrEnum):
    NUMBER = "a number"
    TRUTH = "a truth"
    NAME = "a name"
    SET = "a set"
    RULE = "a rule"
    EDGE = "an edge"
    INDEPENDENCE = "a statement of independence"
    DISTRIBUTION = "a distribution"
    VERDICT = "a verdict"
    DATA = "a data set"
    NONE = "`none`"


class Takes(Enum):
    """How the compiler reads what is written between the brackets."""

    # These take one argument each.
    NODES = auto()
    ITEM = auto()
    LEVEL = auto()
    VERDICT = auto()
    GRAPH = auto()
    DATA = auto()
    COLLECTION = auto()
    MEMBER = auto()
    # These take all the arguments, as one list.
    TARGET = auto()
    EVENT = auto()
    EVENT_RULE = auto()
    ITEM_RULE = auto()
    ITEMS = auto()
    NODE_LIST = auto()
    CONDITIONS = auto()
    STRATA = auto()


class Conditions(NamedTuple):
    """What follows the bar: an event that is observed, states that are set with `do`, and variables held fixed."""

    event: Event = CERTAIN
    do: tuple[State, ...] = ()
    variables: tuple[str, ...] = ()


class Request(NamedTuple):
    """A call's subject and conditions. `order` is the order of elimination that its `ask` wants."""

    subject: Any
    given: Conditions = Conditions()
    options: Any = None
    order: Sequence[str] = ()


class Asked(NamedTuple):
    """A call as it was made, from which its working can be set out."""

    name: str
    on: Subject
    request: Request
    arguments: Sequence[Any]
    value: Any

    @property
    def conditions(self) -> Conditions:
        """What follows the bar or, as in `mpe(evidence)`, is the call's argument."""
        return next((given for given in self.arguments if isinstance(given, Conditions)), self.request.given)


class Result(NamedTuple):
    """A value with more to say. `explain` runs only for a report, and if `tabular` its blocks show the value too.

    `evidence` is what a failed assert adds.
    """

    value: Any
    explain: Callable[[View], list[Block]] = lambda _: []
    evidence: tuple[str, object] | None = None
    tabular: bool = False
    asked: Asked | None = None


class Function(NamedTuple):
    """`on` is empty where the subject does not matter. `returns` is None where it depends on the arguments."""

    usage: str
    on: tuple[Subject, ...]
    takes: tuple[Takes, ...]
    returns: Kind | None
    evaluate: Callable[..., Any]
    optional: bool
    given: Takes | None
    options: Callable[[], Any] | None

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]

    @property
    def help(self) -> str:
        return " ".join((self.evaluate.__doc__ or "").split())


FUNCTIONS: dict[str, list[Function]] = {}
GRAPHS = (Subject.NETWORK, Subject.GRAPH)
PROBABILITIES = (Subject.NETWORK, Subject.DATA)


def function(
    usage: str,
    on: tuple[Subject, ...],
    *takes: Takes,
    returns: Kind | None,
    optional: bool = False,
    given: Takes | None = None,
    options: Callable[[], Any] | None = None,
) -> Callable[[F], F]:
    """Declare a function, whose docstring is its help. A name may be declared once for each kind of subject."""

    def declare(evaluate: F) -> F:
        declared = Function(usage, on, takes, returns, evaluate, optional, given, options)
        FUNCTIONS.setdefault(declared.name, []).append(declared)
        return evaluate

    return declare
