"""The options of `filter`, and of a test of independence."""

from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import model_validator

from bnspec.model.options import Arrows, ConflictError, Exact, Flag, Names, Options, Tiers, option

_LEVEL = "a probability between 0 and 1, such as `0.05`"
_ARROWS = "arrows, such as `Bread -> Butter, Tea -> Milk`"


class IndependenceOptions(Options):
    numeric = ("alpha",)

    test: Literal["g", "chi2"] = option("g", "`g` or `chi2`")
    alpha: Exact = option(Fraction(1, 100), _LEVEL, gt=0, lt=1)


class FilterOptions(Options):
    numeric = ("alpha", "min_effect")
    flags = ("adjust_size",)

    context: Names = option((), "variables, such as `Income, Weekend`")
    order: Tiers = option((), "variables from first to last, with ties in braces: `Bread, {Butter, Jam}`")
    required: Arrows = option((), _ARROWS)
    forbidden: Arrows = option((), _ARROWS)
    method: Literal["pc"] = option("pc", "`pc`")
    graph: Any = option(None, "the name of a graph, or `network`")
    alpha: Exact = option(Fraction(1, 20), _LEVEL, gt=0, lt=1)
    min_effect: Exact = option(Fraction(3, 2), "an odds ratio, 1 or more", ge=1, le=10**6)
    adjust_size: Flag | None = option(None, "`true` or `false`")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.graph is not None and "method" in self.model_fields_set:
            raise ConflictError(
                "method", "`graph` and `method` are both given", "a given graph is not learnt: keep one"
            )
        for tail, head in self.required:
            if (tail, head) in self.forbidden:
                raise ConflictError("forbidden", f"`{tail} -> {head}` is both required and forbidden", "keep one")
        return self
