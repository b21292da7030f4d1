"""Writing files so that a failure or an interrupt leaves all the old ones or all the new ones."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Self

from bnspec.emit.interrupts import Interrupts

_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


class _Staged(NamedTuple):
    temporary: Path
    in_place: bool


class Batch:
    """Changes to files, which all take effect when the `with` block succeeds, or else none does. Raises `OSError`."""

    def __init__(self) -> None:
        self._staged: dict[Path, _Staged] = {}
        self._removed: list[Path] = []
        self._temporaries: list[Path] = []
        self._new_folders: list[Path] = []
        self._interrupts = Interrupts(self._tidy)

    def __enter__(self) -> Self:
        self._interrupts.catch()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            self._interrupts.hold()
            if kind is None:
                self._swap()
        finally:
            self._interrupts.release()

    @contextmanager
    def staged(self, path: Path, may_rewrite: bool = True) -> Iterator[Path]:
        """Yield an empty file to fill, which is to become `path` or what that links to.

        A new file cannot take over hard links, or an owner that we may not give it. To keep those, the old file is
        rewritten in place, if `may_rewrite` allows.
        """
        target = Path(os.path.realpath(path))
        with _naming(path):
            old = target.stat() if target.exists() else None
            if old and not stat.S_ISREG(old.st_mode):
                raise OSError(errno.EINVAL, "it is not a file")
            if old and is_read_only(target):
                raise OSError(errno.EACCES, "it is read-only; make it writable first")
            self._new_folders += reversed(list(takewhile(lambda folder: not folder.exists(), target.parents)))
            target.parent.mkdir(parents=True, exist_ok=True)
            temporary = _hidden_beside(target)
            self._temporaries.append(temporary)
            temporary.touch(0o600 if old else 0o666, exist_ok=False)
            yield temporary
            in_place = False
            if old:
                has_owner = _copy_metadata(target, temporary)
                in_place = may_rewrite and (old.st_nlink > 1 or not has_owner)
            self._staged[target] = _Staged(temporary, in_place)

    def write(self, path: Path, content: str | bytes, may_rewrite: bool = True) -> None:
        raw = content.encode() if isinstance(content, str) else content
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(raw)
            return
        with self.staged(path, may_rewrite) as temporary:
            temporary.write_bytes(raw)

    def remove(self, path: Path) -> None:
        self._removed.append(path)

    def _swap(self) -> None:
        """Move every old file aside before any new one comes, so that not even a crash leaves a mixture."""
        replaced = [target for target, staged in self._staged.items() if not staged.in_place and target.exists()]
        # One file is replaced in one step, and is never absent.
        is_single = len(self._staged) == 1 and not self._removed
        leaving = [] if is_single else [*reversed(replaced), *self._removed]
        asides = {target: _hidden_beside(target) for target in leaving}
        with ExitStack() as undo:
            for target, aside in asides.items():
                with _naming(target):
                    undo.callback(_move_back, aside, target)
                    target.replace(aside)
            for target, (temporary, in_place) in self._staged.items():
                with _naming(target):
                    if in_place:
                        undo.callback(_rewrite, target, target.read_bytes())
                        _rewrite(target, temporary.read_bytes())
                    else:
                        if not is_single:
                            undo.callback(target.unlink, missing_ok=True)
                        temporary.replace(target)
            undo.pop_all()
        self._temporaries += asides.values()
        self._new_folders.clear()

    def _tidy(self) -> None:
        for temporary in self._temporaries:
            with suppress(OSError):
                temporary.unlink()
        for folder in reversed(self._new_folders):
            with suppress(OSError):
                folder.rmdir()


def write_file(path: Path, content: str | bytes) -> None:
    with Batch() as batch:
        batch.write(path, content)


def is_read_only(path: Path) -> bool:
    """Return whether the file is protected from us, or by its mode from everyone, which binds root too."""
    return not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222


def _is_stream(path: Path) -> bool:
    """Return whether this is a device or a pipe. `/dev/stdout` is one even where the shell has sent it to a file."""
    return path.exists() and (not path.is_file() or path.parent in _DESCRIPTOR_FOLDERS)


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".bn-{os.urandom(8).hex()}.tmp")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Blame a failure on the file that the user knows, and not on a temporary."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"cannot write: {error.strerror or error}", str(path)) from None


def _move_back(aside: Path, target: Path) -> None:
    if aside.exists():
        aside.rename(target)


def _rewrite(path: Path, content: bytes) -> None:
    # Cutting the file only afterwards keeps its blocks, so that on a full disk the old contents still fit.
    with path.open("r+b") as stream:
        stream.write(content)
        stream.truncate()


def _copy_metadata(old: Path, new: Path) -> bool:
    """Copy the owner, group, extended attributes and mode. Return whether the owner and group could be kept."""
    wanted = old.stat()
    if hasattr(os, "chown"):
        # Most users may set the group, and only root the owner.
        with suppress(OSError):
            os.chown(new, -1, wanted.st_gid)
            os.chown(new, wanted.st_uid, -1)
    given, mode = new.stat(), stat.S_IMODE(wanted.st_mode)
    if given.st_gid == wanted.st_gid:
        _copy_attributes(old, new)
    else:
        # What was granted to one group must not pass to another.
        mode &= ~stat.S_IRWXG
    # Some file systems have no modes.
    with suppress(OSError):
        new.chmod(mode)
    return (given.st_uid, given.st_gid) == (wanted.st_uid, wanted.st_gid)


def _copy_attributes(old: Path, new: Path) -> None:
    if not hasattr(os, "listxattr"):
        return
    # The folder may have given the new file an access list that the old one lacks.
    with suppress(OSError):
        os.removexattr(new, "system.posix_acl_access")
    with suppress(OSError):
        for name in os.listxattr(old):
            with suppress(OSError):
                os.setxattr(new, name, os.getxattr(old, name))
