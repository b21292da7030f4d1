"""`mine`, `learn` and `filter`: checked now, and run when something needs them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bnspec.compiler.environment import Environment, Scope
from bnspec.compiler.events import EventReader, as_name, not_a
from bnspec.compiler.expressions import event_reader
from bnspec.compiler.lazy import Lazy
from bnspec.compiler.options import read_options, written_option
from bnspec.diagnostics import SpecError, all_steps, directives, each
from bnspec.model.answers import Section, View
from bnspec.model.errors import ContradictionError
from bnspec.questions import summaries
from bnspec.questions.signature import GRAPHS, Subject
from bnspec.syntax import tree


class _Directive(ABC):
    """What every directive shares: a source of one kind, options, and a result that is computed once."""

    kind: Subject
    source_kind: Subject

    def __init__(self, declaration: tree.Directive, environment: Environment) -> None:
        self.declaration, self.environment = declaration, environment
        self.checked: Callable[[], list[Any]] = Lazy(
            declaration.name, lambda: all_steps(self.source, self.options), environment.pending
        )
        self.result: Callable[[], Any] = Lazy(declaration.name, lambda: self.run(*self.checked()), environment.pending)

    def scope(self) -> Scope:
        def vocabulary(dry: bool) -> Any:
            return self.source().vocabulary(dry)

        name = self.declaration.name.text
        return Scope(name, self.kind, vocabulary, self.result, check=self.checked, summary=self.summary)

    def source(self) -> Scope:
        return self.environment.scope(self.declaration.source, [self.source_kind])

    def read(self, schema: Any) -> Any:
        return read_options(schema, self.declaration.options, self.declaration.span, self.environment)

    def written(self, *keys: str) -> list[tree.Expression]:
        options = (written_option(self.declaration.options, key) for key in keys)
        return [value for option in options if option for value in option.values]

    def reader(self, source: Scope) -> EventReader:
        return event_reader(self.environment, source.vocabulary(False))

    def worked(self, section: Section, view: View) -> Section:
        """Add the working that no answer in the report has given."""
        if not view.steps:
            return section
        from bnspec.working.sections import left_to_work

        return section._replace(blocks=[*section.blocks, *left_to_work(self.result(), self.kind, view)])

    @abstractmethod
    def options(self) -> Any: ...

    @abstractmethod
    def run(self, source: Scope, options: Any) -> Any: ...

    @abstractmethod
    def summary(self, view: View, preview: bool) -> Section: ...


class _Mine(_Directive):
    kind, source_kind = Subject.MINING, Subject.DATA

    def options(self) -> Any:
        from bnspec.mining.options import MineOptions

        return self.read(MineOptions)

    def run(self, source: Scope, options: Any) -> Any:
        from bnspec.mining.mining import Mining

        keys = [key for key in ("antecedent", "consequent") if self.written(key)]
        sides = each(lambda key: tuple(self.reader(source).items(self.written(key))), keys)
        return Mining(source.subject(), options.model_copy(update=dict(zip(keys, sides, strict=True))))

    def summary(self, view: View, preview: bool) -> Section:
        name, source = self.declaration.name.text, self.declaration.source.text
        return self.worked(summaries.mining_section(name, source, self.result(), view, preview), view)


class _Learn(_Directive):
    kind, source_kind = Subject.GRAPH, Subject.DATA

    def scope(self) -> Scope:
        return replace(super().scope(), structure=self.result, needs_data=True)

    def options(self) -> Any:
        from bnspec.structure.options import LearnOptions

        return self.read(LearnOptions)

    def run(self, source: Scope, options: Any) -> Any:
        from bnspec.structure.learning import learn

        with self.checking_knowledge(source):
            return learn(source.subject(), options)

    @contextmanager
    def checking_knowledge(self, source: Scope) -> Iterator[None]:
        mentioned = self.written("context", "order", "required", "forbidden")
        each(self.reader(source).variable, [part for value in mentioned for part in tree.walk(value) if as_name(part)])
        try:
            yield
        except ContradictionError as error:
            option = written_option(self.declaration.options, error.option)
            raise SpecError(directives.contradictory_knowledge(option and option.span, error.cycle)) from None

    def summary(self, view: View, preview: bool) -> Section:
        return self.worked(summaries.graph_section(self.declaration.name.text, self.result(), view, preview), view)


class _Filter(_Learn):
    kind, source_kind = Subject.FILTER, Subject.MINING

    def options(self) -> Any:
        from bnspec.structure.options import FilterOptions

        return all_steps(lambda: self.read(FilterOptions), self._graph)[0]

    def run(self, source: Scope, options: Any) -> Any:
        from bnspec.structure.filtering import Filtering

        drawn = graph.structure() if (graph := self._graph()) else None
        if drawn:
            span = self.written("graph")[0].span
            each(self.reader(source).variable, [tree.Name(node, span) for node in drawn.states])
        with self.checking_knowledge(source):
            return Filtering(source.subject(), options, drawn)

    def _graph(self) -> Scope | None:
        return graph_option(self.declaration.options, self.environment)

    def summary(self, view: View, preview: bool) -> Section:
        name, source = self.declaration.name.text, self.declaration.source.text
        return self.worked(summaries.filter_section(name, source, self.result(), view), view)


_DIRECTIVES: dict[str, type[_Directive]] = {"mine": _Mine, "learn": _Learn, "filter": _Filter}


def directive_scope(declaration: tree.Directive, environment: Environment) -> Scope:
    return _DIRECTIVES[declaration.keyword](declaration, environment).scope()


def graph_option(options: tree.Options, environment: Environment) -> Scope | None:
    option = written_option(options, "graph")
    if option is None:
        return None
    if len(option.values) > 1 or not isinstance(option.values[0], tree.Name):
        raise not_a("a graph", option.values[-1], "give the name of one graph, or `network`")
    return environment.scope(option.values[0], GRAPHS)
