"""From a path to a `Spec`: every phase of the compiler, in order."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from bnspec.compiler.datasets import data_scope
from bnspec.compiler.directives import directive_scope
from bnspec.compiler.environment import NETWORK, Environment, Scope
from bnspec.compiler.expressions import constant
from bnspec.compiler.fitting import fitted_scope
from bnspec.compiler.lazy import Lazy
from bnspec.compiler.networks import Unit, graph_scope, network_scope
from bnspec.compiler.options import read_options
from bnspec.compiler.rows import Leniency
from bnspec.compiler.sources import Access, Module, read_module
from bnspec.compiler.spec import Spec
from bnspec.compiler.vocabulary import Doubts
from bnspec.diagnostics import Problems, Span, SpecError, names, text
from bnspec.model.values import States
from bnspec.questions.signature import Subject
from bnspec.syntax import tree

MAX_USE_DEPTH = 50
_Named = tree.Graph | tree.Use | tree.Data | tree.InlineData | tree.Directive
_UNAVAILABLE = {
    tree.Exercise: ("`exercise`", "put its declarations and questions at the top level"),
    tree.Require: ("`require`", "use `assert`"),
}


def compile_file(path: Path, allow_read: Sequence[Path] = (), normalize: bool = False) -> Spec:
    """Check a file's declarations. Never raises for bad input: the spec's `diagnostics` say what is wrong."""
    problems = Problems()
    module = Module(path, [])
    with problems:
        module = read_module(path, problems)
    compiler = _Compiler(Access(path, allow_read), problems, Leniency(normalize=normalize))
    unit = compiler.unit(module)
    environment = unit.environment
    network = compiler.network(NETWORK, unit)
    compiler.declare_scopes(unit, network)
    for scope in (network, *environment.scopes.values()):
        with problems:
            scope.check()
    for statement in module.statements:
        if isinstance(statement, tree.Exercise | tree.Require):
            problems.add(text.unavailable(statement.span, *_UNAVAILABLE[type(statement)]))
    title = next((model.title for model in unit.all(tree.Model) if model.title), None)
    return Spec(path, title, unit.locale, module.statements, environment, problems.in_order())


class _Compiler:
    def __init__(self, access: Access, problems: Problems, leniency: Leniency) -> None:
        self._access, self._problems, self._leniency = access, problems, leniency
        self._read: dict[Path, Unit] = {}
        self._declared: dict[Path, States] = {}
        self._scoped: set[Path] = set()

    def unit(self, module: Module) -> Unit:
        """Work out a file's constants and settings."""
        environment = Environment(
            doubts=Doubts.about(module.statements, "let", "graph", "use", "data", "mine", "filter", "learn")
        )
        unit = Unit(module, environment, self._leniency, "en")
        spans: dict[str, Span] = {}
        for let in unit.all(tree.Let):
            if self._is_new(let.name, spans):
                value = Lazy(let.name, partial(constant, environment, let.value), environment.pending)
                environment.constants[let.name.text] = let, value
        for _, value_of in environment.constants.values():
            with self._problems:
                value_of()
        models = unit.all(tree.Model)
        self._problems.add(*(names.duplicate(later.span, "`model`", models[0].span) for later in models[1:]))
        if models and models[0].options:
            from bnspec.compiler.settings import ModelOptions

            # If the options are at fault, so may the tolerance be, and no row should be blamed for that.
            unit = unit._replace(leniency=Leniency(Fraction(1, 10)))
            with self._problems:
                settings = read_options(ModelOptions, models[0].options, models[0].span, environment)
                unit = unit._replace(
                    leniency=self._leniency._replace(tolerance=settings.tolerance), locale=settings.locale
                )
        self._read[module.path.resolve()] = unit
        return unit

    def with_used(self, top: Unit) -> list[Unit]:
        """Return the files that make up this one's network, each once, and each after those that it uses."""
        found: dict[Path, Unit] = {}

        def visit(unit: Unit, chain: list[Unit]) -> None:
            for use in unit.all(tree.Use):
                used = None if use.name else self._used(use, chain)
                if used and used.module.path not in found:
                    visit(used, [*chain, used])
                elif not used and not use.name:
                    unit.module.statements.append(tree.Broken("use", (), use.path.span))
            found[unit.module.path] = unit

        visit(top, [top])
        return list(found.values())

    def network(self, name: str, top: Unit) -> Scope:
        units = self.with_used(top)
        scope = network_scope(name, units, self._problems)
        self._declared[top.module.path] = scope.vocabulary(True).states
        fits = [(unit, fit) for unit in units for fit in unit.all(tree.Fit)]
        self._problems.add(*(names.duplicate(fit.span, "`fit`", fits[0][1].span) for _, fit in fits[1:]))
        for unit, fit in fits[:1]:
            scope = fitted_scope(scope, fit, unit.environment)
            # A used file's data and graphs are otherwise ignored, but its `fit` needs them.
            self.declare_scopes(unit, scope)
        return scope

    def declare_scopes(self, unit: Unit, network: Scope) -> None:
        if unit.module.path in self._scoped:
            return
        self._scoped.add(unit.module.path)
        environment, spans = unit.environment, dict[str, Span]()
        environment.network = network
        for statement in list(unit.module.statements):
            if isinstance(statement, _Named) and statement.name and self._is_new(statement.name, spans):
                environment.scopes[statement.name.text] = self._scope(statement, statement.name.text, unit)

    def _scope(self, statement: _Named, name: str, unit: Unit) -> Scope:
        match statement:
            case tree.Graph():
                return graph_scope(statement, self._declared.get(unit.module.path, {}), self._problems)
            case tree.Use():
                used = self._used(statement, [unit])
                return self.network(name, used) if used else Scope(name, Subject.NETWORK)
            case tree.Directive():
                return directive_scope(statement, unit.environment)
        return data_scope(statement, unit.environment, self._access, unit.module.path)

    def _used(self, use: tree.Use, chain: list[Unit]) -> Unit | None:
        span = use.path.span
        with self._problems:
            paths = self._access.files(chain[-1].module.path, use.path)
            if len(paths) > 1:
                raise SpecError(text.unreadable(span, use.path.text, "it matches several files", "name one model"))
            unit = self._read.get(paths[0].resolve()) or self.unit(read_module(paths[0], self._problems, span))
            users = [link.module.path for link in chain]
            if unit.module.path in users:
                circle = users[users.index(unit.module.path) :]
                raise SpecError(names.circular(span, [path.name for path in [*circle, circle[0]]]))
            if len(chain) > MAX_USE_DEPTH:
                raise SpecError(text.past_limit(span, "files that use one another", MAX_USE_DEPTH, "merge some"))
            return unit
        return None

    def _is_new(self, name: tree.Name, spans: dict[str, Span]) -> bool:
        first = spans.setdefault(name.text, name.span)
        if first is not name.span:
            self._problems.add(names.duplicate(name.span, f"the name `{name.text}`", first))
        return first is name.span
