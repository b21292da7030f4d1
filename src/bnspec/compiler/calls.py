"""A call: finding its function, and reading its arguments as that function's signature says."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeGuard

from bnspec.compiler.environment import Scope
from bnspec.compiler.events import EventReader, as_name, not_a
from bnspec.compiler.failures import located
from bnspec.compiler.operators import Unknown, kind_of, require_comparable
from bnspec.diagnostics import SpecError, all_steps, each, exercises, names, questions
from bnspec.diagnostics.phrasing import counted
from bnspec.model.errors import require_disjoint
from bnspec.model.events import Event
from bnspec.model.values import OrderedSet, Rule, Verdict, is_boolean, state_of
from bnspec.questions import FUNCTIONS
from bnspec.questions.signature import GRAPHS, Asked, Conditions, Function, Kind, Request, Result, Subject, Takes
from bnspec.syntax import tree
from bnspec.syntax.tree import Expression

if TYPE_CHECKING:
    from bnspec.compiler.expressions import Evaluator

DRAWS = ("random", "choice")
_MISPLACED = {
    "do": "`do` goes among the conditions, as in `P(Wet | do(Rain))`",
    "items": "`items()` goes inside an event, as in `where items() >= 5`",
    "noisy_or": "`noisy_or` makes a table, as in `cpt Fever | Flu, Cold = noisy_or(0.9, 0.3)`",
}


def refuse_draw(call: tree.Call) -> None:
    if call.function.text in DRAWS:
        raise SpecError(exercises.misplaced_draw(call.span, call.function.text))


def call(evaluator: "Evaluator", node: tree.Call) -> Any:
    scope = evaluator.scope
    function = _resolve(evaluator, node, scope)
    if function.on:
        evaluator.needs.append((scope, function.name))
    binder = _Binder(evaluator, node, function, scope)
    try:
        with located(node.span):
            arguments, given, options = all_steps(binder.arguments, binder.given, binder.options)
            subject = None
            if scope.kind in GRAPHS and function.on and not (evaluator.dry and scope.needs_data):
                subject = scope.structure() if Subject.GRAPH in function.on else with_tables(scope, node)
            if evaluator.dry or any(isinstance(argument, Unknown) for argument in arguments):
                return Unknown(function.returns)
            if function.on and subject is None:
                subject = scope.subject()
            request = Request(subject, given, options, evaluator.order)
            found = function.evaluate(request, *arguments)
            value, explain, evidence, tabular, _ = found if isinstance(found, Result) else Result(found)
            return Result(
                value, explain, evidence, tabular, Asked(function.name, scope.kind, request, arguments, value)
            )
    except SpecError as error:
        if error.diagnostics:
            raise
        return Unknown(function.returns)


def with_tables(scope: Scope, node: tree.Call) -> Any:
    network = scope.subject()
    if not network.tables:
        raise SpecError(questions.no_tables(node.span, f"`{node.function.text}`"))
    return network


def _resolve(evaluator: "Evaluator", node: tree.Call, scope: Scope) -> Function:
    name = node.function
    refuse_draw(node)
    if name.text in _MISPLACED:
        raise not_a("a question", node, _MISPLACED[name.text])
    if name.text not in FUNCTIONS:
        raise SpecError(
            names.unknown(name.span, "function", name.text, FUNCTIONS, "see the list of functions in the docs")
        )
    for function in FUNCTIONS[name.text]:
        if not function.on or scope.kind in function.on:
            return function
    wanted = list(dict.fromkeys(kind for function in FUNCTIONS[name.text] for kind in function.on))
    fitting = [other.name for other in evaluator.environment.scopes.values() if other.kind in wanted]
    raise SpecError(questions.wrong_scope(node.span, name.text, scope.kind, wanted, fitting))


class _Binder:
    def __init__(self, evaluator: "Evaluator", node: tree.Call, function: Function, scope: Scope) -> None:
        self._evaluator, self._node, self._function, self._scope = evaluator, node, function, scope
        self._single: dict[Takes, Callable[[Expression], Any]] = {
            Takes.NODES: self._nodes,
            Takes.ITEM: self._item,
            Takes.LEVEL: partial(evaluator.whole, least=1),
            Takes.VERDICT: self._verdict,
            Takes.GRAPH: self._graph,
            Takes.DATA: self._data,
            Takes.COLLECTION: self._collection,
            Takes.MEMBER: evaluator.member,
        }
        self._listed: dict[Takes, Callable[[Sequence[Expression]], Any]] = {
            Takes.TARGET: self._target,
            Takes.EVENT: self._event,
            Takes.EVENT_RULE: lambda parts: tuple(each(self._reader.events, self._sides(parts))),
            Takes.ITEM_RULE: self._item_rule,
            Takes.ITEMS: lambda parts: self._reader.items(parts),
            Takes.NODE_LIST: lambda parts: self._reader.variables(parts),
            Takes.CONDITIONS: self._conditions,
            Takes.STRATA: self._strata,
        }

    @property
    def _reader(self) -> EventReader:
        return self._evaluator.reader(self._scope.vocabulary(self._evaluator.dry))

    def arguments(self) -> list[Any]:
        takes, written = self._function.takes, self._node.arguments
        if not written and self._function.optional:
            return []
        if written and takes and takes[0] in self._listed:
            return [self._listed[takes[0]](written)]
        if len(written) != len(takes):
            wanted = "one or more arguments" if takes and takes[0] in self._listed else counted(len(takes), "argument")
            raise self._misuse(f"takes {wanted}, and is given {len(written)}")
        found = each(lambda pair: self._single[pair[0]](pair[1]), zip(takes, written, strict=True))
        if takes == (Takes.NODES, Takes.NODES):
            require_disjoint(*found)
        if Takes.MEMBER in takes and kind_of(found[0]) is Kind.DATA:
            raise not_a("a set", written[0], "to look for an item, write `count(Item) in NAME > 0`")
        if Takes.MEMBER in takes:
            require_comparable(found[0], found[1:], written[1].span)
        return found

    def given(self) -> Conditions:
        if not self._node.given:
            return Conditions()
        if self._function.given is None:
            raise self._misuse("takes no conditions after a `|`")
        found = self._listed[self._function.given](self._node.given)
        return found if isinstance(found, Conditions) else Conditions(variables=tuple(found))

    def options(self) -> Any:
        if self._function.options is None:
            if self._node.options:
                raise self._misuse(f"takes no option `{self._node.options[0].key.text}` on {self._scope.kind}")
            return None
        from bnspec.compiler.options import read_options

        return read_options(self._function.options(), self._node.options, self._node.span, self._evaluator.environment)

    def _misuse(self, problem: str) -> SpecError:
        function = self._function
        return SpecError(
            questions.wrong_arguments(self._node.span, f"`{function.name}` {problem}", f"`{function.usage}`")
        )

    def _nodes(self, expression: Expression) -> list[str]:
        found = self._reader.variables([expression])
        if not found:
            raise not_a("a variable", expression, "name at least one")
        return found

    def _item(self, expression: Expression) -> Any:
        found = self._reader.items([expression])
        if len(found) != 1:
            raise not_a("one item", expression, "write `Tea` or `Sky = dark`")
        return found[0]

    def _verdict(self, expression: Expression) -> Verdict:
        word = expression.text if isinstance(expression, tree.Name) else expression.span.text
        if word not in tuple(Verdict):
            raise SpecError(names.unknown(expression.span, "verdict", word, tuple(Verdict)))
        return Verdict(word)

    def _graph(self, expression: Expression) -> Any:
        if not isinstance(expression, tree.Name):
            raise not_a("a graph", expression, "give the name of a graph, or `network`")
        scope = self._evaluator.environment.scope(expression, GRAPHS)
        self._evaluator.needs.append((scope, self._function.name))
        return Unknown() if self._evaluator.dry and scope.needs_data else scope.structure()

    def _data(self, expression: Expression) -> Any:
        if not isinstance(expression, tree.Name):
            raise not_a("a data set", expression, "give the name of one")
        scope = self._evaluator.environment.scope(expression, [Subject.DATA])
        self._evaluator.needs.append((scope, self._function.name))
        return Unknown(Kind.DATA) if self._evaluator.dry else scope.subject()

    def _collection(self, expression: Expression) -> Any:
        if isinstance(expression, tree.Name):
            return self._data(expression)
        value = self._evaluator.value(expression, Kind.SET)
        if (kind := kind_of(value)) not in (Kind.SET, Kind.DISTRIBUTION, None):
            hint = "test it with `= none` first" if kind is Kind.NONE else "give a set, or the name of a data set"
            raise SpecError(questions.wrong_kind(expression.span, "a collection", str(kind), hint))
        return value

    def _target(self, parts: Sequence[Expression]) -> str | Event:
        reader = self._reader
        if len(parts) == 1 and as_name(parts[0]):
            variable = reader.variable(parts[0])
            if not is_boolean(reader.vocabulary.states_of(variable)):
                return variable
        return reader.events(parts)

    def _event(self, parts: Sequence[Expression]) -> Event:
        """The support of a rule is that of all its items."""
        if any(isinstance(part, tree.Rule) for part in parts):
            parts = [part for side in self._sides(parts) for part in side]
        return self._reader.events(parts)

    def _sides(self, parts: Sequence[Expression]) -> tuple[list[Expression], list[Expression]]:
        """A comma means `and`, so `A, B => C, D` has two items on each side."""
        rules = [(index, part) for index, part in enumerate(parts) if isinstance(part, tree.Rule)]
        if len(rules) != 1:
            raise self._misuse("takes one rule, written with `=>`")
        index, rule = rules[0]
        return [*parts[:index], rule.antecedent], [rule.consequent, *parts[index + 1 :]]

    def _item_rule(self, parts: Sequence[Expression]) -> Rule:
        sides = self._sides(parts)
        antecedent, consequent = each(self._reader.items, sides)
        if not antecedent or not consequent:
            raise self._misuse("needs an item on each side")
        require_disjoint(*([state_of(item).variable for item in side] for side in (antecedent, consequent)))
        return Rule(OrderedSet(antecedent), OrderedSet(consequent))

    def _conditions(self, parts: Sequence[Expression]) -> Conditions:
        parts = [conjunct for part in parts for conjunct in _conjuncts(part)]
        set_from_outside = [part for part in parts if _is_do(part)]
        for part in set_from_outside:
            if self._scope.kind is not Subject.NETWORK:
                raise SpecError(
                    questions.wrong_scope(part.span, "do", self._scope.kind, [Subject.NETWORK], ["network"])
                )
            if part.given or part.options or not part.arguments:
                raise SpecError(
                    questions.wrong_arguments(part.span, "`do` takes only events", "`do(Rain, Sky = dark)`")
                )
        reader = self._reader
        event, settings = all_steps(
            lambda: reader.events([part for part in parts if not _is_do(part)]),
            lambda: reader.assignments([argument for part in set_from_outside for argument in part.arguments]),
        )
        require_disjoint(*([variable] for variable, _ in dict.fromkeys(settings)))
        return Conditions(event, tuple(settings))

    def _strata(self, parts: Sequence[Expression]) -> Conditions:
        def is_variable(part: Expression) -> bool:
            return as_name(part) is not None or isinstance(part, tree.Set)

        variables = self._reader.variables([part for part in parts if is_variable(part)])
        return Conditions(self._reader.events([p for p in parts if not is_variable(p)]), variables=tuple(variables))


def _is_do(expression: Expression) -> TypeGuard[tree.Call]:
    return isinstance(expression, tree.Call) and expression.function.text == "do"


def _conjuncts(expression: Expression) -> Sequence[Expression]:
    return expression.operands if isinstance(expression, tree.Logic) and expression.operator == "and" else [expression]
