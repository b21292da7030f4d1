"""Sentences and values in the words of a locale."""

import math
import re
import tomllib
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from bnspec.emit.mathematics import PLAIN, TERMS, Typesetter
from bnspec.emit.numbers import Numbers
from bnspec.model import locales, notation
from bnspec.model.answers import (
    Change,
    Interval,
    Items,
    Joined,
    Passage,
    Rounded,
    Sentence,
    Share,
    Significance,
    StateName,
    Text,
    Threshold,
    Worked,
)
from bnspec.model.values import BOOLEAN, Trail, Verdict

_SMALLEST_P = 1e-300
_PHRASE_PART = re.compile(r"\{(\w+)\}|`([^`]+)`|([^{`]+)")


class Style(NamedTuple):
    """How a format protects text and sets code. If it is `typeset`, values have real arrows."""

    escape: Callable[[str], str] = str
    code: Callable[[str], str] = "`{}`".format
    typeset: bool = False


@cache
def locale_file(name: str) -> dict[str, Any]:
    return tomllib.loads((locales.FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


class Wording:
    """`digits` overrides the number of decimal places."""

    def __init__(self, locale: str, style: Style | None = None, digits: int | None = None) -> None:
        self.locale, self.style, self._words = locale, style or Style(), locale_file(locale)
        self.numbers = Numbers(**self._words["numbers"], digits=digits)

    def unescaped(self) -> "Wording":
        return Wording(self.locale, Style(typeset=self.style.typeset), self.numbers.digits)

    def column(self, column: object) -> str:
        return self.style.escape(self._words["columns"][column]) if isinstance(column, str) else self.write(column)

    def say(self, key: str, /, **values: object) -> str:
        return self.write(Sentence(key, **values))

    def write(self, value: object) -> str:
        """Return any value as text that is safe in the format."""
        match value:
            case Sentence():
                phrase = self._words["phrases"][value.key]
                phrase = phrase[value.values["count"] != 1] if isinstance(phrase, list) else phrase
                return "".join(
                    self.write(value.values[name])
                    if name
                    else self.style.code(code)
                    if code
                    else self.style.escape(text)
                    for name, code, text in _PHRASE_PART.findall(phrase)
                )
            case Passage(pieces):
                return "".join(map(self.write, pieces))
            case Joined(values, most, separator):
                return self.style.escape(separator).join(map(self.write, values[:most])) + self._more(
                    len(values) - most
                )
            case Items(items, most):
                shown = (self._shown(item) if self.style.typeset else notation.label(item) for item in items[:most])
                return self.style.escape(", ".join(shown)) + self._more(len(items) - most)
            case bool():
                return self.say("true" if value else "false")
            case None:
                return self.say("none")
            case StateName(state):
                return self.say(state) if state in BOOLEAN else self.style.escape(state)
        return self.style.escape(self._plain(value))

    def equation(self, value: object) -> str:
        """Write what follows a question: for a number, the exact fraction and then the decimal."""
        if isinstance(value, bool) or not isinstance(value, int | float | Fraction):
            return self.style.escape("= ") + self.write(value)
        exactly = f"= {fraction} " if (fraction := notation.fraction(value)) else ""
        return self.style.escape(
            f"{exactly}{'=' if self.numbers.is_exact(value) else '≈'} {self.numbers.decimal(value)}"
        )

    def _more(self, count: int) -> str:
        return self.say("and_more", count=count) if count > 0 else ""

    def _plain(self, value: object) -> str:
        numbers = self.numbers
        match value:
            case Text(text):
                return text
            case Verdict():
                return str(self._words["verdicts"][value])
            case Share(share) if share is not None:
                return numbers.percentage(share * 100) + "%"
            case Change(number):
                return "+" * (number > 0) + numbers.decimal(number)
            case Threshold(share):
                return numbers.decimal(share * 100) + "%"
            case Rounded(math.inf) if self.style.typeset:
                return "∞"
            case Rounded(number, places) if number is not None:
                return numbers.fixed(number, places if numbers.digits is None else numbers.digits)
            case Interval(estimate, low, high) if estimate is not None:
                return "{} ({} – {})".format(*(numbers.fixed(number, 2) for number in (estimate, low, high)))
            case Significance(p):
                return f"< {_SMALLEST_P:g}" if p < _SMALLEST_P else numbers.localised(f"{p:.2g}")
            case Share() | Rounded() | Interval():
                return "–"
            case Worked(term):
                return Typesetter(PLAIN, self).term(term)
        return Typesetter(PLAIN, self).term(value) if isinstance(value, TERMS) else self._shown(value)

    def _shown(self, value: object) -> str:
        return notation.show(value, self.numbers.decimal, 1 if isinstance(value, Trail) else None, self.style.typeset)
