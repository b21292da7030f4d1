"""An exercise as it stands on a sheet: its text, what is given, and its questions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from bnspec.compiler import asking
from bnspec.compiler.environment import NETWORK, Environment, Scope
from bnspec.compiler.expressions import Evaluator
from bnspec.compiler.failures import located
from bnspec.compiler.justifying import term
from bnspec.compiler.operators import Unknown
from bnspec.diagnostics import Problems, SpecError, each, exercises, names, questions
from bnspec.model.answers import Answer, Block, Passage, Sentence, Text, View, Worked
from bnspec.model.formulas import Approximately
from bnspec.model.values import Number
from bnspec.questions import FUNCTIONS
from bnspec.questions.signature import GRAPHS, Subject
from bnspec.syntax import tree
from bnspec.working import baskets, givens

_GRAPH, _TABLES, _STATES, _NONE = "graph", "tables", "states", "none"
_DESCRIBERS: dict[Subject, Callable[[Any], Iterator[Block]]] = {
    Subject.DATA: baskets.listed,
    Subject.MINING: givens.mining_settings,
    Subject.FILTER: givens.filter_settings,
}


def parts_of(
    statements: Sequence[tree.Statement], environment: Environment, view: View | None, dry: bool, problems: Problems
) -> list[Block | Answer]:
    """Whatever the questions need and no `show` gives is added before the first of them, unless `show none` says no."""
    shown = _Givens(environment, dry or view is None)
    parts: list[Block | Answer] = []
    asked: list[tuple[int, Answer, Evaluator, tree.Expression]] = []
    for statement in statements:
        if problems.is_full:
            break
        with problems:
            if isinstance(statement, tree.Text):
                parts.append(Passage(each(lambda piece: _piece(piece, environment, dry), statement.pieces)))
            elif isinstance(statement, tree.Show):
                parts += (block for blocks in each(shown.named, statement.names) for block in blocks)
            elif isinstance(statement, tree.Ask | tree.Claim):
                if isinstance(statement, tree.Ask):
                    answer, evaluator = asking.answer(statement, environment, view, dry)
                else:
                    answer, evaluator = asking.claim(statement, environment, view, dry)
                asked.append((len(parts), answer, evaluator, statement[1]))
                parts.append(answer)
    if view is None:
        return parts
    scopes = list(dict.fromkeys(scope for _, _, evaluator, _ in asked for scope, _ in evaluator.needs))
    added: list[Block] = []
    for place, answer, evaluator, question in asked:
        prompt = answer.prompt or _worded(question, evaluator, scopes)
        if answer.view.digits is not None:
            prompt = Sentence("prompt_digits", prompt=prompt, count=answer.view.digits)
        parts[place] = replace(answer, prompt=prompt)
        with problems, located(question.span):
            blocks = [block for scope, name in evaluator.needs for block in shown.needed(scope, name)]
            if any(isinstance(block, Sentence) and block.key == "data_too_large" for block in blocks):
                problems.add(exercises.data_not_listed(question.span))
            added += blocks
    first = asked[0][0] if asked else 0
    return [*parts[:first], *added, *parts[first:]]


def _piece(piece: str | tree.Expression, environment: Environment, dry: bool) -> object:
    if isinstance(piece, str):
        return Text(piece)
    with located(piece.span):
        value = Evaluator(environment, piece, dry).value(piece)
    if isinstance(value, Unknown):
        raise SpecError
    return Approximately(value) if isinstance(value, Number) and not isinstance(value, bool) else value


def _worded(question: tree.Expression, evaluator: Evaluator, scopes: Sequence[Scope]) -> Sentence:
    result = evaluator.results[id(question)]
    prompt = givens.prompt(result.asked, term(question, evaluator.results), result.value)

    def kind(scope: Scope) -> object:
        return GRAPHS if scope.kind in GRAPHS else scope.kind

    own = [scope for scope in evaluator.scopes if scope.name != NETWORK]
    if len(own) == 1 and sum(kind(scope) == kind(own[0]) for scope in scopes) > 1:
        return Sentence("prompt_in", prompt=prompt, name=Text(own[0].name))
    return prompt


class _Givens:
    """Shows each thing once. If `silent`, it only checks the names."""

    def __init__(self, environment: Environment, silent: bool) -> None:
        self._environment, self._silent = environment, silent
        self._done: set[tuple[int, str]] = set()
        self._adds = True

    def named(self, name: tree.Name) -> list[Block]:
        scopes, network = self._environment.scopes, self._environment.network
        if name.text == _NONE and name.text not in scopes:
            self._adds = False
            return []
        is_own = name.text in (_GRAPH, _TABLES, NETWORK) and not name.quoted
        if is_own and name.text in scopes:
            raise SpecError(names.ambiguous(name.span, name.text, ["the network's", scopes[name.text].kind]))
        if not is_own and name.text not in scopes:
            raise self._environment.doubts.unknown(name, "name", [_GRAPH, _TABLES, _NONE, *scopes])
        scope = network if is_own else scopes[name.text]
        if self._silent and (scope.needs_data or scope.kind not in GRAPHS):
            return []
        with located(name.span):
            if name.text == _GRAPH and is_own:
                blocks = self._once(scope, _GRAPH)
            elif name.text == _TABLES and is_own:
                if not scope.subject().tables:
                    raise SpecError(questions.no_tables(name.span, "`show tables`"))
                blocks = self._once(scope, _TABLES)
            else:
                blocks = self._all_of(scope, "P" if scope.kind is Subject.NETWORK else "", reveal=True)
            return [] if self._silent else list(blocks)

    def needed(self, scope: Scope, function: str) -> Iterator[Block]:
        return self._all_of(scope, function, reveal=False) if self._adds else iter(())

    def _all_of(self, scope: Scope, function: str, reveal: bool) -> Iterator[Block]:
        """A learnt graph is an answer, so unless the sheet is told to `reveal` it, the data stands in its place."""
        subject = scope.subject()
        if scope.kind not in GRAPHS:
            yield from self._derived(subject, scope.kind)
        elif subject.is_learnt and not reveal:
            yield from self._derived(subject.data, Subject.DATA)
        else:
            yield from self._once(scope, _GRAPH)
            on_graph = any(Subject.GRAPH in f.on or not f.on for f in FUNCTIONS.get(function, ()))
            if subject.tables and function and not on_graph and scope.needs_data and not reveal:
                yield from self._to_fit(scope)
            elif subject.tables and function and not on_graph:
                yield from self._once(scope, _TABLES)
            elif function == "parameters" and (id(scope), _TABLES) not in self._done:
                yield from self._once(scope, _STATES)

    def _to_fit(self, scope: Scope) -> Iterator[Block]:
        """Fitted tables are answers too, so the sheet gives what they are fitted from."""
        network = scope.subject()
        yield from self._derived(network.data, Subject.DATA)
        if self._is_new(scope, _TABLES):
            if written := [node for node in network.dag.topological_order if node not in network.left_out]:
                yield from givens.tables(network, written)
            yield Sentence("given_fit" + "_prior" * bool(network.prior), prior=Worked(network.prior))
            if network.unseen_count and not network.has_own_prior:
                yield Sentence("given_fit_unseen")

    def _once(self, scope: Scope, what: str) -> Iterator[Block]:
        if self._is_new(scope, what):
            if what == _GRAPH:
                yield from givens.graph(scope.structure(), None if scope.name == NETWORK else scope.name)
            else:
                yield from givens.tables(scope.subject()) if what == _TABLES else givens.states(scope.structure())

    def _derived(self, subject: Any, kind: Subject) -> Iterator[Block]:
        if kind is not Subject.DATA:
            yield from self._derived(
                *((subject.data, Subject.DATA) if kind is Subject.MINING else (subject.mining, Subject.MINING))
            )
        if self._is_new(subject, ""):
            scopes = [scope for scope in self._environment.scopes.values() if scope.kind is kind]
            if len(scopes) > 1:
                yield from (
                    Sentence("given_name", name=Text(scope.name)) for scope in scopes if scope.subject() is subject
                )
            yield from _DESCRIBERS[kind](subject)

    def _is_new(self, thing: object, what: str) -> bool:
        is_new = (id(thing), what) not in self._done
        self._done.add((id(thing), what))
        return is_new
