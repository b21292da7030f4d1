"""A filter's evidence as blocks."""

from typing import TYPE_CHECKING

from bnspec.model.answers import (
    Block,
    Interval,
    Items,
    Joined,
    Rounded,
    Sentence,
    Share,
    Significance,
    Table,
    View,
    Worked,
)
from bnspec.model.events import having
from bnspec.model.measures import measure
from bnspec.model.values import Item, Verdict

if TYPE_CHECKING:
    from bnspec.structure.strata import Adjustment, Stratum
    from bnspec.structure.verdicts import Finding


def held_fixed(adjustment: "Adjustment", most: int) -> Sentence:
    key = {(0, 0): "nothing", (0, 1): "size", (1, 0): "variables", (1, 1): "variables_and_size"}
    return Sentence(f"given_{key[bool(adjustment.given), adjustment.sized]}", names=Items(adjustment.given, most))


def before_and_after(found: "Finding") -> list[object]:
    """A row of the pair, its odds ratio alone and with something held fixed, and its verdict."""
    held = held_fixed(found.adjustment, most=3)
    return [Items([found.a, found.b]), Interval(*found.raw[:3]), held, Interval(*found.adjusted[:3]), found.verdict]


def reason(found: "Finding", several: bool) -> Joined:
    """Say in a few words why a rule has its verdict."""
    remarks = [Sentence("weakest_pair", a=Items([found.a]), b=Items([found.b]))] if several else []
    if found.is_explained:
        remarks.append(Sentence("explained_by", given=held_fixed(found.adjustment, most=3)))
    elif found.unplaced:
        remarks.append(Sentence("reason_unplaced", names=Items(found.unplaced, 3)))
    elif found.twins:
        remarks.append(_twins("reason_twins", *found.twins))
    elif found.verdict is Verdict.INCONCLUSIVE and found.adjusted.odds is None:
        remarks.append(Sentence("reason_incomparable" + "_sized" * found.adjustment.sized))
    elif found.verdict is not Verdict.DIRECT and not found.opposite_signs:
        is_negative = found.verdict is Verdict.WEAK and not found.adjusted.is_positive
        remarks.append(Sentence(f"reason_{found.verdict}" + "_negative" * is_negative))
    if found.shaky:
        remarks.append(Sentence("flag_shaky", edge=found.shaky[0], share=Share(found.shaky[1])))
    flags = {"simpson": found.simpson, "opposite_signs": found.opposite_signs}
    return Joined(remarks + [Sentence(f"flag_{name}") for name, raised in flags.items() if raised])


def evidence(found: "Finding", several: bool, view: View) -> list[Block]:
    pair = {"a": Items([found.a]), "b": Items([found.b])}
    blocks: list[Block] = [Sentence("decided_by_pair", **pair)] if several else []
    blocks.append(
        Sentence("advice", meaning=Sentence(f"meaning_{found.verdict}"), advice=Sentence(f"advice_{found.verdict}"))
    )
    estimates = [(Sentence("given_nothing"), found.raw)]
    if found.adjustment.given or found.adjustment.sized:
        estimates.append((held_fixed(found.adjustment, most=6), found.adjusted))
    if found.in_source:
        estimates.append((Sentence("in_source"), found.in_source))
    rows = [(given, Interval(*e[:3]), Rounded(e.statistic), Significance(e.p)) for given, e in estimates]
    blocks.append(Table(("held_fixed", "odds_ratio", "cmh", "p_adjusted"), rows))

    # Basket size would split each stratum into many, so it is shown only where it stands alone.
    strata = found.table.strata(found.adjustment._replace(sized=found.adjustment.sized and not found.adjustment.given))
    if len(strata) > 1:
        largest = set(sorted(range(len(strata)), key=lambda index: -strata[index].cells.total)[: view.rows])
        lifts = [_lift_row(stratum) for index, stratum in enumerate(strata) if index in largest]
        blocks.append(Table(("stratum", "rows", "with_both", "lift"), lifts, len(strata)))
    if found.unplaced:
        blocks.append(Sentence("note_unplaced", names=Items(found.unplaced, 6)))
    if found.twins:
        blocks.append(_twins("note_twins", *found.twins))
    if found.shaky:
        blocks.append(Sentence("note_shaky", edge=found.shaky[0], share=Share(found.shaky[1])))
    notes = {"simpson": found.simpson, "opposite_signs": found.opposite_signs}
    blocks += [Sentence(f"note_{name}") for name, raised in notes.items() if raised]
    return blocks + ([Sentence("left_out_missing", count=found.table.left_out)] if found.table.left_out else [])


def _twins(key: str, item: Item, variable: str) -> Sentence:
    return Sentence(key, item=Items([item]), twin=Items([variable]))


def _lift_row(stratum: "Stratum") -> tuple[object, ...]:
    name: object = Joined([Worked(having([state])) for state in stratum.states], 6, ", ")
    if stratum.other_items:
        low, high = stratum.other_items
        name = Sentence("other_items", count=low) if low == high else Sentence("other_items_range", low=low, high=high)
    return name, stratum.cells.total, stratum.cells.both, Rounded(measure("lift", stratum.cells))
