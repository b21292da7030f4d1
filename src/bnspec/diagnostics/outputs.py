"""E8xx: files that a command will not write over, and links that it will not follow."""

from collections.abc import Sequence
from pathlib import Path

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import listing
from bnspec.diagnostics.spans import Span, start_of


def is_refusal(diagnostic: Diagnostic) -> bool:
    """Return whether it is about a file that cannot be written, and so about no mistake in the input."""
    return diagnostic.code in ("E801", "E802", "E803", "E804", "E805")


def output_is_input(output: Path, read_as: Path) -> Diagnostic:
    """E801: an output is an input.

    The inputs are the model, the files that it or a used model names, the template and any `pyproject.toml` above the
    model, under whatever name or link.

        data d = baskets("shop.txt")
        ask count(Tea) in d
        # shop.txt
        Tea,Milk
        $ bn run model.bn -o shop.txt
    """
    what = "an input" if output == read_as else f"the input `{read_as}`"
    message = f"`{output}` is {what}, and would be overwritten"
    return Diagnostic("E801", message, "write to another file or folder", start_of(output))


def output_would_be_read(output: Path, pattern: Span) -> Diagnostic:
    """E802: an output would be read as an input.

    A path with wildcards matches it, so the next run would give other answers.

        data d = baskets("*.txt")
        ask count(Tea) in d
        # shop.txt
        Tea,Milk
        $ bn run model.bn -o report.txt
    """
    message = f"this matches the output `{output}`, which the next run would read"
    return Diagnostic("E802", message, "write to another file or folder, or narrow this pattern", pattern)


def report_in_model(output: Path, model: Path) -> Diagnostic:
    """E803: a report would go into a model file.

    A file with the extension of a model is never given a report, whatever `--format` says.

        ask 1
        $ bn run model.bn -o other.bn
    """
    what = "the name of a model file" if output == model else f"a link to the model `{model}`"
    hint = "give the report a name such as `report.txt`; `bn convert` writes models"
    return Diagnostic("E803", f"`{output}` is {what}, and cannot take a report", hint, start_of(output))


def in_the_way(folder: Path, names: Sequence[str]) -> Diagnostic:
    """E804: an output folder holds files that `bn` may not replace or remove.

    They were edited after `bn` wrote them, or it has no record of writing them.

        ask 1
        # quiz/sheet-001.txt
        My own sheet
        $ bn exam model.bn -o quiz
    """
    message = f"`{folder}` holds {listing(names, most=4)}, which may be your own work, so nothing was written"
    return Diagnostic("E804", message, "move or remove what is named, or write to another folder", start_of(folder))


def report_among_tables(output: Path) -> Diagnostic:
    """E805: the report and the tables need the same name.

    The report may stand in the folder of `--tables`, but not in the place of that folder or of a table.

        ask 1
        $ bn run model.bn -o out --tables out
    """
    message = f"`--tables` needs the name `{output}`, so the report cannot have it"
    return Diagnostic("E805", message, "give the report another name", start_of(output))


def left_over(span: Span, folder: Path, names: Sequence[str]) -> Diagnostic:
    """W703: files that look like an earlier run's are left in an output folder.

    `bn` removes only what it wrote itself and nobody has changed. A new key or table may not fit the rest.

        ask 1
        # quiz/sheet-002.txt
        An old sheet
        $ bn exam model.bn -o quiz
    """
    message = f"`{folder}` still holds {listing(names, most=4)}, which this run did not write"
    return Diagnostic("W703", message, "move or remove them, since they may not fit the new files", span)


def model_outside(link: Path, folder: Path) -> Diagnostic:
    """E806: a model in a folder is a link out of it.

    A folder may come from a stranger, so `bn check` and `bn fmt` read through such a link only if you name it.
    """
    message = f"`{link}` is a link out of `{folder}`, and was not followed"
    return Diagnostic("E806", message, "name it on the command line too, or replace it with a copy", start_of(link))


def folder_outside(link: Path, folder: Path) -> Diagnostic:
    """W801: a folder holds a link to a folder outside it.

    `bn check` and `bn fmt` look for models there only if you name the link.
    """
    message = f"`{link}` is a link out of `{folder}`, so any models there were passed over"
    return Diagnostic("W801", message, "to include them, name it on the command line too", start_of(link))


def folder_unreadable(folder: Path, reason: str) -> Diagnostic:
    """W802: a folder inside the one that was named cannot be read.

    Any model in it is passed over.
    """
    message = f"cannot look for models in `{folder}`: {reason}"
    return Diagnostic("W802", message, "make it readable, or name the other folders", start_of(folder))
