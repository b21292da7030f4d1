"""What git would commit, for `bn check --tracked`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from bnspec.data.files import real
from bnspec.diagnostics import Diagnostic, SpecError, reading, start_of


class Tracked:
    """The files of git's index under the working folder. Raises `SpecError` where git cannot list them."""

    def __init__(self, excluded: Sequence[str]) -> None:
        listed = _listed("--", ".", *(f":(exclude){pattern}" for pattern in excluded))
        self.specs = [path for path in listed if path.suffix.lower() == ".bn" and _is_at_hand(path)]
        self._not_added = {_place(path): path for path in _listed("--others", "--exclude-standard", "--", ":/")}

    def not_added(self, spec: Path, inputs: Iterable[Path]) -> list[Diagnostic]:
        """Return an error for each input that a commit would lack. One that git ignores is left out on purpose."""
        read = [path for path in inputs if path != spec and os.path.exists(path)]  # noqa: PTH110 (`Path.exists` can raise)
        # A link on the way to a file is needed as much as the file.
        needed = {_place(step) for path in read for step in (real(path), path, *path.parents)}
        absent = sorted(self._not_added[path] for path in needed if path in self._not_added)
        return [reading.not_tracked(start_of(spec), path.as_posix()) for path in absent]


def _is_at_hand(path: Path) -> bool:
    """A sparse checkout lacks some tracked files, and a link may lead out of the folder."""
    return real(path).is_relative_to(real(Path())) if path.is_symlink() else path.is_file()


def _place(path: Path) -> Path:
    """Return where a file or a link itself is."""
    return real(path.parent) / path.name


def _listed(*arguments: str) -> list[Path]:
    import subprocess

    try:
        done = subprocess.run(["git", "ls-files", "-z", *arguments], capture_output=True)
    except OSError as error:
        raise SpecError(reading.git_failed(None, error.strerror or str(error))) from None
    if done.returncode:
        raise SpecError(reading.git_failed(None, done.stderr.decode(errors="replace").strip()))
    return [Path(os.fsdecode(name)) for name in done.stdout.split(b"\0") if name]
