"""Limits on totals. A few characters can ask for a great deal, and a file can repeat them."""

from bnspec.diagnostics import text
from bnspec.diagnostics.diagnostic import Diagnostic, SpecError
from bnspec.diagnostics.spans import Span

# A lexer pays for this many at a time.
TOKENS_AT_ONCE = 10_000


class Quota:
    def __init__(self, what: str, limit: int, hint: str) -> None:
        self._what, self._limit, self._hint = what, limit, hint
        self._spent = 0
        self._refusal: Diagnostic | None = None

    def spend(self, amount: int, span: Span) -> None:
        """Once past the limit, every call raises the same error, so it is told once."""
        self._spent += amount
        if self._spent > self._limit:
            self._refusal = self._refusal or text.past_limit(span, self._what, self._limit, self._hint)
            raise SpecError(self._refusal)


class Quotas:
    """For one file or one variant, with all its exercises and all the attempts to meet their requirements."""

    def __init__(self) -> None:
        self.tokens = Quota("words and signs outside tables", 3_000_000, "split the file, or keep data in its own")
        self.states = Quota("states in all", 1_000_000, "group the values into ranges")
        self.edges = Quota("edges in all", 500_000, "join fewer nodes")
        self.tables = Quota("tables in all, counting each redraw", 150_000, "use fewer, or loosen the `require`")
        self.cells = Quota(
            "table cells in all, counting each redraw", 2**26, "use `noisy_or` or `when`, or fewer states"
        )
        self.made = Quota("cells of sampled or inline data in all", 500_000_000, "ask for fewer rows")
