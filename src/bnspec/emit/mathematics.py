"""Formulas in plain text, LaTeX, MathML and Typst. One walk serves them all, and each gives only its marks."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from bnspec.emit import escaping
from bnspec.model import notation
from bnspec.model.answers import Sentence
from bnspec.model.events import And, Is, Not, Or
from bnspec.model.formulas import (
    BESIDE,
    IMPLIES,
    MINUS,
    PLUS,
    TIMES,
    About,
    Apply,
    Approximately,
    Formula,
    Outcome,
    Power,
    Ranging,
    Ratio,
    Series,
    SumOver,
)
from bnspec.model.values import FALSE, TRUE, Number, Verdict

if TYPE_CHECKING:
    from bnspec.emit.wording import Wording

TERMS = (Apply, Approximately, Ranging, Series, Ratio, Power, SumOver, Is, Not, And, Or)
# In characters of plain text. A longer line would not fit a printed page.
_LINE = 84
_HIGH, _LOW = (str.maketrans("0123456789", digits) for digits in ("⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"))
_LETTER = re.compile("[A-Za-z]")
_BINDING = {PLUS: 2, MINUS: 2, TIMES: 3, BESIDE: 3}
_RELATION, _SUM, _PRODUCT, _ATOM = 1, 2, 3, 5


class Notation(NamedTuple):
    """The patterns are format strings. `sign` writes an operator. If fractions `stack`, they need no brackets."""

    name: Callable[[str], str]
    number: Callable[[str], str]
    sign: Callable[[str], str]
    fraction: str
    brackets: str
    sub: str
    power: str
    total: str
    stack: bool = True


def _signs(spelt: Mapping[str, str], otherwise: str) -> Callable[[str], str]:
    return lambda sign: spelt[sign] if sign in spelt else otherwise.format(sign)


# Markdown shares these, so they are commands that pandoc, KaTeX and MathJax all know.
_LATEX_SIGNS = {"|": r" \mid ", TIMES: r" \times ", BESIDE: r" \, ", MINUS: " - ", IMPLIES: r" \Rightarrow "}
_LATEX_SIGNS |= {"¬": r"\neg ", "∨": r" \lor ", "∧": r" \land ", "∈": r" \in ", "≠": r" \ne ", "≈": r" \approx "}
_LATEX_SIGNS |= {"≤": r" \le ", "≥": r" \ge ", "∞": r"\infty ", ",": ", "}
_LATEX_SIGNS |= {"{": r"\lbrace ", "}": r"\rbrace ", "(": "(", ")": ")", "±": r"{\pm}"}
_MATHML_SIGNS = {fence: f'<mo stretchy="false">{fence}</mo>' for fence in "(){}"}
_MATHML_SIGNS |= {tight: f'<mo lspace="0" rspace="0">{tight}</mo>' for tight in "¬±/"}
_MATHML_SIGNS |= {"|": '<mo stretchy="false" lspace="0.25em" rspace="0.25em">|</mo>', "<": "<mo>&lt;</mo>"}
_MATHML_SIGNS |= {BESIDE: '<mspace width="0.2em"></mspace>', ">": "<mo>&gt;</mo>"}
_TYPST_SIGNS = {BESIDE: " thin ", "|": " divides ", "¬": '#text("¬");', "±": '#text("±");'}
_TYPST_SIGNS |= {mark: f"\\{mark}" for mark in ",(){}/"}

PLAIN = Notation(
    str, str, _signs({",": ", ", BESIDE: " ", **{s: s for s in "¬±(){}∞"}}, " {} "),
    "{} / {}", "({})", "{}{}", "{}{}", "Σ[{}] {}", stack=False,
)  # fmt: skip
LATEX = Notation(
    lambda name: name if _LETTER.fullmatch(name) else rf"\text{{{escaping.latex(name)}}}",
    lambda digits: digits.replace(",", "{,}"),
    _signs(_LATEX_SIGNS, " {} "),
    r"\frac{{{}}}{{{}}}", r"\left({}\right)", "{} _ {{{}}}", "{}^{{{}}}", r"\sum _ {{{}}} {}",
)  # fmt: skip
MARKDOWN = LATEX._replace(
    # pandoc spaces a comma as in a list, even in braces, unless it is in text.
    number=lambda digits: re.sub(r"[0-9.]+,[0-9.,]+", r"\\text{\g<0>}", digits),
    # GitHub strips a backslash before punctuation, and pandoc knows no name for a thin space, so this is a word space.
    sign=_signs(_LATEX_SIGNS | {BESIDE: r" \ "}, " {} "),
)
MATHML = Notation(
    lambda name: f"<mi>{escaping.html(name)}</mi>",
    "<mn>{}</mn>".format,
    _signs(_MATHML_SIGNS, "<mo>{}</mo>"),
    "<mfrac><mrow>{}</mrow><mrow>{}</mrow></mfrac>", "<mrow><mo>(</mo>{}<mo>)</mo></mrow>",
    "<msub>{}{}</msub>", "<msup>{}<mrow>{}</mrow></msup>",
    "<munder><mo>∑</mo><mrow>{}</mrow></munder>{}",
)  # fmt: skip
TYPST = Notation(
    lambda name: f"{name} " if _LETTER.fullmatch(name) else f"#text({escaping.string_literal(name)});",
    lambda digits: f'#text("{digits}");',
    _signs(_TYPST_SIGNS, " {} "),
    " frac({}, {}) ", " ({}) ", " attach({}, br: {}) ", " attach({}, tr: {}) ", " attach(sum, b: {}) {}",
)  # fmt: skip


class Line(NamedTuple):
    """Only a formula's first line has a `left`. A later one starts with a relation, or `continues` a term."""

    left: str
    right: str
    continues: bool = False


class Typesetter:
    def __init__(self, marks: Notation, wording: "Wording") -> None:
        self._marks, self._wording, self._rounded = marks, wording, False

    def lines(self, formula: Formula) -> list[Line]:
        """Break before a relation where the line is full, and inside a long sum or product."""
        first, *rest = formula.terms
        plain, sign = Typesetter(PLAIN, self._wording), self._marks.sign
        room = max(_LINE - len(plain.term(first)), _LINE // 2)
        lines, used = [Line(self.term(first), "")], 0
        pieces = [piece for term in rest for piece in self._pieces(term, room)]
        if any(size > room for _, _, size, _ in pieces):
            # The left side gets a line of its own, which leaves the others the whole width.
            lines, room = [Line("", lines[0].left), Line("", "")], _LINE
            pieces = [piece for term in rest for piece in self._pieces(term, room)]
        # A fraction that is already in its lowest terms would otherwise come twice.
        pieces = [
            b
            for a, b in pairwise([("", "", 0, False), *pieces])
            if b[3] or a[1].replace(" ", "") != b[1].replace(" ", "")
        ]
        for index, (operator, text, size, continues) in enumerate(pieces):
            starts_a_run = not continues and index + 1 < len(pieces) and pieces[index + 1][3]
            ends_a_run = not continues and lines[-1].continues
            if used and (used + size > room or starts_a_run or ends_a_run):
                lines.append(Line("", "", continues))
                used = 0
            operator = TIMES if operator == BESIDE and not used else operator
            lines[-1] = lines[-1]._replace(right=lines[-1].right + sign(operator) + text)
            used += size + 3
        return lines

    def _pieces(self, term: object, room: int) -> Iterator[tuple[str, str, int, bool]]:
        """Yield what cannot be broken: its operator, its markup, its width, and whether it continues a term."""
        if isinstance(term, Outcome):
            yield from self._outcome(term.value)
            return
        plain = Typesetter(PLAIN, self._wording)
        size = len(plain.term(term))
        relation = "≈" if plain._rounded else "="
        body = term.body if isinstance(term, SumOver) else term
        if size <= room or not isinstance(body, Series) or body.operator not in _BINDING:
            yield relation, self.term(term), size // (2 if isinstance(term, Ratio) and self._marks.stack else 1), False
            return
        binding = _BINDING[body.operator]
        head = SumOver(term.variables, body.terms[0]) if isinstance(term, SumOver) else body.terms[0]
        for index, part in enumerate([head, *body.terms[1:]]):
            operator = body.operator if index else relation
            yield (
                operator,
                self.term(part, binding + (operator == MINUS) if index else _SUM),
                len(plain.term(part)),
                bool(index),
            )

    def _outcome(self, value: Number | None) -> Iterator[tuple[str, str, int, bool]]:
        numbers = self._wording.numbers
        if value is None or not math.isfinite(value):
            yield "=", self.term(value), 9, False
            return
        if isinstance(value, Fraction) and notation.fraction(value):
            yield "=", self._fraction(value), len(str(value)) // (1 + self._marks.stack), False
        decimal = numbers.decimal(value)
        yield "=" if numbers.is_exact(value) else "≈", self._digits(decimal), len(decimal), False

    def term(self, term: object, within: int = 0) -> str:
        """Write a term, in brackets if it binds less tightly than what it stands `within`."""
        text, binding = self._bare(term)
        return self._marks.brackets.format(text) if binding < within else text

    def _bare(self, term: object) -> tuple[str, int]:
        marks, sign = self._marks, self._marks.sign
        match term:
            case Apply(name, arguments, given, index):
                head = self.term(name) if index is None else marks.sub.format(self.term(name), self._small(index, _LOW))
                inside = self._listed(arguments) + (sign("|") + self._listed(given) if given else "")
                return head + (sign("(") + inside + sign(")") if inside else ""), _ATOM
            case Series(operator, terms):
                binding = _BINDING.get(operator, _RELATION)
                parts = [self.term(t, binding + (operator == MINUS and i > 0)) for i, t in enumerate(terms)]
                return sign(operator).join(parts), binding
            case Ratio(top, bottom) if marks.stack and isinstance(top, Ratio) | isinstance(bottom, Ratio):
                # A fraction within a fraction is too small to read, unless it is written with a slash.
                return marks.fraction.format(*map(self._slashed, (top, bottom))), _ATOM
            case Ratio(top, bottom):
                above, below = (0, 0) if marks.stack else (_PRODUCT, _ATOM)
                text = marks.fraction.format(
                    self.term(top, above + isinstance(top, Ratio) * above), self.term(bottom, below)
                )
                return text, _ATOM if marks.stack else _PRODUCT
            case Power(base, exponent):
                return marks.power.format(self.term(base, _ATOM), self._small(exponent, _HIGH)), _ATOM
            case SumOver(variables, body):
                return marks.total.format(self._listed(variables), self.term(body, _PRODUCT)), _SUM
            case Is() | Not() | And() | Or():
                return self._event(term), _ATOM
            case About(inner):
                self._rounded = True
                return self._bare(inner)
            case Approximately(value) if math.isfinite(value):
                shown, exact = self._wording.numbers.working(value)
                return self._digits(
                    shown if exact and isinstance(shown, str) else self._wording.numbers.decimal(value)
                ), _ATOM
            case Approximately(value):
                return self._number(value)
            case Ranging(variable):
                return sign("±") + marks.name(variable), _ATOM
            case str() if not isinstance(term, Verdict):
                return marks.name(term), _ATOM
            case int() | float() | Fraction() if not isinstance(term, bool):
                return self._number(term)
        words = self._wording.unescaped().write(Sentence("undefined") if term is None else term)
        return marks.name(words), _ATOM

    def _slashed(self, term: object) -> str:
        if not isinstance(term, Ratio):
            return self.term(term)
        return self.term(term.top, _PRODUCT) + self._marks.sign("/") + self.term(term.bottom, _ATOM)

    def _small(self, number: int, digits: Mapping[int, int]) -> str:
        return self._marks.number(str(number)) if self._marks.stack else str(number).translate(digits)

    def _listed(self, terms: Sequence[object]) -> str:
        return self._marks.sign(",").join(map(self.term, terms))

    def _number(self, value: Number) -> tuple[str, int]:
        if not math.isfinite(value):
            return self._marks.sign(MINUS) * (value < 0) + self._marks.sign("∞"), _ATOM
        shown, exact = self._wording.numbers.working(value)
        self._rounded |= not exact
        if isinstance(shown, Fraction):
            return self._fraction(shown), _ATOM if self._marks.stack else _PRODUCT + 1
        return self._digits(shown), _SUM if value < 0 else _PRODUCT if "e" in shown else _ATOM

    def _fraction(self, value: Fraction) -> str:
        if not self._marks.stack:
            return str(value)
        return self._marks.fraction.format(*(self._digits(str(part)) for part in value.as_integer_ratio()))

    def _digits(self, text: str) -> str:
        marks = self._marks
        mantissa, _, exponent = text.partition("e")
        if not marks.stack or not exponent:
            return marks.number(text.replace("-", MINUS) if marks in (MATHML, TYPST) else text)
        return (
            self._digits(mantissa) + marks.sign(TIMES) + marks.power.format(marks.number("10"), self._digits(exponent))
        )

    def _event(self, event: object, nested: bool = False) -> str:
        name, sign = self._marks.name, self._marks.sign
        match event:
            case Is(variable, (state,)) if state in (TRUE, FALSE):
                return (sign("¬") if state == FALSE else "") + name(variable)
            case Not(Is(variable, (state,))) if state in (TRUE, FALSE):
                return (sign("¬") if state == TRUE else "") + name(variable)
            case Is(variable, (state,)):
                return name(variable) + sign("=") + name(state)
            case Not(Is(variable, (state,))):
                return name(variable) + sign("≠") + name(state)
            case Is(variable, states):
                return name(variable) + sign("∈") + sign("{") + self._listed(states) + sign("}")
            case Not(And() | Or() as inner):
                return sign("¬") + self._event(inner, nested=True)
            case Not(inner):
                return sign("¬") + sign("(") + self._event(inner) + sign(")")
        assert isinstance(event, And | Or)
        joined = sign("∨" if isinstance(event, Or) else "∧" if nested else ",")
        text = joined.join(self._event(part, nested=True) for part in event.events)
        return sign("(") + text + sign(")") if nested else text
