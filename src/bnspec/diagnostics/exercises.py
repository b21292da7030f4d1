"""E7xx: draws and exercises."""

from collections.abc import Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import counted
from bnspec.diagnostics.spans import Span


def misplaced_draw(span: Span, function: str) -> Diagnostic:
    """E701: a draw stands outside a `let`.

    A draw depends on the name of its constant, which is what keeps issued sheets from changing.

        var A
        cpt A = random(0.1, 0.9)
    """
    hint = f"write `let chance = {span.text}`, and use that name here"
    return Diagnostic("E701", f"`{function}` can stand only in a `let`", hint, span)


def nothing_to_draw(span: Span, backwards: bool) -> Diagnostic:
    """E702: there is nothing to draw.

    The bounds run backwards, or the step is not above 0.

        let n = random(9, 1)
    """
    hint = "put the lower bound first" if backwards else "give a `step` above 0"
    return Diagnostic("E702", "there is no number to draw here", hint, span)


def draw_in_used_file(span: Span) -> Diagnostic:
    """E703: a used file has draws.

    Only the file that is run has variants.

        use "base.bn"
        # base.bn
        let p = choice(0.1, 0.2)
    """
    hint = "give a fixed number here, or move this model into the file that uses it"
    return Diagnostic("E703", "a file that is used by another cannot have draws", hint, span)


def never_met(span: Span, tried: int, has_draws: bool) -> Diagnostic:
    """E704: a `require` never holds.

    Up to 1,000 draws are tried for each variant.

        let n = random(1, 6)
        require n > 6
    """
    message = f"this does not hold for any of the draws tried ({tried:,})" if has_draws else "this does not hold"
    hint = (
        "widen the draws, or loosen the requirement"
        if has_draws
        else "nothing is drawn, so mend the model or remove it"
    )
    return Diagnostic("E704", message, hint, span)


def nothing_to_examine(span: Span) -> Diagnostic:
    """E705: an exam has no questions.

    A sheet is made of each `exercise`, and of any `ask` outside them.

        var A
        $ bn exam model.bn -o quiz
    """
    return Diagnostic(
        "E705", "this file has no question to put on a sheet", "add an `ask`, or an `exercise` with one", span
    )


def repeated_variants(span: Span, distinct: int, wanted: int) -> Diagnostic:
    """W701: variants repeat.

    The draws have fewer combinations than there are variants.

        let n = choice(1, 2)
        ask n + 1
        $ bn exam model.bn --variants 3 -o quiz
    """
    allowed = counted(distinct, "distinct variant")
    message = f"the draws allow only {allowed}, so {wanted - distinct:,} of the {wanted:,} are repeats"
    return Diagnostic("W701", message, "add a `let` with `random` or `choice`, or widen those that there are", span)


def can_depend_on_draws(diagnostic: Diagnostic, variant: int) -> bool:
    """A typo is the same in every variant. Anything that the first variant does not have comes from the draws."""
    on_numbers = ("E123", "E206", "E301", "E302", "E309", "E401", "E402", "E408", "E501", "E702")
    return diagnostic.severity == "error" and (variant > 1 or diagnostic.code in on_numbers)


def in_variant(diagnostic: Diagnostic, variant: int, values: Sequence[str]) -> Diagnostic:
    drawn = f", where {', '.join(values)}" if values else ""
    return diagnostic._replace(message=f"{diagnostic.message} (in variant {variant}{drawn})")


def data_not_listed(span: Span) -> Diagnostic:
    """W702: a sheet cannot list its data.

    Without the data, its questions cannot be answered from the sheet alone.
    """
    hint = "use less data, or hand the data out separately and write `show none`"
    return Diagnostic("W702", "the data for this question is too large to list on the sheet", hint, span)
