"""An output folder, which holds one run's files and loses nothing of the user's."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bnspec.cli.receipts import MANIFEST, Receipt, is_plain_file, read_receipts, sha256_of, write_receipts
from bnspec.compiler.inputs import Inputs
from bnspec.data.files import real
from bnspec.diagnostics import SpecError, outputs
from bnspec.emit.files import Batch, is_read_only


class OutputFolder:
    """Stages one run's files, and then settles what becomes of those already there. Raises `SpecError`.

    `pattern` matches every name that such a run can write. Files that agree in its groups are a set, which is replaced
    as a whole. So are the earlier files of the same `owner`.
    """

    def __init__(self, path: Path, pattern: re.Pattern[str], owner: str, inputs: Inputs, batch: Batch) -> None:
        self.path = path
        self._pattern, self._owner, self._inputs, self._batch = pattern, owner, inputs, batch
        # Only the real path can be listed, if the given one goes through a folder that does not exist.
        self._real = real(path)
        names = sorted(entry.name for entry in self._real.iterdir()) if self._real.exists() else []
        self._found = [name for name in names if pattern.fullmatch(name)]
        self._receipts = read_receipts(self._real, names)
        self._staged: dict[Path, Receipt] = {}

    def require_free(self, names: Sequence[str]) -> None:
        """Refuse names that are inputs, or are held by a link or a folder."""
        for name in [*names, MANIFEST]:
            self._inputs.require_spared(self.path / name)
        taken = [name for name in names if os.path.lexists(self._real / name) and not is_plain_file(self._real / name)]
        if taken:
            raise SpecError(outputs.in_the_way(self.path, taken))

    @contextmanager
    def staged(self, name: str) -> Iterator[Path]:
        # Another name for an old file is a copy that somebody keeps, and must not change with it.
        with self._batch.staged(self.path / name, may_rewrite=False) as temporary:
            yield temporary
            receipt = Receipt(name, self._owner, sha256_of(temporary))
        self._staged[temporary] = receipt

    def settle(self, looks_ours: Callable[[str], bool]) -> list[str]:
        """Have the earlier run's files removed, and return those that look like them but must stay.

        A file without a receipt, as git makes it, is replaced if it `looks_ours`, and is never removed.
        """
        new = {receipt.name: receipt.sha256 for receipt in self._staged.values()}

        def may_replace(name: str) -> bool:
            if not (self._real / name).exists() or self._holds(name, new[name]):
                return True
            return self._is_ours(name) if name in self._receipts else looks_ours(name)

        if blocked := [name for name in new if not may_replace(name)]:
            foreign = [name for name in self._stale(new) if not self._is_ours(name)]
            raise SpecError(outputs.in_the_way(self.path, [*blocked, *foreign]))
        kept = {name: receipt for name, receipt in self._receipts.items() if name not in new}
        left = []
        for name in self._stale(new):
            if self._is_ours(name) and not is_read_only(self._real / name):
                self._batch.remove(self._real / name)
                del kept[name]
            else:
                left.append(name)
        write_receipts(self._batch, self._real, self._staged, kept.values())
        return left

    def _stale(self, new: Collection[str]) -> Iterator[str]:
        new_sets = set(map(self._set_of, new))
        for name in self._found:
            has_same_owner = name in self._receipts and self._receipts[name].owner == self._owner
            is_superseded = has_same_owner or self._set_of(name) in new_sets
            if is_superseded and name not in new and self._real / name not in self._inputs:
                yield name

    def _set_of(self, name: str) -> tuple[str, ...]:
        found = self._pattern.fullmatch(name)
        assert found
        return found.groups()

    def _is_ours(self, name: str) -> bool:
        return name in self._receipts and self._holds(name, self._receipts[name].sha256)

    def _holds(self, name: str, sha256: str) -> bool:
        path = self._real / name
        return is_plain_file(path) and os.access(path, os.R_OK) and sha256_of(path) == sha256
