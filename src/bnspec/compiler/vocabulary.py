"""The variables and states that a question may name."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from bnspec.diagnostics import SpecError, names
from bnspec.diagnostics.phrasing import closest
from bnspec.model.events import BASKET_SIZE
from bnspec.model.values import States
from bnspec.syntax import tree

if TYPE_CHECKING:
    from bnspec.data.store import Data


class Doubts:
    """Names that a broken declaration may have been meant to declare. Not finding one is no new error."""

    def __init__(self, names: Iterable[str] = (), everything: bool = False) -> None:
        self.names, self.everything = set(names), everything

    @classmethod
    def about(cls, statements: Iterable[tree.Statement], *keywords: str) -> "Doubts":
        broken = (s for s in statements if isinstance(s, tree.Broken) and s.keyword in (*keywords, None))
        return cls(name for statement in broken for name in statement.names)

    def __contains__(self, name: object) -> bool:
        return self.everything or name in self.names

    def unknown(self, name: tree.Name, kind: str, known: Collection[str], otherwise: str = "") -> SpecError:
        if name.text in self:
            return SpecError()
        return SpecError(names.unknown(name.span, kind, name.text, known, otherwise))


class Vocabulary(NamedTuple):
    states: States
    doubts: Doubts = Doubts()
    data: "Data | None" = None
    noun: str = "variable"
    # Set where variables come from data, whose yes/no columns were read as true/false however they were spelt.
    any_spelling: bool = False

    @classmethod
    def of_data(cls, data: "Data") -> "Vocabulary":
        return cls(
            data.states, data=data, any_spelling=True, noun="variable" if data.layout in ("table", "sample") else "item"
        )

    def variable(self, name: tree.Name) -> str:
        if name.text in self.states:
            return name.text
        otherwise = "the data does not hold it; a name with spaces needs double quotes" if self.data is not None else ""
        if self.noun == "variable" and self.data is None:
            otherwise = "declare it with `var`, or put the question to a data set or graph with `in NAME`"
        raise self.doubts.unknown(name, self.noun, self.states, otherwise)

    def meant_by(self, name: str) -> str:
        """Return the variable that a name most likely stands for, or else the name itself."""
        if name in self.states or name in self.doubts:
            return name
        return closest(name, self.states) or name

    def states_of(self, variable: str) -> tuple[str, ...]:
        return self.data.states_of(variable) if self.data is not None else self.states[variable]

    def is_ordered(self, variable: str) -> bool:
        return self.data is None or variable == BASKET_SIZE or variable in self.data.ordered
