"""A report as templates see it: dictionaries whose texts are already worded, and escaped for the format."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import zip_longest
from typing import Any, NamedTuple

from bnspec.diagnostics.phrasing import width
from bnspec.emit import escaping
from bnspec.emit.drawing import drawing
from bnspec.emit.grids import grid
from bnspec.emit.mathematics import PLAIN, Line, Notation, Typesetter
from bnspec.emit.plots import scatter
from bnspec.emit.wording import Style, Wording
from bnspec.model import notation
from bnspec.model.answers import (
    Answer,
    Block,
    Exercise,
    Figure,
    Heading,
    Items,
    Passage,
    Plot,
    Report,
    Section,
    Sentence,
    Table,
    Text,
)
from bnspec.model.formulas import Formula

Part = dict[str, Any]
# These captions say which graph is meant. The others speak of the drawing, so they go where it does.
_TITLES = ("figure_named", "figure_member", "figure_cpdag", "figure_before", "figure_after")


class Medium(NamedTuple):
    """What a format can do. `line_width` is set where tables must be wrapped by hand."""

    style: Style
    mathematics: Notation
    draws: bool = True
    line_width: int | None = None


def item_label(number: int) -> str:
    """
    >>> item_label(0), item_label(25), item_label(26)
    ('a', 'z', 'aa')
    """
    return (item_label(number // 26 - 1) if number >= 26 else "") + chr(ord("a") + number % 26)


class Presenter:
    """With `solutions` false, nothing of any answer is passed on, so no template can give one away."""

    def __init__(self, medium: Medium, locale: str, solutions: bool = True) -> None:
        self._medium, self._solutions = medium, solutions
        self.wording = Wording(locale, medium.style)

    def report(self, report: Report, brief: bool = False) -> Part:
        say = self.wording.say
        sections = list(map(self._section, report.sections))
        answers = list(map(self.answer, report.answers))
        exercises = [self._exercise(exercise, number) for number, exercise in enumerate(report.exercises, start=1)]
        summary = say("asserts", passed=report.passed, count=report.asserts) if report.asserts else ""
        listed = [{"kind": "section", "heading": say("heading_answers"), "parts": answers}] * bool(answers)
        return {
            "title": "" if brief else self._medium.style.escape(report.title),
            "plain_title": escaping.html(report.title),
            "subtitle": say("variant", number=Text(str(report.variant))) if report.variant and not brief else "",
            "locale": report.locale,
            "sections": sections,
            "answers": answers,
            "exercises": exercises,
            "parts": sections + (listed if sections or exercises else answers) + exercises,
            "summary": summary or ("" if sections or answers or exercises else say("nothing_asked")),
            "student": "" if self._solutions else say("student"),
        }

    def answer(self, answer: Answer, label: str = "") -> Part:
        style = self._medium.style
        wording = Wording(self.wording.locale, style, answer.view.digits)
        prompt = wording.write(answer.prompt) if answer.prompt else ""
        found: Part = {
            "kind": "item" if label else "answer",
            "label": label,
            "prompt": prompt,
            "solved": self._solutions,
        }
        found |= {"is_claim": answer.is_claim, "question": "", "code": "", "result": "", "value": None, "parts": []}
        if not self._solutions:
            return found
        value, shown = answer.value, list(answer.steps)
        if answer.steps and answer.tabular:
            shown.append(Heading(Sentence("heading_result")))
        result = "" if answer.tabular else wording.equation(value)
        if label and result:
            sign = style.escape("= ")
            result = wording.say("answer_is") + " " + result.removeprefix(sign)
        return found | {
            "question": style.escape(answer.question),
            "code": style.code(answer.question) if style.code is not Style().code else style.escape(answer.question),
            "result": result,
            "value": float(value) if isinstance(value, Fraction) else value if isinstance(value, int | float) else None,
            "parts": self.blocks([*shown, *answer.blocks], wording),
        }

    def blocks(self, blocks: Iterable[Block], wording: Wording | None = None) -> list[Part]:
        """Each run of sentences becomes one paragraph."""
        wording = wording or self.wording
        parts: list[Part] = []
        is_open = False
        for block in blocks:
            if isinstance(block, Sentence) and is_open:
                parts[-1]["sentences"].append(wording.write(block))
            else:
                parts.append(self._block(block, wording))
            is_open = isinstance(block, Sentence)
        for part, following in zip_longest(parts, parts[1:]):
            part["beside"] = bool(following) and _is_small(part) and _is_small(following)
        return parts

    def _block(self, block: Block, wording: Wording) -> Part:
        if isinstance(block, Sentence | Passage):
            return {"kind": "paragraph", "sentences": [wording.write(block)]}
        if isinstance(block, Heading):
            return {"kind": "heading", "text": wording.write(block.sentence)}
        if isinstance(block, Table):
            return {"kind": "table", **grid(block, wording, self._medium.line_width)}
        if isinstance(block, Plot):
            return {
                "kind": "plot",
                **scatter(block, Wording(wording.locale, wording.style._replace(escape=escaping.html))),
            }
        if isinstance(block, Formula):
            typeset = [line._asdict() for line in Typesetter(self._medium.mathematics, wording).lines(block)]
            plain = [] if self._medium.draws else Typesetter(PLAIN, wording).lines(block)
            return {"kind": "formula", "lines": typeset, "plain": _plain_lines(plain)}
        caption = wording.write(block.caption) if block.caption else ""
        found = drawing(block, wording, self._medium.draws)
        is_titled = not self._medium.draws and isinstance(block.caption, Sentence) and block.caption.key in _TITLES
        in_words = [caption] * is_titled + _in_words(block, wording)
        return {"kind": "figure", "caption": caption, "in_words": in_words, **found}

    def _section(self, section: Section) -> Part:
        name = self._medium.style.escape(section.name)
        heading = f"{self.wording.say(f'heading_{section.kind}')} {name}".rstrip()
        return {"kind": "section", "heading": heading, "name": name, "parts": self.blocks(section.blocks)}

    def _exercise(self, exercise: Exercise, number: int) -> Part:
        say, labels = self.wording.say, labelled(exercise)
        parts: list[Part] = []
        run: list[Block] = []
        previous = None
        for part in exercise.parts:
            if not isinstance(part, Answer):
                run.append(part)
                continue
            if part.is_claim and (previous is None or not previous.is_claim):
                run.append(Sentence("claims"))
            if part.group and (members := group_of(exercise, part))[0] is part:
                grouped = Items([labels[id(member)] for member in members])
                run += [Sentence("all_or_nothing", items=grouped)] * (len(members) > 1)
            parts += [*self.blocks(run), self.answer(part, labels[id(part)])]
            run, previous = [], part
        title = Text(exercise.title or "")
        heading = say("exercise_titled" if exercise.title else "exercise", number=number, title=title)
        return {"kind": "exercise", "heading": heading, "parts": parts + self.blocks(run)}


def labelled(exercise: Exercise) -> Mapping[int, str]:
    """Return the letter of each item, by its identity."""
    return {id(answer): item_label(number) for number, answer in enumerate(exercise.answers)}


def group_of(exercise: Exercise, claim: Answer) -> list[Answer]:
    return [other for other in exercise.answers if other.group == claim.group]


def _is_small(part: Part) -> bool:
    """Could this share a line of the page with the figures and tables around it?"""
    if part["kind"] == "table":
        return (
            len(part["rows"]) <= 12
            and not part["cut"]
            and not part["sortable"]
            and sum(c["width"] + 2 for c in part["columns"]) < 60
        )
    return bool(part["kind"] == "figure" and part["placed"])


def _plain_lines(lines: list[Line]) -> list[str]:
    indent = " " * min(sum(width(line.left) for line in lines), 40)
    return [escaping.terminal((left or indent + "  " * continues) + right) for left, right, continues in lines]


def _in_words(figure: Figure, wording: Wording) -> list[str]:
    """Return the lines that stand for a figure where nothing can be drawn."""
    if figure.tree:
        children: dict[str, list[str]] = {node: [] for node in figure.nodes}
        for tail, head, _ in figure.edges:
            children[tail].append(head)

        def branch(node: str, first: str, later: str) -> list[str]:
            lines = [first + "  ".join(map(wording.write, figure.labels[node]))]
            for child in children[node]:
                is_last = child == children[node][-1]
                lines += branch(child, later + ("└─ " if is_last else "├─ "), later + ("   " if is_last else "│  "))
            return lines

        return branch(figure.nodes[0], "", "")
    joined = {end for edge in figure.edges for end in edge[:2]}
    kept = [edge for edge in figure.edges if edge not in figure.faded]
    lists = {
        "figure_edges": [notation.show(edge, typeset=True) for edge in kept],
        "figure_alone": [notation.label(node) for node in figure.nodes if node not in joined],
        "figure_removed": [notation.show(edge, typeset=True) for edge in figure.faded],
        "figure_shaded": [notation.label(node) for node in figure.nodes if node in figure.observed],
    }
    return [wording.say(key, names=Text(", ".join(names))) for key, names in lists.items() if names]
