"""What each name in a file stands for, for going to a definition and for renaming."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bnspec.compiler.events import as_name
from bnspec.diagnostics import Problems, Source, Span
from bnspec.syntax import tree
from bnspec.syntax.parser import parse

_NAMING_OPTIONS = ("order", "context", "required", "forbidden", "antecedent", "consequent", "graph")


class Symbol(NamedTuple):
    """`kind` is variable, state, constant, scope or function. `home` is the number of its exercise, or 0."""

    kind: str
    name: str
    home: int = 0
    variable: str | None = None


class Occurrence(NamedTuple):
    """`level` is the number of the exercise that it stands in, or 0."""

    symbol: Symbol
    span: Span
    level: int
    defines: bool = False


def occurrences(source: Source) -> list[Occurrence]:
    statements = parse(source, Problems(), in_bulk=False)
    file = _Level(0, statements, None)
    exercises = (statement for statement in statements if isinstance(statement, tree.Exercise))
    levels = [file, *(_Level(number, exercise.parts, file) for number, exercise in enumerate(exercises, start=1))]
    return [found for level in levels for statement in level.statements for found in level.visit(statement)]


class _Level:
    """The file, or an exercise, whose own names hide the file's."""

    def __init__(self, number: int, statements: Sequence[tree.Statement], outer: "_Level | None") -> None:
        self.statements, self._number, self._outer = statements, number, outer
        self._constants = {s.name.text for s in statements if isinstance(s, tree.Let)}
        named = (
            s for s in statements if isinstance(s, tree.Graph | tree.Use | tree.Data | tree.InlineData | tree.Directive)
        )
        self._scopes = {s.name.text: s for s in named if s.name}
        self._variables = number if any(isinstance(statement, tree.Var) for statement in statements) else 0
        # Variables that share one list of states share its names, so those are known by the first of them.
        self._first_in_list: dict[str, str] = {}
        for declared in (statement.variables for statement in statements if isinstance(statement, tree.Var)):
            for name, _ in declared:
                self._first_in_list.setdefault(name.text, declared[0].name.text)

    def visit(self, statement: tree.Statement) -> Iterator[Occurrence]:
        if isinstance(statement, tree.Var):
            for name, _ in statement.variables:
                yield self._variable(name, defines=True)
            for state in statement.states or ():
                yield from (
                    self._state(statement.variables[0].name, state, True)
                    if isinstance(state, tree.Name)
                    else self._inside(state)
                )
        elif isinstance(statement, tree.Let):
            yield Occurrence(
                Symbol("constant", statement.name.text, self._number), statement.name.span, self._number, True
            )
            yield from self._inside(statement.value)
        elif isinstance(statement, tree.Cpt):
            yield from map(self._variable, (statement.child, *statement.parents))
            for row in statement.body.rows if isinstance(statement.body, tree.Rows) else ():
                if isinstance(row, tree.Row):
                    for parent, label in zip(statement.parents, row.labels or (), strict=False):
                        is_constant = (
                            isinstance(label, tree.Name) and not label.quoted and self._home(label.text, "constant")
                        )
                        yield from self._inside(label) if is_constant else self._state(parent, label)
                    yield from self._inside(row.entries)
            yield from self._inside(statement.body) if not isinstance(statement.body, tree.Rows) else ()
        elif isinstance(statement, tree.Graph | tree.Use | tree.Data | tree.InlineData | tree.Directive):
            if statement.name:
                yield Occurrence(
                    Symbol("scope", statement.name.text, self._number), statement.name.span, self._number, True
                )
            yield from self._body(statement)
        elif not isinstance(statement, tree.Exercise):
            yield from self._inside(statement)

    def _body(
        self, statement: tree.Graph | tree.Use | tree.Data | tree.InlineData | tree.Directive
    ) -> Iterator[Occurrence]:
        if isinstance(statement, tree.InlineData):
            yield from self._inside(tuple(b.content for b in statement.baskets if isinstance(b, tree.Basket)))
        elif not isinstance(statement, tree.Use):
            yield from self._inside(
                tuple(statement[1:]) if not isinstance(statement, tree.Directive) else statement[2:],
                self._is_foreign(statement.name.text),
            )

    def _inside(self, node: object, foreign: bool = False) -> Iterator[Occurrence]:
        """In a `foreign` scope the names of variables come from another file, and are not this one's to rename."""
        if isinstance(node, tree.Name):
            yield from self._name(node, foreign)
        elif isinstance(node, tree.Within):
            yield from self._name(node.scope, True)
            yield from self._inside(node.expression, self._is_foreign(node.scope.text))
        elif isinstance(node, tree.Call):
            yield Occurrence(Symbol("function", node.function.text), node.function.span, self._number)
            yield from self._inside(tuple(node[1:]), foreign)
        elif isinstance(node, tree.Option):
            found = self._inside(node.values, foreign)
            yield from (o for o in found if o.symbol.kind == "constant" or node.key.text in _NAMING_OPTIONS)
        elif (
            isinstance(node, tree.Compare | tree.Member)
            and (left := as_name(node[0]))
            and not self._home(left.text, "constant")
        ):
            yield from self._name(left, foreign)
            for state in node.states.members if isinstance(node, tree.Member) else [node.right]:
                is_state = isinstance(state, tree.Name) and not self._home(state.text, "constant")
                yield from (() if foreign else self._state(left, state)) if is_state else self._inside(state, foreign)
        elif isinstance(node, tuple) and not isinstance(node, Span):
            if isinstance(node, tree.Ask | tree.Claim) and node.prompt:
                yield from self._prompt(node[1].span)
            is_compared = isinstance(node, tree.Compare) and any(
                isinstance(o, tree.Within) and self._is_foreign(o.scope.text) for o in tree.operands(node)
            )
            for part in node:
                is_literal = isinstance(part, tree.Set | tree.Name | tree.Rule | tree.Arrow)
                yield from self._inside(part, foreign or (is_compared and is_literal))

    def _prompt(self, question: Span) -> Iterator[Occurrence]:
        source = question.source
        for formula in tree.PROMPT_FORMULA.finditer(source.text, question.start - question.column + 1, question.start):
            words = list(tree.WORD.finditer(source.text, *formula.span(1)))
            homes = [home for word in words if (home := self._home(word[0], "constant"))]
            for word, home in zip(words, homes, strict=True) if len(homes) == len(words) else ():
                yield Occurrence(Symbol("constant", word[0], home._number), Span(source, *word.span()), self._number)

    def _name(self, name: tree.Name, foreign: bool) -> Iterator[Occurrence]:
        for kind in ("constant", "scope"):
            if home := self._home(name.text, kind):
                yield Occurrence(Symbol(kind, name.text, home._number), name.span, self._number)
                return
        yield from [] if foreign else [self._variable(name)]

    def _variable(self, name: tree.Name, defines: bool = False) -> Occurrence:
        return Occurrence(Symbol("variable", name.text, self._variables), name.span, self._number, defines)

    def _state(self, variable: tree.Name, state: object, defines: bool = False) -> Iterator[Occurrence]:
        if isinstance(state, tree.Name):
            level = self if self._variables or not self._outer else self._outer
            first = level._first_in_list.get(variable.text, variable.text)
            yield Occurrence(Symbol("state", state.text, self._variables, first), state.span, self._number, defines)

    def _home(self, name: str, kind: str) -> "_Level | None":
        if name in (self._constants if kind == "constant" else self._scopes):
            return self
        return self._outer._home(name, kind) if self._outer else None

    def _is_foreign(self, name: str) -> bool:
        seen = set()
        while name not in seen and (home := self._home(name, "scope")):
            seen.add(name)
            statement = home._scopes[name]
            source = statement.source if isinstance(statement, tree.Data | tree.Directive) else None
            if not isinstance(source, tree.Name):
                return isinstance(statement, tree.Use) or (
                    isinstance(source, tree.Call) and source.function.text != "sample"
                )
            name = source.text
        return False
