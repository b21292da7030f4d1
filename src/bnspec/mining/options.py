"""The options of `mine`."""

from typing import Literal, Self

from pydantic import model_validator

from bnspec.model.options import ConflictError, Exact, IdleOptionError, ItemList, Options, Whole, option

_SHARE = "a share, written as `20%` or `0.2`"
_SIZE = "a whole number, 1 or more"


class MineOptions(Options):
    numeric = (
        "min_support",
        "min_count",
        "min_confidence",
        "min_lift",
        "min_size",
        "max_size",
        "max_consequent",
        "limit",
    )

    min_support: Exact | None = option(None, f"{_SHARE}; for a number of baskets, use `min_count`", gt=0, le=1)
    min_count: Whole | None = option(None, f"{_SIZE}; for a share of the baskets, use `min_support`", ge=1)
    min_confidence: Exact | None = option(None, _SHARE, ge=0, le=1)
    min_lift: Exact | None = option(None, "a number, 0 or more", ge=0, le=2**31)
    min_size: Whole = option(1, _SIZE, ge=1)
    max_size: Whole | None = option(None, _SIZE, ge=1)
    max_consequent: Whole | None = option(None, _SIZE, ge=1)
    antecedent: ItemList | None = option(None, "items, such as `Bread, Sky = dark`")
    consequent: ItemList | None = option(None, "items, such as `Bread, Sky = dark`")
    keep: Literal["all", "closed", "maximal"] = option("all", "`all`, `closed` or `maximal`")
    limit: Whole = option(20_000_000, "a whole number from 1 to 1,000,000,000", ge=1, le=1_000_000_000)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.min_support is None and self.min_count is None:
            raise ConflictError(None, "mining needs a threshold", "add `min_support: 1%` or `min_count: 10`")
        if self.min_support is not None and self.min_count is not None:
            raise ConflictError("min_count", "`min_support` and `min_count` are both given", "keep one of them")
        if self.max_size is not None and self.min_size > self.max_size:
            raise ConflictError("max_size", "`max_size` is below `min_size`", "lower one or raise the other")
        if self.max_size == 1 and self.min_confidence is not None:
            raise IdleOptionError("min_confidence", "a rule needs two items, and `max_size` is 1")
        for name in ("min_lift", "max_consequent", "antecedent", "consequent"):
            if self.min_confidence is None and getattr(self, name) is not None:
                problem = f"`{name}` applies to rules, and without `min_confidence` there are none"
                raise ConflictError(name, problem, "add `min_confidence`; `0` lets every rule through")
        return self
