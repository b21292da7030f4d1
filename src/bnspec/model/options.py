"""The base of every directive's options. One schema serves the directive and its Python twin.

Importing this loads pydantic, so modules on the path of a file without options import it late.
"""

from fractions import Fraction
from numbers import Integral
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, Strict

from bnspec.model.values import Edge, State, item_of


class ConflictError(ValueError):
    """Options that are each valid but do not go together. `option` is the one to point at."""

    def __init__(self, option: str | None, problem: str, hint: str) -> None:
        super().__init__(problem)
        self.option, self.problem, self.hint = option, problem, hint


class IdleOptionError(ValueError):
    """An option that the others leave with nothing to do."""

    def __init__(self, option: str, reason: str) -> None:
        super().__init__(reason)
        self.option, self.reason = option, reason


class Options(BaseModel):
    """A field's description says what it takes, and becomes the hint of its error."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True, defer_build=True)
    # A bare name stands for itself, except in these options: there it is a constant, or `true` or `false`.
    numeric: ClassVar[tuple[str, ...]] = ()
    flags: ClassVar[tuple[str, ...]] = ()


def option(default: Any, takes: str, **limits: Any) -> Any:
    """Declare an option. A limit is an `int` or a `Decimal`: pydantic before 2.14 fails on a `Fraction`."""
    return Field(default, description=takes, **limits)


def _exact(value: Any) -> Fraction:
    if isinstance(value, bool | str | list | tuple):
        raise ValueError("not a number")
    # Through `str`, a float means the decimal that it prints as.
    return Fraction(str(value))


def _whole(value: Any) -> int:
    number = _exact(value)
    if number.denominator != 1:
        raise ValueError("not a whole number")
    return number.numerator


def _text(value: Any) -> Any:
    whole = isinstance(value, Integral) or (isinstance(value, Fraction) and value.denominator == 1)
    return str(value).lower() if whole else value


def _item(value: Any) -> Any:
    is_state = isinstance(value, tuple) and len(value) == 2
    return item_of(_text(value[0]), _text(value[1])) if is_state else _text(value)


def _several(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value if isinstance(value, list | tuple) and not isinstance(value, State | Edge) else [value]


def _arrow(value: Any) -> Any:
    return value[:2] if isinstance(value, Edge) and value.directed else value


Exact = Annotated[Fraction, BeforeValidator(_exact)]
Whole = Annotated[int, BeforeValidator(_whole)]
Flag = Annotated[bool, Strict()]
Name = Annotated[str, BeforeValidator(_text)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_several)]
ItemList = Annotated[tuple[Annotated[str | State, BeforeValidator(_item)], ...], BeforeValidator(_several)]
Tiers = Annotated[tuple[Names, ...], BeforeValidator(_several)]
Arrows = Annotated[tuple[Annotated[tuple[Name, Name], BeforeValidator(_arrow)], ...], BeforeValidator(_several)]
