"""The options of `learn`, `filter` and `fit`, and of a test of independence."""

from fractions import Fraction
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from bnspec.model.options import (
    Arrows,
    ConflictError,
    Exact,
    Flag,
    IdleOptionError,
    Names,
    Options,
    Tiers,
    Whole,
    option,
)

_LEVEL = "a probability between 0 and 1, such as `0.05`"
_ARROWS = "arrows, such as `Bread -> Butter, Tea -> Milk`"


class IndependenceOptions(Options):
    numeric = ("alpha",)

    test: Literal["g", "chi2"] = option("g", "`g` or `chi2`")
    alpha: Exact = option(Fraction(1, 100), _LEVEL, gt=0, lt=1)


class LearnOptions(Options):
    numeric: ClassVar[tuple[str, ...]] = ("stability", "seed")

    context: Names = option((), "variables, such as `Income, Weekend`")
    order: Tiers = option((), "variables from first to last, with ties in braces: `Bread, {Butter, Jam}`")
    required: Arrows = option((), _ARROWS)
    forbidden: Arrows = option((), _ARROWS)
    method: Literal["score", "pc"] = option("score", "`score` or `pc`")
    score: Literal["bic", "bdeu"] = option("bic", "`bic` or `bdeu`")
    stability: Whole | None = option(None, "a number of resamples from 2 to 1,000, such as `50`", ge=2, le=1000)
    seed: Whole = option(1, "a whole number, 0 or more", ge=0)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.method == "pc" and "score" in self.model_fields_set:
            raise ConflictError("score", "`method: pc` uses tests, and no score", "remove `score`, or `method`")
        if self.method == "pc" and not self.stability and "seed" in self.model_fields_set:
            raise IdleOptionError("seed", "`method: pc` draws nothing, unless it is given `stability`")
        # In a filter, naming a variable also brings it into the graph.
        if len(self.order) == 1 and not isinstance(self, FilterOptions):
            raise IdleOptionError("order", "it has one place, so nothing comes before anything else")
        for tail, head in self.required:
            if (tail, head) in self.forbidden:
                raise ConflictError("forbidden", f"`{tail} -> {head}` is both required and forbidden", "keep one")
        return self


class FilterOptions(LearnOptions):
    numeric = (*LearnOptions.numeric, "alpha", "min_effect")
    flags = ("adjust_size",)

    graph: Any = option(None, "the name of a graph, or `network`")
    alpha: Exact = option(Fraction(1, 20), _LEVEL, gt=0, lt=1)
    min_effect: Exact = option(Fraction(3, 2), "an odds ratio, 1 or more", ge=1, le=10**6)
    adjust_size: Flag | None = option(None, "`true` or `false`")

    @model_validator(mode="after")
    def _learnt_or_given(self) -> Self:
        for name in ("method", "score", "stability"):
            if self.graph is not None and name in self.model_fields_set:
                raise ConflictError(
                    name, f"`graph` and `{name}` are both given", "a given graph is not learnt: keep one"
                )
        if self.graph is not None and "seed" in self.model_fields_set:
            raise IdleOptionError("seed", "a given graph is not learnt, so nothing is drawn")
        return self


class FitOptions(Options):
    numeric = ("prior",)

    prior: Exact | None = option(None, "a number, 0 or more, to add to each cell", ge=0, le=10**9)
    graph: Any = option(None, "the name of a graph")
