"""Writing files so that a failure never leaves half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` once the block has succeeded."""
    if path.exists() and not path.is_file():
        # A device or a pipe cannot be replaced, and has no old contents to lose.
        yield path
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, f"cannot write: {error.strerror or error}", str(path)) from None
    finally:
        if temporary.exists():
            temporary.unlink()


def write_file(path: Path, content: str | bytes) -> None:
    with atomically(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
