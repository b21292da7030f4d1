"""Telling which character separates the cells of a text."""

import re
from collections import Counter
from pathlib import Path

from bnspec.data.files import kind_of
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors

_SEPARATORS = {"\t": "tab", ";": '";"', ",": '","', "|": '"|"'}
_QUOTED = re.compile(r'"[^"]*"')
_BETWEEN_DIGITS = re.compile(r"(?<=\d),(?=\d)")


def guess_separator(text: str, path: Path, rectangular: bool) -> str:
    """Choose the candidate that splits the most lines. Where another one is nearly as good, ask."""
    sample = _QUOTED.sub("x", text)
    lines = [line for line in sample.split("\n") if line.strip()]
    kind = kind_of(path)
    if kind == ".tsv":
        return "\t"

    def lines_with(characters: str) -> int:
        return sum(any(character in line for character in characters) for line in lines)

    def lines_split_by(candidate: str) -> int:
        if candidate == "|" and lines_with(",;\t") * 2 >= lines_with("|"):
            return 0
        # Beside a likely separator, a comma between digits is a decimal comma.
        beside = candidate == "," and lines_with(";\t") * 2 >= lines_with(",")
        widths = Counter((_BETWEEN_DIGITS.sub("", line) if beside else line).count(candidate) for line in lines)
        del widths[0]
        return max(widths.values(), default=0) if rectangular else widths.total()

    scores = Counter({candidate: lines_split_by(candidate) for candidate in _SEPARATORS})
    (best, score), (second, second_score) = scores.most_common(2)
    if score:
        # No program puts a tab inside a name, and a table's header settles it where the rows do not.
        decided = best == "\t" or (rectangular and score > second_score) or score > 2 * second_score
        if not decided:
            raise SpecError(errors.unclear_separator(path.name, [_SEPARATORS[best], _SEPARATORS[second]]))
        return best
    if kind == ".dat" or not re.search(r"[^\d\s]", sample) or '" "' in text.partition("\n")[0]:
        return " "
    words = Counter(word for line in set(lines) for word in line.split())
    if not rectangular and words.total() > len(set(lines)) and words.most_common(1)[0][1] > 1:
        if kind == ".csv":
            raise SpecError(errors.unclear_separator(path.name, ["space", '","']))
        return " "
    return ","
