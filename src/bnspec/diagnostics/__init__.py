"""Spans, the `Diagnostic`, and the catalogue of codes: one module for each subject, one function for each code."""

from bnspec.diagnostics.diagnostic import Diagnostic, Fix, Label, Problems, SpecError, all_steps, each
from bnspec.diagnostics.spans import Source, Span, start_of

__all__ = ["Diagnostic", "Fix", "Label", "Problems", "Source", "Span", "SpecError", "all_steps", "each", "start_of"]
