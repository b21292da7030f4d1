"""Sentences and numbers in the words of a locale."""

import math
import tomllib
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any

from bnspec.model import notation
from bnspec.model.answers import Interval, Items, Remarks, Rounded, Sentence, Share, Significance, Text, Threshold
from bnspec.model.values import Number, Trail, Verdict, denoised, round_half_up

_SIGNIFICANT = 4
_MOST_REMARKS = 20
_SMALLEST_P = 1e-300


@cache
def _locale(name: str) -> dict[str, Any]:
    return tomllib.loads((files("bnspec.emit") / "locales" / f"{name}.toml").read_text(encoding="utf-8"))


class Wording:
    """`escape` protects a user's text in the output format. `digits` overrides the number of decimal places."""

    def __init__(self, locale: str, escape: Callable[[str], str], digits: int | None = None) -> None:
        self._words, self._escape, self._digits = _locale(locale), escape, digits
        marks = self._words["numbers"]
        self._marks = str.maketrans({".": marks["decimal"], ",": marks["thousands"]})

    def column(self, key: str) -> str:
        return str(self._words["columns"][key])

    def write(self, value: object) -> str:
        match value:
            case Sentence():
                phrase = self._words["phrases"][value.key]
                if isinstance(phrase, list):
                    phrase = phrase[value.values["count"] != 1]
                return str(phrase).format_map({name: self.write(filler) for name, filler in value.values.items()})
            case Remarks(sentences):
                more = len(sentences) - _MOST_REMARKS
                shown = "; ".join(map(self.write, sentences[:_MOST_REMARKS]))
                return shown + (self.write(Sentence("and_more", count=more)) if more > 0 else "")
            case Trail():
                return self._escape(notation.show(value, most=1))
            case Text(text):
                return self._escape(text)
            case Items(items, most):
                shown = self._escape(", ".join(map(notation.label, items[:most])))
                more = len(items) - most
                return shown + (self.write(Sentence("and_more", count=more)) if more > 0 else "")
            case Verdict():
                return str(self._words["verdicts"][value])
            case Share(share) if share is not None:
                return self._percentage(share * 100) + "%"
            case Threshold(share):
                return self.decimal(share * 100) + "%"
            case Rounded(number, places) if number is not None:
                return self._fixed(number, places if self._digits is None else self._digits)
            case Interval(estimate, low, high) if estimate is not None:
                return "{} ({} – {})".format(*(self._fixed(number, 2) for number in (estimate, low, high)))
            case Significance(p):
                return f"< {_SMALLEST_P:g}" if p < _SMALLEST_P else f"{p:.2g}".translate(self._marks)
            case Share() | Rounded() | Interval():
                return "–"
        return self._escape(notation.show(value, self.decimal))

    def equation(self, value: object) -> str:
        """Write what follows a question: for a number, the exact fraction and then the decimal."""
        if isinstance(value, bool) or not isinstance(value, int | float | Fraction):
            return f"= {self.write(value)}"
        places = self._places(value)
        is_exact = not math.isfinite(value) or round_half_up(value, Fraction(1, 10**places)) == denoised(value)
        fraction = notation.fraction(value)
        return f"{f'= {fraction} ' if fraction else ''}{'=' if is_exact else '≈'} {self.decimal(value)}"

    def decimal(self, value: Number) -> str:
        """Write four decimal places, or four significant digits of a small number, rounding half up."""
        if isinstance(value, int) or not math.isfinite(value):
            return self._fixed(value, 0)
        places = self._places(value)
        if self._digits is not None:
            return self._fixed(value, places)
        if places > 12:
            exponent = places - _SIGNIFICANT + 1
            return f"{self._fixed(Fraction(value) * 10**exponent, _SIGNIFICANT - 1)}e-{exponent}"
        settled = denoised(value)
        return self._fixed(value, next((p for p in range(places) if (settled * 10**p).denominator == 1), places))

    def _places(self, value: Number) -> int:
        if self._digits is not None:
            return self._digits
        if not value or not math.isfinite(value):
            return 0
        numerator, denominator = abs(Fraction(value)).as_integer_ratio()
        return max(_SIGNIFICANT, _SIGNIFICANT - 1 - math.floor(math.log10(numerator) - math.log10(denominator)))

    def _percentage(self, value: Number) -> str:
        if self._digits is not None:
            return self._fixed(value, max(self._digits - 2, 0))
        return self._fixed(value, 1 if not value or value >= 1 else self._places(value) - 2)

    def _fixed(self, value: Number, places: int) -> str:
        if not math.isfinite(value):
            return str(value)
        scaled = int(round_half_up(value, Fraction(1, 10**places)) * 10**places)
        whole, fraction = divmod(abs(scaled), 10**places)
        text = f"{'-' * (scaled < 0)}{whole:,}" + (f".{fraction:0{places}}" if places else "")
        return text.translate(self._marks)
