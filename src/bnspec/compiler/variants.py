"""Dealing variants: drawing until each `require` holds, and keeping sheets distinct while the draws allow."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from bnspec.compiler.asking import holds
from bnspec.compiler.draws import Draws, has_draw
from bnspec.compiler.environment import Environment
from bnspec.compiler.networks import Unit
from bnspec.compiler.rows import Leniency
from bnspec.compiler.sources import Access, Module
from bnspec.compiler.units import Compiler, constants_of
from bnspec.diagnostics import Diagnostic, Problems, exercises
from bnspec.diagnostics.quotas import Quotas
from bnspec.syntax import tree

# Issued exams rest on all of these, so they must never change.
MAX_ATTEMPTS = 1_000
_RESHUFFLES = 200
_MAX_EFFORT = 30_000
# After this many attempts for each combination that has turned up, there are surely no more.
_PATIENCE = 40
# Compiling takes several times as long as drawing.
_COMPILING = 5

Drawn = tuple[tuple[str, Fraction], ...]


class Hand(NamedTuple):
    """A file or an exercise with one set of draws. `unmet` is the first `require` that is false."""

    unit: Unit
    drawn: Drawn
    diagnostics: list[Diagnostic]
    unmet: tree.Require | None


class Sheet(NamedTuple):
    """`variant` is None for a file without draws. It `repeats` an earlier one once the draws have run out."""

    file: Hand
    exercises: list[tuple[tree.Exercise, Hand]]
    variant: int | None
    repeats: bool = False

    @property
    def hands(self) -> list[Hand]:
        return [self.file, *(hand for _, hand in self.exercises)]


class _Deck:
    """The draws of a file or of one exercise. Each is drawn by itself, so that a new exercise disturbs no other."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.lets = [let for let in module.statements if isinstance(let, tree.Let) and has_draw(let)]
        self.dealt: set[Drawn] = set()
        self.hands: dict[tuple[Drawn, Drawn], Hand] = {}

    @cached_property
    def names(self) -> list[str]:
        """A draw that nothing uses makes no sheet different from another."""
        mentioned = (name for statement in self.module.statements for name in tree.mentions(statement))
        used = {name.text for name in mentioned if all(name is not let.name for let in self.lets)}
        return [let.name.text for let in self.lets if let.name.text in used]

    def drawn(self, outer: Environment | None, draws: Draws) -> Drawn:
        problems = Problems()
        if self.lets:
            constants = constants_of(self.module, outer, draws, problems).constants
            with problems:
                return tuple((name, constants[name][1]()) for name in self.names)
        return ()


class Dealer:
    def __init__(self, module: Module, access: Access, leniency: Leniency, seed: int, quick: bool) -> None:
        self._quick = quick
        self._access, self._leniency, self._seed = access, leniency, seed
        self._file = _Deck(module)
        exercises = (statement for statement in module.statements if isinstance(statement, tree.Exercise))
        self._exercises = [(exercise, _Deck(Module(module.path, list(exercise.parts)))) for exercise in exercises]
        self._decks = [self._file, *(deck for _, deck in self._exercises)]
        self._sheets: set[tuple[Drawn, ...]] = set()
        self._is_exhausted = False
        self._effort = 0

    def deal(self, variant: int) -> Sheet:
        """Variants must be dealt in order."""
        self._access.quotas = Quotas()
        sheet = self._sheet(variant, 0)
        if not any(deck.lets for deck in self._decks):
            return sheet._replace(variant=None, repeats=variant > 1)
        others = (self._sheet(variant, MAX_ATTEMPTS * (n + 1)) for n in range(_RESHUFFLES * (not self._is_exhausted)))
        if _signature(sheet) in self._sheets and not any(hand.unmet for hand in sheet.hands):
            sheet = next((other for other in others if self._is_new(other)), sheet._replace(repeats=True))
            self._is_exhausted |= sheet.repeats
        self._sheets.add(_signature(sheet))
        for deck, hand in zip(self._decks, sheet.hands, strict=True):
            deck.dealt = {hand.drawn} if hand.drawn in deck.dealt else deck.dealt | {hand.drawn}
        return sheet

    def _is_new(self, sheet: Sheet) -> bool:
        return _signature(sheet) not in self._sheets and not any(hand.unmet for hand in sheet.hands)

    def _sheet(self, variant: int, start: int) -> Sheet:
        """An exercise that no draw of its own can satisfy sends the file's draws round again."""
        self._effort, sheet = 0, None
        for file in self._hands(self._file, None, variant, start):
            if file.unmet and sheet:
                break
            hands = [(exercise, next(self._hands(deck, file, variant, start))) for exercise, deck in self._exercises]
            sheet = Sheet(file, hands, variant)
            if not any(hand.unmet for hand in sheet.hands):
                break
        assert sheet
        return sheet

    def _hands(self, deck: _Deck, file: Hand | None, variant: int, start: int) -> Iterator[Hand]:
        """Yield the hands that meet their requirements, those not yet dealt first, and at the end one that does not."""
        tried: set[Drawn] = set()
        postponed: list[tuple[Drawn, Draws]] = []

        def candidates() -> Iterator[tuple[Drawn, Draws]]:
            for attempt in range(start, start + (MAX_ATTEMPTS if deck.lets and deck.names else 1)):
                if tried and (self._effort > _MAX_EFFORT or attempt - start > _PATIENCE * len(tried)):
                    break
                self._effort += 1
                draws = Draws(self._seed, variant, attempt)
                if (drawn := deck.drawn(file.unit.environment if file else None, draws)) not in tried:
                    tried.add(drawn)
                    if drawn in deck.dealt and not start:
                        postponed.append((drawn, draws))
                    else:
                        yield drawn, draws
            yield from postponed

        failed = None
        for drawn, draws in candidates():
            key = file.drawn if file else (), drawn
            hand = deck.hands[key] = deck.hands.get(key) or self._compiled(deck, file, drawn, draws)
            if hand.unmet:
                failed = failed or hand
            else:
                yield hand
        if failed and failed.unmet:
            error = exercises.never_met(failed.unmet.condition.span, len(tried), bool(self._file.lets or deck.lets))
            yield failed._replace(diagnostics=[*failed.diagnostics, error])

    def _compiled(self, deck: _Deck, file: Hand | None, drawn: Drawn, draws: Draws) -> Hand:
        self._effort += _COMPILING
        problems = Problems()
        compiler = Compiler(self._access, problems, self._leniency)
        unit = compiler.exercise(deck.module, file.unit, draws) if file else compiler.file(deck.module, draws)
        unmet = None
        for requirement in unit.all(tree.Require):
            with problems:
                if not holds(requirement.condition, unit.environment, self._quick):
                    unmet = unmet or requirement
        return Hand(unit, drawn, problems.in_order(), unmet)


def _signature(sheet: Sheet) -> tuple[Drawn, ...]:
    return tuple(hand.drawn for hand in sheet.hands)
