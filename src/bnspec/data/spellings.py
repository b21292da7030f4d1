"""How people write yes, no and numbers."""

import re
from collections.abc import Collection

_YES = ("1", "1.0", "1,0", "true", "t", "yes", "y", "x", "✓", "✔", "sim", "s", "verdadeiro", "verdade", "v")
_NO = ("0", "0.0", "0,0", "false", "f", "no", "n", "não", "nao", "falso")
_TRUTHS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)

_NUMBERS = {
    decimal: re.compile(
        rf"[-+]?(([0-9]+|[1-9][0-9]{{0,2}}([{thousands} \xa0\u202f][0-9]{{3}})+)([{decimal}][0-9]*)?|[{decimal}][0-9]+)"
        r"([eE][-+]?[0-9]+)?"
    )
    for decimal, thousands in (".,", ",.")
}


def truth(text: str) -> bool | None:
    """
    >>> truth("SIM"), truth("Não"), truth("maybe")
    (True, False, None)
    """
    return _TRUTHS.get(text.casefold())


def number(text: str, decimal: str) -> float | None:
    """
    >>> number("1.234,5", ","), number("1.234,5", ".")
    (1234.5, None)
    """
    if not _NUMBERS[decimal].fullmatch(text):
        return None
    return float(re.sub(rf"[^-+0-9eE{decimal}]", "", text).replace(",", "."))


def decimal_marks(texts: Collection[str]) -> list[str]:
    """Return the marks under which the most texts are numbers."""
    readable = {decimal: sum(bool(pattern.fullmatch(text)) for text in texts) for decimal, pattern in _NUMBERS.items()}
    return [decimal for decimal, count in readable.items() if count == max(readable.values())]
