"""Which texts are items, under the options `drop` and `missing`."""

from collections.abc import Collection, Mapping, Sequence

from bnspec.data.options import FileOptions
from bnspec.diagnostics import SpecError, each, names
from bnspec.model.answers import Items, Sentence
from bnspec.model.values import BOOLEAN, alphabetical

_PLACEHOLDERS = {"none", "null", "nan", "n/a", "#n/a", "#n/d", "-", "?"}


def item_states(texts: Collection[str], options: FileOptions) -> dict[str, tuple[str, ...]]:
    require_held(options.drop, texts)
    absent = {"", *options.missing, *options.drop}
    return dict.fromkeys(sorted((text for text in texts if text not in absent), key=alphabetical), BOOLEAN)


def left_out_items(counts: Mapping[str, int], options: FileOptions, count_blanks: bool) -> list[Sentence]:
    def cells(among: Collection[str]) -> int:
        return sum(counts.get(text, 0) for text in set(among))

    notes = [Sentence("dropped", names=Items(options.drop), count=cells(options.drop))] if options.drop else []
    lookalikes = {text for text in counts if text.casefold() in _PLACEHOLDERS} - {*options.missing, *options.drop}
    if lookalikes:
        notes.append(Sentence("placeholders", names=Items(sorted(lookalikes))))
    absent = cells({*options.missing, ""} if count_blanks else set(options.missing) - {""})
    return notes + ([Sentence("missing_values", count=absent)] if absent else [])


def require_held(dropped: Sequence[str], held: Collection[str]) -> None:
    def require(name: str) -> None:
        if name not in held:
            raise SpecError(names.unknown(None, "item", name, held, "take it out of `drop`"))

    each(require, dropped)
