"""The grammar's rules as tree nodes: one method for each rule, called as the parser reduces it."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from bnspec.diagnostics import Source, Span
from bnspec.syntax import tree
from bnspec.syntax.tree import Expression, Name

_ESCAPE = re.compile(r'\\(["\\])')


class Run(NamedTuple):
    """The value of a token that stands for many, and has been read already."""

    source: Source
    content: Any


def span_of(token: Token) -> Span:
    source: Source = token.value.source if type(token.value) is Run else token.value
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def text_of(token: Token) -> str:
    return unescaped(token[1:-1]) if token.type == "STRING" else unicodedata.normalize("NFC", str(token))


def unescaped(quoted: str) -> str:
    return unicodedata.normalize("NFC", _ESCAPE.sub(r"\1", quoted))


def _optional_text(token: Token | None) -> str | None:
    return None if token is None else text_of(token)


def _entries(block: Token | None) -> Any:
    return () if block is None else block.value


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    def _several(self, *members: Any) -> tuple[Any, ...]:
        return members

    names = variables = states = labels = expressions = arguments = _several

    def model(self, keyword: Token, title: Token | None, options: Token | None) -> tree.Model:
        return tree.Model(_optional_text(title), _entries(options), span_of(keyword))

    def let(self, name: Name, value: Expression) -> tree.Let:
        return tree.Let(name, value)

    def var(self, variables: tuple[tree.Variable, ...], states: Any, options: Token | None) -> tree.Var:
        states = states.value.content if isinstance(states, Token) else states
        return tree.Var(variables, states, _entries(options))

    def variable(self, name: Name, label: Token | None) -> tree.Variable:
        return tree.Variable(name, _optional_text(label))

    def range(self, low: Expression, high: Expression) -> tree.Range:
        return tree.Range(low, high, low.span.to(high.span))

    def link(self, first: tuple[Name, ...], *hops: tuple[bool, tuple[Name, ...]]) -> tree.Link:
        undirected = frozenset(index for index, (is_directed, _) in enumerate(hops) if not is_directed)
        return tree.Link((first, *(names for _, names in hops)), undirected)

    edge = link

    def arrow_to(self, names: tuple[Name, ...]) -> tuple[bool, tuple[Name, ...]]:
        return True, names

    def line_to(self, names: tuple[Name, ...]) -> tuple[bool, tuple[Name, ...]]:
        return False, names

    def graph(self, name: Name, links: Token) -> tree.Graph:
        return tree.Graph(name, links.value)

    def use(self, path: Name, name: Name | None) -> tree.Use:
        return tree.Use(path, name)

    def cpt(self, child: Name, parents: tuple[Name, ...] | None, body: Any) -> tree.Cpt:
        return tree.Cpt(child, parents or (), body.value if isinstance(body, Token) else body)

    def when(self, keyword: Token, conditions: tuple[Expression, ...]) -> tree.When:
        return tree.When(conditions, span_of(keyword).to(conditions[-1].span))

    def row(self, labels: tuple[Expression | tree.AnyState, ...], entries: tree.Entries) -> tree.Row:
        return tree.Row(labels, entries, labels[0].span.to(labels[-1].span))

    def else_row(self, keyword: Token, entries: tree.Entries) -> tree.Row:
        return tree.Row(None, entries, span_of(keyword))

    def any_state(self, star: Token) -> tree.AnyState:
        return tree.AnyState(span_of(star))

    def entries(self, *values: Expression | tree.Rest) -> tree.Entries:
        return tree.Entries(values, values[0].span.to(values[-1].span))

    def uniform(self, keyword: Token) -> tree.Uniform:
        return tree.Uniform(span_of(keyword))

    def rest(self, keyword: Token) -> tree.Rest:
        return tree.Rest(span_of(keyword))

    def data(self, name: Name, source: Expression, where: tuple[Expression, ...] | None) -> tree.Data:
        return tree.Data(name, source, where or ())

    def inline(self, name: Name, baskets: Token) -> tree.InlineData:
        return tree.InlineData(name, baskets.value)

    def basket(self, label: Expression | None, content: Expression) -> tree.Basket:
        return tree.Basket(label, content)

    def directive(self, keyword: Token, name: Name, source: Name, options: Token | None) -> tree.Directive:
        return tree.Directive(str(keyword), name, source, _entries(options), span_of(keyword).to(source.span))

    def fit(self, keyword: Token, source: Name, options: Token | None) -> tree.Fit:
        return tree.Fit(source, _entries(options), span_of(keyword).to(source.span))

    def option(self, key: Name, values: tuple[Expression, ...]) -> tree.Option:
        return tree.Option(key, values, values[0].span.to(values[-1].span))

    def named(self, key: Name, value: Expression) -> tree.Option:
        return tree.Option(key, (value,), value.span)

    def ask(self, prompt: Token | None, question: Expression, options: Token | None) -> tree.Ask:
        return tree.Ask(_optional_text(prompt), question, _entries(options))

    def assertion(self, condition: Expression, why: Token | None) -> tree.Assert:
        return tree.Assert(condition, _optional_text(why))

    def exercise(self, keyword: Token, title: Token | None, parts: Token) -> tree.Exercise:
        return tree.Exercise(_optional_text(title), parts.value, span_of(keyword))

    def require(self, keyword: Token, condition: Expression) -> tree.Require:
        return tree.Require(condition, span_of(keyword))

    def text(self, _keyword: Token, text: Name) -> tree.Text:
        return tree.Text(text.span)

    def show(self, keyword: Token, *names: Name) -> tree.Show:
        return tree.Show(names, span_of(keyword))

    def claim(self, keyword: Token, prompt: Token, condition: Expression, options: Token | None) -> tree.Claim:
        return tree.Claim(text_of(prompt), condition, _entries(options), span_of(keyword))

    def rule(self, antecedent: Expression, consequent: Expression) -> tree.Rule:
        return tree.Rule(antecedent, consequent, antecedent.span.to(consequent.span))

    def disjunction(self, *operands: Expression) -> tree.Logic:
        return tree.Logic("or", operands, operands[0].span.to(operands[-1].span))

    def conjunction(self, *operands: Expression) -> tree.Logic:
        return tree.Logic("and", operands, operands[0].span.to(operands[-1].span))

    def negation_of(self, sign: Token, operand: Expression) -> tree.Not:
        return tree.Not(operand, span_of(sign).to(operand.span))

    def compare(self, left: Expression, operator: Token, right: Expression) -> tree.Compare:
        return tree.Compare(left, str(operator), right, left.span.to(right.span))

    def directed(self, tail: Expression, head: Expression) -> tree.Arrow:
        return tree.Arrow(tail, head, True, tail.span.to(head.span))

    def undirected(self, tail: Expression, head: Expression) -> tree.Arrow:
        return tree.Arrow(tail, head, False, tail.span.to(head.span))

    def sum(self, *run: Any) -> tree.Arithmetic:
        return tree.Arithmetic(run[::2], tuple(map(str, run[1::2])), run[0].span.to(run[-1].span))

    product = sum

    def negative(self, sign: Token, operand: Expression) -> Expression:
        span = span_of(sign).to(operand.span)
        if isinstance(operand, tree.Number):
            return tree.Number(-operand.value, operand.step, span)
        return tree.Negative(operand, span)

    def within(self, expression: Expression, scope: Name) -> tree.Within:
        return tree.Within(expression, scope, expression.span.to(scope.span))

    def member(self, variable: Expression, states: tree.Set) -> tree.Member:
        return tree.Member(variable, states, variable.span.to(states.span))

    def group(self, opener: Token, expression: Any, closer: Token) -> Any:
        return expression._replace(span=span_of(opener).to(span_of(closer)))

    def invalid(self, token: Token) -> tree.Invalid:
        return tree.Invalid(span_of(token))

    def set(self, opener: Token, *rest: Any) -> tree.Set:
        return tree.Set(rest[:-1], span_of(opener).to(span_of(rest[-1])))

    def call(self, function: Token, _opener: Token, before: Any, after: Any, closer: Token) -> tree.Call:
        before, after = before or (), after or ()
        return tree.Call(
            self.name(function),
            tuple(part for part in before if not isinstance(part, tree.Option)),
            tuple(part for part in after if not isinstance(part, tree.Option)),
            tuple(part for part in before + after if isinstance(part, tree.Option)),
            span_of(function).to(span_of(closer)),
        )

    def name(self, token: Token) -> Name:
        return Name(text_of(token), span_of(token), quoted=token.type == "STRING")

    key = quoted = name

    def number(self, token: Token) -> tree.Number:
        decimal = Decimal(token.removesuffix("%"))
        scale = 100 if token.endswith("%") else 1
        step = Fraction(10) ** int(decimal.as_tuple().exponent) / scale
        return tree.Number(Fraction(decimal) / scale, step, span_of(token))
