"""The options of an `ask`: how its answer is shown, and whether each option can have any effect on it."""

from collections.abc import Iterator

from bnspec.compiler.expressions import Evaluator
from bnspec.compiler.operators import Unknown, kind_of
from bnspec.compiler.options import read_options, written_option
from bnspec.diagnostics import Diagnostic, SpecError, directives
from bnspec.diagnostics.phrasing import listing
from bnspec.model.answers import View
from bnspec.questions import display
from bnspec.questions.signature import GRAPHS, Kind, Subject
from bnspec.syntax import tree

_WITH_METHODS = ("P", "support")
# Their answers are not lists, but the explanation or the working of each has one.
_WITH_ROWS = ("dsep", "consistent", "verdict", "separator", "adjustment", "equivalents", "recommend")
_WITHOUT_NUMBERS = (
    *("parents", "children", "ancestors", "descendants", "blanket", "dsep", "adjustment", "independencies"),
    *("colliders", "cpdag", "equivalent", "equivalents", "factorization"),
)


def view_of(ask: tree.Ask, evaluator: Evaluator, view: View) -> View:
    """Return the view with the options of this `ask`, and give the evaluator any order of elimination."""
    if not ask.options:
        return view
    from bnspec.compiler.settings import AskOptions

    options = read_options(AskOptions, ask.options, ask.question.span, evaluator.environment)
    if order := written_option(ask.options, "order"):
        scope = next(iter(evaluator.scopes), evaluator.environment.network)
        evaluator.order = evaluator.reader(scope.vocabulary(evaluator.dry)).variables(order.values)
    return view._replace(top=options.top, sort=options.sort, digits=options.digits, method=options.method)


def require_effect(ask: tree.Ask, view: View, evaluator: Evaluator, value: object) -> None:
    """Refuse the options that would change nothing in the answer or its working."""
    if errors := list(_idle_options(ask, view, evaluator, value)):
        raise SpecError(*errors)


def _idle_options(ask: tree.Ask, view: View, evaluator: Evaluator, value: object) -> Iterator[Diagnostic]:
    calls = {(name, scope.kind) for scope, name in evaluator.needs}
    question = ask.question
    while isinstance(question, tree.Within):
        question = question.expression
    function = question.function.text if isinstance(question, tree.Call) else ""
    is_on_graph = all(kind in GRAPHS for _, kind in calls)

    reasons: dict[str, str] = {}
    if not any((name, Subject.NETWORK) in calls for name in _WITH_METHODS):
        reasons["method"] = reasons["order"] = "it is for the working of `P` on a network"
    elif view.method in ("enumeration", "frequencies"):
        reasons["order"] = f"it is for `elimination`, and the method is `{view.method}`"
    has_rows = ("independent", Subject.NETWORK) in calls or any(name in _WITH_ROWS for name, _ in calls)
    if function == "factorization" or (kind_of(value) in (Kind.NUMBER, Kind.TRUTH) and not has_rows):
        reasons["top"] = "this answer has no rows to choose from"
    if function in _WITHOUT_NUMBERS or (function == "separator" and is_on_graph):
        reasons["digits"] = "this answer has no numbers"
    for key, reason in reasons.items():
        if option := written_option(ask.options, key):
            yield directives.idle_option(option.key.span, key, reason)

    if view.sort and not isinstance(value, Unknown) and view.sort not in (columns := display.sortable(value)):
        option = written_option(ask.options, "sort")
        wanted = listing(columns, "or") if columns else "a column of rules or itemsets, and this answer has none"
        yield directives.bad_option(option and option.span, "sort", f"`{view.sort}`", wanted)
