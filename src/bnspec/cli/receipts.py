"""The record of what `bn` wrote into a folder, by which a later run knows what it may replace or remove.

Each file carries its own receipt, as an extended attribute. Where there are none, one hidden file lists them all.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bnspec.diagnostics import SpecError, outputs
from bnspec.emit.files import Batch

MANIFEST = ".bn-written.json"
_ATTRIBUTE = "user.bnspec.written"


class Receipt(NamedTuple):
    """With its `name` in it, a receipt does not pass to a copy that the user keeps under another."""

    name: str
    owner: str
    sha256: str


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_receipts(folder: Path, names: Iterable[str]) -> dict[str, Receipt]:
    """Return the receipts for some files of the folder. A stranger's manifest can thus name nothing else."""
    manifest, found = _read_manifest(folder), {}
    for name in names:
        receipt = _read_attribute(folder / name) if manifest is None else manifest.get(name)
        if receipt and receipt.name == name:
            found[name] = receipt
    return found


def write_receipts(batch: Batch, folder: Path, staged: Mapping[Path, Receipt], kept: Iterable[Receipt]) -> None:
    """Record the files that are `staged`, beside those that are `kept` as they were. Raises `SpecError`."""
    if _read_manifest(folder) is None:
        if all(_write_attribute(temporary, receipt) for temporary, receipt in staged.items()):
            return
        if os.path.lexists(folder / MANIFEST):
            raise SpecError(outputs.in_the_way(folder, [MANIFEST]))
    entries = [receipt._asdict() for receipt in sorted([*staged.values(), *kept])]
    if entries:
        batch.write(folder / MANIFEST, json.dumps(entries, indent=1) + "\n", may_rewrite=False)
    else:
        batch.remove(folder / MANIFEST)


def _read_manifest(folder: Path) -> dict[str, Receipt] | None:
    if is_plain_file(folder / MANIFEST):
        with suppress(OSError, ValueError, TypeError, RecursionError):
            receipts = [Receipt(**entry) for entry in json.loads((folder / MANIFEST).read_bytes())]
            return {receipt.name: receipt for receipt in receipts}
    return None


def _read_attribute(path: Path) -> Receipt | None:
    if hasattr(os, "getxattr"):
        with suppress(OSError, ValueError, TypeError, RecursionError):
            return Receipt(**json.loads(os.getxattr(path, _ATTRIBUTE, follow_symlinks=False)))
    return None


def _write_attribute(path: Path, receipt: Receipt) -> bool:
    if hasattr(os, "setxattr"):
        with suppress(OSError):
            os.setxattr(path, _ATTRIBUTE, json.dumps(receipt._asdict()).encode())
            return True
    return False
