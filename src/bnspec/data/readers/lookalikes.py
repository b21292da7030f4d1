"""Signs that a file read as baskets is something else. Any text can be read as baskets, so a slip would be silent."""

import re
from collections.abc import Sequence

import numpy as np

from bnspec.data.readers.grid import HEAD_ROWS, Grid
from bnspec.data.spellings import truth
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors

_NUMBERED = re.compile(r"(item|itens|items|product|produto|col|column|coluna|v|x|)[ _#.]?([0-9]+)", re.IGNORECASE)
_ORDER_WORDS = re.compile(
    r"(?<![a-z])(t?id|order|invoice|transaction|basket|receipt|ticket|member|pedido|transação|nota|cupom|cesta|venda)",
    re.IGNORECASE,
)
_TITLE_ROWS = 10
_ID_ROWS = 10
_ESCAPE = "; if it does hold baskets, add `header: true` or `header: false`"


def numbered_header(grid: Grid) -> int | None:
    """Find a row like `Item1, Item2, Item3` that is as wide as the widest basket and like no item."""
    for index, row in enumerate(grid.top()[:_TITLE_ROWS]):
        found = [match for cell in row if (match := _NUMBERED.fullmatch(cell))]
        if len(found) < 2 or len(found) < len(row) or index + 1 == grid.cells.rows:
            continue
        numbers = [int(match[2][:9]) for match in found]
        counts_up = numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(row)))
        widest = grid.cells.lengths[index + 1 :].max()
        # In a long file the widest basket may come after the head.
        if counts_up and (widest == len(row) or (widest < len(row) and grid.cells.rows == HEAD_ROWS)):
            alike = sum(bool((match := _NUMBERED.fullmatch(text)) and match[1] == found[0][1]) for text in grid.texts)
            if alike == len(row) and not np.isin(grid.after(index).cells.values, grid.cells.row(index)).any():
                return index
    return None


def refuse_other_layouts(grid: Grid, header: Sequence[str] | None = None) -> None:
    """Raise if the rows are a 0/1 matrix or an order table. A frame brings its own `header`."""
    rows = grid.top()
    if rows and all(row and row[0][:2] in ("['", '["') and row[-1].endswith("]") for row in rows):
        hint = f"write the items without brackets and quotes, or pass the lists to `Data.baskets`{_ESCAPE}"
        raise SpecError(errors.other_layout(grid.name, "printed Python lists", hint))
    if header is None:
        widths = [sum(map(bool, row)) for row in rows]
        at = next((index for index, width in enumerate(widths) if 2 * width > max(widths)), 0)
        header, rows = (rows[at] if rows else []), rows[at + 1 :]
    if len(header) < 2 or len(rows) < 2 or any(len(row) != len(header) for row in rows):
        return
    columns = [set(column) - {""} for column in zip(*rows, strict=True)]
    yes_no = [column for column in columns if all(truth(cell) is not None for cell in column)]
    spellings = {cell.casefold() for column in yes_no for cell in column}
    repeats_in_a_row = any(len(set(row)) < len(row) for row in rows)
    has_header = not set(header) & set().union(*columns)
    if 0 < len(spellings) <= 4 and len(yes_no) >= max(2, len(columns) // 2 + 1) and (has_header or repeats_in_a_row):
        raise SpecError(errors.other_layout(grid.name, "a 0/1 matrix", f"read it with `onehot`{_ESCAPE}"))
    if has_header and repeats_in_a_row and all(cell.isdigit() for column in columns for cell in column):
        hint = f"read it with `onehot(..., quantities: true)` or `table`{_ESCAPE}"
        raise SpecError(errors.other_layout(grid.name, "a matrix of numbers under a header", hint))
    if not has_header or any(cell.isdigit() for cell in header):
        return
    # A date repeats just as an order's id does, so the name decides which to suggest.
    for name, column in sorted(zip(header, columns, strict=True), key=lambda its: not _ORDER_WORDS.match(its[0])):
        coded = all(any(character.isdigit() for character in cell) for cell in column)
        apart = all(other is column or not other & column for other in columns)
        if column and (
            (coded and apart and len(column) < len(rows)) or ((coded or apart) and _ORDER_WORDS.match(name))
        ):
            ids = f'"{name}"' if _ORDER_WORDS.match(name) or len(header) == 2 else "COLUMN"
            hint = f"read it with `orders(..., id: {ids}, item: ...)` or `table`, or add `id: {ids}`{_ESCAPE}"
            raise SpecError(errors.other_layout(grid.name, "an order table, with a header and one item a line", hint))


def has_index_column(grid: Grid) -> bool:
    """pandas saves a frame of baskets under the header `,0,1,2`, and starts each row with its number."""
    header = grid.row(0) if grid.cells.rows else []
    return len(header) > 2 and header == ["", *map(str, range(len(header) - 1))]


def starts_with_ids(grid: Grid) -> bool:
    if grid.cells.rows < _ID_ROWS or len(grid.texts) <= grid.cells.rows or grid.cells.lengths.min() < 2:
        return False
    first = grid.column(0)
    once = np.bincount(grid.cells.values)[first] == 1
    return bool(once.all()) and all(any(c.isdigit() for c in grid.texts[code]) for code in first[:_ID_ROWS])
