"""A file or an exercise, compiled with one set of draws."""

from fractions import Fraction
from functools import partial
from itertools import takewhile
from pathlib import Path

from bnspec.compiler.datasets import data_scope
from bnspec.compiler.directives import directive_scope
from bnspec.compiler.draws import Draws, value_of
from bnspec.compiler.environment import NETWORK, Environment, Scope
from bnspec.compiler.fitting import fitted_scope
from bnspec.compiler.lazy import Lazy
from bnspec.compiler.networks import Unit, graph_scope, network_scope
from bnspec.compiler.options import read_options
from bnspec.compiler.rows import Leniency
from bnspec.compiler.sources import Access, Module
from bnspec.compiler.vocabulary import Doubts
from bnspec.data.files import real
from bnspec.diagnostics import Problems, Span, SpecError, names, reading, text
from bnspec.model.values import States
from bnspec.questions.signature import Subject
from bnspec.syntax import tree

MAX_USE_DEPTH = 50
_Named = tree.Graph | tree.Use | tree.Data | tree.InlineData | tree.Directive


def constants_of(module: Module, outer: Environment | None, draws: Draws | None, problems: Problems) -> Environment:
    """An exercise starts from what its file declares, and its own names hide those."""
    doubts = Doubts.about(module.statements, "let", "graph", "use", "data", "mine", "filter", "learn")
    environment = Environment(doubts=doubts)
    if outer:
        environment.constants, environment.scopes = dict(outer.constants), dict(outer.scopes)
        doubts.names |= outer.doubts.names
    spans: dict[str, Span] = {}
    for let in module.statements:
        if isinstance(let, tree.Let) and _is_new(let.name, spans, problems):
            value = Lazy(let.name, partial(value_of, let, environment, draws), environment.pending)
            environment.constants[let.name.text] = let, value
    for name in takewhile(lambda _: not problems.is_full, spans):
        with problems:
            environment.constants[name][1]()
    return environment


def _is_new(name: tree.Name, spans: dict[str, Span], problems: Problems) -> bool:
    first = spans.setdefault(name.text, name.span)
    if first is not name.span:
        problems.add(names.duplicate(name.span, f"the name `{name.text}`", first))
    return first is name.span


class Compiler:
    def __init__(self, access: Access, problems: Problems, leniency: Leniency) -> None:
        self._access, self._problems, self._leniency = access, problems, leniency
        self._read: dict[Path, Unit] = {}
        self._declared: dict[Unit, States] = {}
        self._scoped: set[Unit] = set()

    def file(self, module: Module, draws: Draws) -> Unit:
        unit = self._unit(module, draws)
        self._complete(unit, self._network(NETWORK, unit))
        return unit

    def exercise(self, module: Module, file: Unit, draws: Draws) -> Unit:
        """With a variable of its own, an exercise has a network of its own. With only tables, it adds to the file's."""
        environment = constants_of(module, file.environment, draws, self._problems)
        unit = Unit(module, environment, file.leniency, file.locale)
        self._read[real(module.path)] = file
        self._scoped.add(file)
        keywords = {statement.keyword for statement in unit.all(tree.Broken)}
        if unit.all(tree.Var) or "var" in keywords or any(not use.name for use in unit.all(tree.Use)):
            network = self._network(NETWORK, unit)
        elif any(map(unit.all, (tree.Cpt, tree.Link, tree.Fit))) or keywords & {"cpt", "edge", "fit"}:
            network = self._network(NETWORK, unit, self._with_used(file))
        else:
            network = file.environment.network
        self._complete(unit, network)
        return unit

    def _complete(self, unit: Unit, network: Scope) -> None:
        self._declare_scopes(unit, network)
        for scope in (network, *unit.environment.scopes.values()):
            with self._problems:
                scope.check()

    def _unit(self, module: Module, draws: Draws | None) -> Unit:
        """Work out a file's constants and settings."""
        self._problems.add(*module.diagnostics)
        unit = Unit(module, constants_of(module, None, draws, self._problems), self._leniency, "en")
        models = unit.all(tree.Model)
        self._problems.add(*(names.duplicate(later.span, "`model`", models[0].span) for later in models[1:]))
        if models and models[0].options:
            from bnspec.compiler.settings import ModelOptions

            # If the options are at fault, so may the tolerance be, and no row should be blamed for that.
            unit.leniency = Leniency(Fraction(1, 10))
            with self._problems:
                settings = read_options(ModelOptions, models[0].options, models[0].span, unit.environment)
                unit.leniency, unit.locale = self._leniency._replace(tolerance=settings.tolerance), settings.locale
        self._read[real(module.path)] = unit
        return unit

    def _with_used(self, top: Unit) -> list[Unit]:
        """Return the files that make up this one's network, each once, and each after those that it uses."""
        found: dict[Unit, None] = {}

        def visit(unit: Unit, chain: list[Unit]) -> None:
            for use in unit.all(tree.Use):
                used = None if use.name else self._used(use, chain)
                if used and used not in found:
                    visit(used, [*chain, used])
                unit.lost_a_file |= not used and not use.name
            found[unit] = None

        visit(top, [top])
        return list(found)

    def _network(self, name: str, top: Unit, before: list[Unit] | None = None) -> Scope:
        units = [*(before or ()), *self._with_used(top)]
        scope = network_scope(name, units, self._problems, self._access)
        self._declared[top] = scope.vocabulary(True).states
        fits = [(unit, fit) for unit in units for fit in unit.all(tree.Fit)]
        self._problems.add(*(names.duplicate(fit.span, "`fit`", fits[0][1].span) for _, fit in fits[1:]))
        for unit, fit in fits[:1]:
            scope = fitted_scope(scope, fit, unit.environment)
            # A used file's data and graphs are otherwise ignored, but its `fit` needs them.
            self._declare_scopes(unit, scope)
        return scope

    def _declare_scopes(self, unit: Unit, network: Scope) -> None:
        if unit in self._scoped:
            return
        self._scoped.add(unit)
        environment, spans = unit.environment, dict[str, Span]()
        environment.network = network
        for statement in unit.module.statements:
            if isinstance(statement, _Named) and statement.name and _is_new(statement.name, spans, self._problems):
                environment.scopes[statement.name.text] = self._scope(statement, statement.name.text, unit)

    def _scope(self, statement: _Named, name: str, unit: Unit) -> Scope:
        if isinstance(statement, tree.Graph):
            return graph_scope(statement, self._declared.get(unit, {}), self._problems, self._access.quotas)
        if isinstance(statement, tree.Use):
            used = self._used(statement, [unit])
            return self._network(name, used) if used else Scope(name, Subject.NETWORK)
        if isinstance(statement, tree.Directive):
            return directive_scope(statement, unit.environment)
        return data_scope(statement, unit.environment, self._access, unit.module.path)

    def _used(self, use: tree.Use, chain: list[Unit]) -> Unit | None:
        span = use.path.span
        with self._problems:
            paths = self._access.files(chain[-1].module.path, use.path)
            if len(paths) > 1:
                raise SpecError(reading.unreadable(span, use.path.text, "it matches several files", "name one model"))
            unit = self._read.get(real(paths[0])) or self._unit(self._access.module(paths[0], span), None)
            users = [link.module.path for link in chain]
            if unit.module.path in users:
                circle = users[users.index(unit.module.path) :]
                raise SpecError(names.circular(span, [path.name for path in [*circle, circle[0]]]))
            if len(chain) > MAX_USE_DEPTH:
                raise SpecError(text.past_limit(span, "files that use one another", MAX_USE_DEPTH, "merge some"))
            return unit
        return None
