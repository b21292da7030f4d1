"""An algorithm's refusal, as a diagnostic at the place that asked."""

from collections.abc import Iterator
from contextlib import contextmanager

from bnspec.diagnostics import Diagnostic, Span, SpecError, directives, names, questions, resources, text
from bnspec.model import errors
from bnspec.model.notation import show, show_event


@contextmanager
def located(span: Span | None) -> Iterator[None]:
    try:
        yield
    except errors.QuestionError as error:
        raise SpecError(_diagnostic(error, span)) from None
    except SpecError as error:
        raise error.at(span) if span else error from None
    except MemoryError:
        raise SpecError(resources.out_of_memory(span)) from None
    except RecursionError:
        raise SpecError(text.too_deep(span)) from None


def _diagnostic(error: errors.QuestionError, span: Span | None) -> Diagnostic:
    match error:
        case errors.UnknownNameError(variable=str(variable)):
            return names.unknown_state(span, variable, error.name, error.known)
        case errors.UnknownNameError():
            return names.unknown(span, "variable", error.name, error.known)
        case errors.RepeatedVariableError():
            return questions.repeated_variable(span, error.variable)
        case errors.ImpossibleEvidenceError():
            return questions.impossible(span, show_event(error.event), error.in_data)
        case errors.TooLargeError():
            return questions.too_large(span, error.what, error.size, error.limit, error.advice)
        case errors.TooLittleDataError():
            return questions.too_little_data(span, error.rows, error.expected)
        case errors.UndirectedError():
            return questions.undirected(span, list(map(show, error.edges)), error.examples)
        case errors.NoRulesError():
            return directives.no_rules(span)
        case errors.NotInGraphError():
            return directives.not_in_graph(span, error.variable)
        case errors.MismatchError():
            return directives.mismatch(span, error.problem, error.advice)
        case errors.ContradictionError():
            return directives.contradictory_knowledge(span, error.cycle)
    raise error
