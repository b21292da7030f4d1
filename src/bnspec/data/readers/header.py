"""The names of a table's columns, and which of them the options ask for."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from bnspec.data.options import FileOptions
from bnspec.data.readers.grid import clean
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors


class Header:
    def __init__(self, file: str, names: Sequence[str]) -> None:
        self.file, self.names = file, names
        self._alike: dict[str, list[str]] = {}
        for name in names:
            self._alike.setdefault(name.casefold(), []).append(name)

    def matches(self, name: str) -> set[str]:
        """Return the header's own spellings of a column, given by its name in any letter case, or by its number."""
        alike = self._alike.get(clean(name).casefold(), ())
        if alike:
            return {name} if name in alike else set(alike)
        return {self._numbered[name]} if name in self._numbered else set()

    @cached_property
    def _numbered(self) -> dict[str, str]:
        return {str(number): name for number, name in enumerate(self.names, start=1)}

    def find(self, name: str) -> str:
        found = self.matches(name)
        if len(found) != 1:
            raise SpecError(
                errors.repeated_column(self.file, name) if found else errors.unknown_column(self.file, name, self.names)
            )
        return found.pop()

    def find_only(self, name: str) -> str:
        """As `find`, for a column that is to be read, which must not have a twin."""
        found = self.find(name)
        if self._alike[found.casefold()].count(found) > 1:
            raise SpecError(errors.repeated_column(self.file, found))
        return found


class Selection(NamedTuple):
    """The columns to read: those `needed`, and those in `only` (or all) that are not put `aside`."""

    needed: Collection[str]
    only: Collection[str] | None
    aside: Collection[str]

    @classmethod
    def of(cls, options: FileOptions, needed: Collection[str] = ()) -> "Selection":
        return cls(needed, options.columns, [*options.ignore, *filter(None, [options.id])])

    def among(self, header: Header) -> set[str]:
        """A name that this file lacks is passed over here, and reported once all the files are known."""

        def matching(names: Collection[str]) -> set[str]:
            return set().union(*map(header.matches, names))

        offered = set(header.names) if self.only is None else matching(self.only)
        return matching(self.needed) | (offered - matching(self.aside))
