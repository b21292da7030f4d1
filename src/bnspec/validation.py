"""Checking options, with pydantic's findings turned into diagnostics."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from bnspec.diagnostics import Diagnostic, Span, SpecError, directives, names
from bnspec.diagnostics.phrasing import closest, listing
from bnspec.model.options import ConflictError, IdleOptionError, Options

Schema = TypeVar("Schema", bound=Options)


def validate(
    schema: type[Schema],
    values: Mapping[str, Any],
    whole: Span | None = None,
    places: Mapping[str, tuple[Span, Span]] | None = None,
) -> Schema:
    """Return the checked options. `places` has the spans of each key and value, and `whole` that of the statement."""
    try:
        return schema.model_validate(values)
    except ValidationError as failure:
        found = [_explain(schema, error, values, whole, places or {}) for error in failure.errors()]
        raise SpecError(*dict.fromkeys(filter(None, found))) from None


def _explain(
    schema: type[Options],
    error: Any,
    values: Mapping[str, Any],
    whole: Span | None,
    places: Mapping[str, tuple[Span, Span]],
) -> Diagnostic | None:
    fields = schema.model_fields
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, ConflictError):
        span = places[cause.option][0] if cause.option and cause.option in places else whole
        return directives.conflicting_options(span, cause.problem, cause.hint)
    if isinstance(cause, IdleOptionError):
        return directives.idle_option(places.get(cause.option, (whole,))[0], cause.option, cause.reason)
    name = str(error["loc"][0])
    key, value = places.get(name, (whole, whole))
    if name not in fields and name in ("memory", "scheduler", "client"):
        hint = "give `--memory` or `--scheduler` to the command, or `memory=` or `client=` to `load` or a `Data` reader"
        return names.unknown(key, "option", name, (), hint)
    if name not in fields:
        return names.unknown(key, "option", name, fields, f"the options here are {listing(list(fields), most=20)}")
    takes = fields[name].description or ""
    if name not in values:
        misspelt = closest(name, values.keys() - fields.keys())
        return None if misspelt else directives.missing_option(whole, name, takes)
    return directives.bad_option(value, name, f"`{value.text}`" if value else repr(values[name]), takes)
