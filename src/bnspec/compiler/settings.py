"""The options of `model`, `ask` and `sample`."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator

from bnspec.compiler.rows import DEFAULT_TOLERANCE
from bnspec.diagnostics.phrasing import listing
from bnspec.model.locales import available, locale_named
from bnspec.model.options import Exact, Flag, Name, Names, Options, Whole, option


class ModelOptions(Options):
    numeric = ("tolerance",)

    locale: Annotated[str, AfterValidator(locale_named)] = option("en", listing(available(), "or", quote='"'))
    tolerance: Exact = option(DEFAULT_TOLERANCE, "a number from 0 to 0.1", ge=0, le=Decimal("0.1"))


class VarOptions(Options):
    flags = ("hidden",)

    hidden: Flag = option(False, "`true` or `false`")


class AskOptions(Options):
    numeric = ("digits", "top")

    method: Literal["enumeration", "elimination", "frequencies"] | None = option(
        None, "`enumeration`, `elimination` or `frequencies`"
    )
    order: Names = option((), "variables, in the order in which to eliminate them")
    digits: Whole | None = option(None, "a number of decimal places from 0 to 50", ge=0, le=50)
    top: Whole | None = option(None, "a number of rows, 1 or more", ge=1, le=2**31)
    sort: str | None = option(None, "the name of a column, such as `lift`")


class ClaimOptions(Options):
    group: Name | None = option(None, "a name that the claims to be scored all or nothing share")


class SampleOptions(Options):
    numeric = ("seed",)

    seed: Whole = option(1, "a whole number, 0 or more", ge=0)
