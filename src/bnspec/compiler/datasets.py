"""`data` statements: checked now, and read when something needs them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bnspec.compiler.calls import with_tables
from bnspec.compiler.environment import Environment, Scope, abandon
from bnspec.compiler.events import as_name, not_a
from bnspec.compiler.expressions import event_reader, whole
from bnspec.compiler.failures import located
from bnspec.compiler.lazy import Lazy
from bnspec.compiler.options import read_options
from bnspec.compiler.sources import Access
from bnspec.compiler.vocabulary import Vocabulary
from bnspec.data.files import Files
from bnspec.data.made import from_inline, from_sample
from bnspec.data.store import Data
from bnspec.diagnostics import SpecError, all_steps, each, names, questions
from bnspec.diagnostics import data as errors
from bnspec.inference.sampling import sample
from bnspec.model.answers import Section, Sentence, Text, View
from bnspec.model.values import FALSE, TRUE, State
from bnspec.questions.signature import Subject
from bnspec.questions.summaries import data_section
from bnspec.syntax import tree

# A row takes as much room as this many of its cells.
_ROW_CELLS = 3
_BASKET_HINT = "write `{Tea, Milk}`, with `3 * ` before it for several; an item is `Tea` or `Sky = dark`"


class _Plan(NamedTuple):
    """`vocabulary` is set where it can be had without the work of `load`."""

    load: Callable[[], Data]
    origin: Sentence
    vocabulary: Callable[[bool], Vocabulary] | None = None


def data_scope(declaration: tree.Data | tree.InlineData, environment: Environment, access: Access, path: Path) -> Scope:
    name = declaration.name
    plan = Lazy(name, lambda: _Planner(environment, access, path).plan(declaration), environment.pending)
    data = Lazy(name, lambda: plan().load(), environment.pending)

    def vocabulary(dry: bool) -> Vocabulary:
        if known := plan().vocabulary:
            return known(dry)
        return abandon() if dry else Vocabulary.of_data(data())

    def summary(_view: View, _preview: bool) -> Section:
        return data_section(name.text, data(), plan().origin)

    return Scope(name.text, Subject.DATA, vocabulary, data, check=plan, summary=summary)


class _Planner:
    def __init__(self, environment: Environment, access: Access, path: Path) -> None:
        self._environment, self._access, self._path = environment, access, path

    def plan(self, declaration: tree.Data | tree.InlineData) -> _Plan:
        if isinstance(declaration, tree.InlineData):
            return self._inline(declaration)
        whole_set = self._source(declaration.source)
        return self._subset(whole_set, declaration.where) if declaration.where else whole_set

    def _source(self, source: tree.Expression) -> _Plan:
        if isinstance(source, tree.Name) and (not source.quoted or source.text in self._environment.scopes):
            scope = self._environment.scope(source, [Subject.DATA])
            scope.check()
            return _Plan(scope.subject, Sentence("from_data", name=Text(source.text)), scope.vocabulary)
        if not isinstance(source, tree.Call):
            raise not_a("a source of data", source, 'say how the file is laid out, as in `baskets("shop.csv")`')
        if source.function.text == "sample":
            return self._sample(source)
        return self._file(source)

    def _file(self, call: tree.Call) -> _Plan:
        from bnspec.data.readers import LAYOUTS, read

        layout = call.function.text
        if layout not in LAYOUTS:
            raise SpecError(names.unknown(call.function.span, "source of data", layout, [*LAYOUTS, "sample"]))
        if len(call.arguments) != 1 or call.given or not isinstance(pattern := call.arguments[0], tree.Name):
            problem = f"`{layout}` takes one path, and then options by name; a list of values goes in braces"
            raise SpecError(questions.wrong_arguments(call.span, problem, f'`{layout}("sales.csv", drop: {{A, B}})`'))
        paths, options = all_steps(
            lambda: self._access.files(self._path, pattern),
            lambda: read_options(LAYOUTS[layout].options, call.options, call.span, self._environment),
        )

        def load() -> Data:
            key, known = (layout, *paths, repr(options)), self._access.data
            with located(pattern.span):
                if key not in known:
                    known[key] = read(layout, Files(paths), options, self._access.workspace)
            data: Data = known[key]
            self._environment.warnings += [warning.at(pattern.span) for warning in data.warnings]
            return data

        return _Plan(load, Sentence("from_file", path=Text(pattern.text)))

    def _sample(self, call: tree.Call) -> _Plan:
        from bnspec.compiler.settings import SampleOptions

        if len(call.arguments) != 1 or call.given:
            raise SpecError(
                questions.wrong_arguments(call.span, "`sample` takes a number of rows", "`sample(5000, seed: 1)`")
            )
        rows, options = all_steps(
            lambda: whole(self._environment, call.arguments[0], least=1),
            lambda: read_options(SampleOptions, call.options, call.span, self._environment),
        )

        def load() -> Data:
            network = with_tables(self._environment.network, call)
            self._access.quotas.made.spend(rows * (len(network.states) + _ROW_CELLS), call.span)
            with located(call.span):
                return from_sample(network.states, partial(sample, network, options.seed), rows, self._access.workspace)

        return _Plan(load, Sentence("from_sample", seed=Text(str(options.seed))))

    def _subset(self, source: _Plan, conditions: Sequence[tree.Expression]) -> _Plan:
        def load() -> Data:
            data = source.load()
            with located(span):
                subset = data.where(event_reader(self._environment, Vocabulary.of_data(data)).events(conditions))
            if not len(subset):
                raise SpecError(errors.no_rows_match(span))
            return subset

        span = conditions[0].span.to(conditions[-1].span)
        return _Plan(load, Sentence("from_subset", origin=source.origin, condition=Text(span.text)), source.vocabulary)

    def _inline(self, declaration: tree.InlineData) -> _Plan:
        baskets = each(self._basket, declaration.baskets)
        if not any(times for times, _ in baskets):
            raise SpecError(errors.no_rows(f"`{declaration.name.text}`", declaration.name.span))
        cells = sum(times * (len(members) + _ROW_CELLS) for times, members in baskets)
        self._access.quotas.made.spend(cells, declaration.name.span)
        labels = [_label(basket) for basket in declaration.baskets]

        def load() -> Data:
            with located(declaration.name.span):
                return from_inline(baskets, labels, self._access.workspace)

        data = Lazy(declaration.name, load, self._environment.pending)
        return _Plan(data, Sentence("from_inline"), lambda _: Vocabulary.of_data(data()))

    def _basket(self, basket: tree.Basket | tree.Broken) -> tuple[int, list[State]]:
        if isinstance(basket, tree.Broken):
            raise SpecError
        content, times = basket.content, 1
        if isinstance(content, tree.Arithmetic) and content.operators[-1] == "*":
            factors = content.operands[:-1]
            count = tree.Arithmetic(factors, content.operators[:-1], factors[0].span.to(factors[-1].span))
            content, times = content.operands[-1], whole(self._environment, count, least=0)
        if not isinstance(content, tree.Set):
            raise not_a("a basket", content, _BASKET_HINT)
        states: dict[str, str] = {}
        for member, (variable, state) in zip(content.members, each(_member, content.members), strict=True):
            if states.setdefault(variable, state) != state:
                raise SpecError(errors.two_states(member.span, variable, [states[variable], state]))
        return times, [State(*entry) for entry in states.items()]


def _label(basket: tree.Basket | tree.Broken) -> str | None:
    label = basket.label if isinstance(basket, tree.Basket) else None
    return label.text if isinstance(label, tree.Name) else label.span.text if label else None


def _member(expression: tree.Expression) -> State:
    match expression:
        case tree.Not(inner) if name := as_name(inner):
            return State(name.text, FALSE)
        case tree.Compare(left, "=", right) if (name := as_name(left)) and (state := as_name(right)):
            return State(name.text, state.text)
        case _ if name := as_name(expression):
            return State(name.text, TRUE)
    raise not_a("an item", expression, _BASKET_HINT)
