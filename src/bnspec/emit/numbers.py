"""Numbers in the manner of a locale, rounded half up."""

import math
from fractions import Fraction

from bnspec.model import notation
from bnspec.model.values import Number, denoised, round_half_up, steps_in

SIGNIFICANT = 4
# In the middle of a calculation a number keeps more digits, so that the next line follows from it.
_WORKING_SIGNIFICANT = 6
_MOST_PLACES = 12
_SHORT_DENOMINATOR = 100_000


class Numbers:
    """`digits` overrides the number of decimal places."""

    def __init__(self, decimal: str, thousands: str, digits: int | None = None) -> None:
        self._marks, self.digits = str.maketrans({".": decimal, ",": thousands}), digits

    def localised(self, text: str) -> str:
        return text.translate(self._marks)

    def decimal(self, value: Number, significant: int = SIGNIFICANT) -> str:
        """Write four decimal places, or four significant digits of a small number."""
        if isinstance(value, int) or not math.isfinite(value):
            return self.fixed(value, 0)
        places = self.places(value, significant)
        if self.digits is not None and significant == SIGNIFICANT:
            return self.fixed(value, places)
        if places > _MOST_PLACES:
            exponent = places - significant + 1
            return f"{self.fixed(Fraction(value) * 10**exponent, significant - 1)}e-{exponent}"
        return self.fixed(value, _exact_places(value, places, otherwise=places))

    def is_exact(self, value: Number) -> bool:
        """Does `decimal` lose nothing?"""
        return not math.isfinite(value) or round_half_up(value, Fraction(1, 10 ** self.places(value))) == denoised(
            value
        )

    def working(self, value: Number) -> tuple[str | Fraction, bool]:
        """Return a number as the board would have it: a short decimal, else a short fraction, else rounded.

        The second value says whether that is exact.
        """
        if isinstance(value, int) or not math.isfinite(value):
            return self.fixed(value, 0), True
        if (places := _exact_places(value, _MOST_PLACES + 1, otherwise=-1)) >= 0:
            return self.fixed(value, places), True
        if isinstance(value, Fraction) and value.denominator < _SHORT_DENOMINATOR and notation.fraction(value):
            return value, True
        return self.decimal(value, _WORKING_SIGNIFICANT), False

    def places(self, value: Number, significant: int = SIGNIFICANT) -> int:
        if self.digits is not None and significant == SIGNIFICANT:
            return self.digits
        if not value or not math.isfinite(value):
            return 0
        size = abs(denoised(value))
        if 0 < 1 - size < Fraction(1, 10**significant):
            # What is nearly certain must not read as certain.
            return min(1 - _magnitude(1 - size), _MOST_PLACES)
        return max(significant, significant - 1 - _magnitude(size))

    def percentage(self, value: Number) -> str:
        if self.digits is not None:
            return self.fixed(value, max(self.digits - 2, 0))
        return self.fixed(value, 1 if not value or value >= 1 else SIGNIFICANT - 3 - _magnitude(Fraction(value)))

    def fixed(self, value: Number, places: int) -> str:
        if not math.isfinite(value):
            return str(value)
        scaled = steps_in(value, 1, 10**places)
        whole, fraction = divmod(abs(scaled), 10**places)
        return self.localised(f"{'-' * (scaled < 0)}{whole:,}" + (f".{fraction:0{places}}" if places else ""))


def _magnitude(size: Fraction) -> int:
    return math.floor(math.log10(size.numerator) - math.log10(size.denominator))


def _exact_places(value: Number, below: int, otherwise: int) -> int:
    denominator = (denoised(value) if isinstance(value, float) else value).denominator
    return next((places for places in range(below) if 10**places % denominator == 0), otherwise)
