"""Finding the models that the command line names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from bnspec.data.files import real
from bnspec.diagnostics import Diagnostic, outputs, reading, start_of

Found = tuple[Path, Diagnostic | None]


def files_in(paths: Sequence[Path]) -> Iterator[Found]:
    """Yield each file once: those that are named, and the .bn files under each folder.

    What comes with a diagnostic must not be read: an empty folder, or a link that leads out of all the `paths`.
    """
    roots, seen = set(map(real, paths)), set()
    for given in paths:
        found: list[Found] = [(given, None)]
        if os.path.isdir(given):  # noqa: PTH112 (`Path.is_dir` can raise)
            found = _specs_in(given, roots)
            if all(problem and problem.severity == "warning" for _, problem in found):
                hint = "name another folder, or its files, as in `nets/*.bif`"
                yield given, reading.unreadable(start_of(given), str(given), "it holds no .bn file", hint)
        for path, problem in found:
            if problem:
                yield path, problem
            elif real(path) not in seen:
                seen.add(real(path))
                yield path, None


def _specs_in(top: Path, roots: set[Path]) -> list[Found]:
    found: list[Found] = []
    folders, links, entered = [top], list[Path](), set()
    while folders or links:
        # Links wait until last, so that a folder goes by its own name where it can.
        folder = (folders or links).pop()
        if real(folder) in entered:
            continue
        entered.add(real(folder))
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            if folder == top:
                problem = reading.unreadable(start_of(top), str(top), error.strerror or "", "make it readable")
            else:
                problem = outputs.folder_unreadable(folder, error.strerror or "")
            found.append((folder, problem))
            continue
        for path in entries:
            if path.name.startswith(".") or path.name == "node_modules":
                continue
            is_link, is_folder = os.path.islink(path), os.path.isdir(path)  # noqa: PTH112, PTH114
            if not is_folder and path.suffix.lower() != ".bn":
                continue
            if is_link and roots.isdisjoint([real(path), *real(path).parents]):
                found.append((path, (outputs.folder_outside if is_folder else outputs.model_outside)(path, top)))
            elif is_folder:
                (links if is_link else folders).append(path)
            # Opening a pipe would wait for ever. A broken link stays, to be reported.
            elif os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
                found.append((path, None))
    return sorted(found, key=lambda entry: (os.path.islink(entry[0]), entry[0]))  # noqa: PTH114
