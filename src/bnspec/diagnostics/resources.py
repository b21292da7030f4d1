"""E12x: packages, memory, disk and cluster."""

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.spans import Span


def out_of_memory(span: Span | None) -> Diagnostic:
    """E122: memory ran out.

    The system gave less than bnspec had counted on.
    """
    hint = "give a lower `--memory`, so that more is kept on disk, or raise a threshold"
    return Diagnostic("E122", "there is not enough memory for this", hint, span)


def past_memory(what: str, limit: int, advice: str) -> Diagnostic:
    """E127: something does not fit in the memory allowed.

    Rows of data spill to disk. Results, and the names of items and states, are held in memory.
    """
    return Diagnostic(
        "E127", f"{what} do not fit in {limit / 1e6:,.0f} MB of memory", f"{advice}; or give more `--memory`"
    )


def cannot_spill(folder: object, reason: str) -> Diagnostic:
    """E128: the temporary folder cannot take the data.

    Data that does not fit in `--memory` is kept there. Allow about three times the size of its text.
    """
    message = f"cannot keep data in the temporary folder{f' `{folder}`' if folder else ''}: {reason}"
    return Diagnostic("E128", message, "free some space there, name another folder in `TMPDIR`, or raise `--memory`")


def cluster_failed(problem: str, hint: str) -> Diagnostic:
    """E129: the Dask cluster cannot do the work.

    Each worker needs the same version of bnspec, and must see the data files under the same paths.
    """
    return Diagnostic("E129", problem, hint)


def missing_package(feature: str, package: str, extra: str | None = None) -> Diagnostic:
    """E120: a package is not installed.

    PDF needs the `pdf` extra, the language server `lsp`, and `--scheduler` `cluster`. Drawings need pygraphviz.
    """
    hint = f"run `pip install {package}`" + (f", or install bnspec with its `{extra}` extra" if extra else "")
    return Diagnostic("E120", f"{feature} needs the package `{package}`", hint)
