"""An exam as a Moodle question bank: a category for each item, holding one question for each variant."""

from collections.abc import Iterator, Sequence
from typing import Any

from bnspec.emit.answer_key import Entry, entries, pattern
from bnspec.emit.documents import built_in
from bnspec.emit.media import HTML
from bnspec.emit.parts import Part, Presenter, group_of, labelled
from bnspec.emit.wording import Wording
from bnspec.model.answers import Answer, Block, Exercise, Passage, Report, Sentence, StateName, Text


def moodle_xml(reports: Sequence[Report]) -> str:
    categories: dict[str, list[Part]] = {}
    for variant, report in enumerate(reports, start=1):
        plain, presenter = Wording(report.locale), Presenter(HTML, report.locale)
        for number, exercise in enumerate(report.exercises, start=1):
            heading = plain.say(
                "exercise_titled" if exercise.title else "exercise", number=number, title=Text(exercise.title or "")
            )
            for label, question in _questions(exercise, presenter):
                # In a category's path, a slash that is part of a name is doubled.
                path = "/".join(name.replace("/", "//") for name in (report.title, heading, label))
                name = f"{heading}, {label}, {plain.say('variant', number=Text(str(variant)))}"
                categories.setdefault(f"$course$/top/{path}", []).append(question | {"name": name})
    return built_in("moodle.xml", {"categories": categories})


def _questions(exercise: Exercise, presenter: Presenter) -> Iterator[tuple[str, Part]]:
    """Each question stands alone, with everything that the exercise gives."""
    given = [part for part in exercise.parts if not isinstance(part, Answer)]
    labels, wording = labelled(exercise), presenter.wording

    def question(kind: str, asked: Sequence[Block], answers: Sequence[Answer], **details: Any) -> Part:
        text = presenter.blocks([*given, *asked])
        feedback = [presenter.answer(answer, labels[id(answer)]) for answer in answers]
        return {"type": kind, "text": _html(text, presenter), "feedback": _html(feedback, presenter), **details}

    for entry in entries(exercise):
        answer, prompt = entry.answer, Passage([entry.answer.prompt])
        if answer.group:
            if (members := group_of(exercise, answer))[0] is answer:
                claims = [Passage([Text(f"{labels[id(member)]}) "), member.prompt]) for member in members]
                asked: list[Block] = [*claims, Sentence("moodle_pattern", count=len(members))]
                label = "".join(labels[id(member)] for member in members)
                yield label, question("shortanswer", asked, members, answer=pattern(exercise, answer, wording))
        elif isinstance(entry.value, bool):
            yield entry.label, question("truefalse", [prompt], [answer], answer=entry.value)
        elif entry.number is not None:
            label = entry.label + (f" ({entry.state})" if entry.state else "")
            details = {"answer": f"{float(entry.number):.12g}", "tolerance": f"{entry.tolerance:g}"}
            yield label, question("numerical", [prompt, *_instructions(entry)], [answer], **details)
        else:
            yield entry.label, question("essay", [prompt], [answer])


def _instructions(entry: Entry) -> Iterator[Sentence]:
    if entry.state:
        yield Sentence("moodle_state", state=StateName(entry.state))
    # This must not depend on the value, or it would give away a 0.
    if entry.answer.view.digits is None and not isinstance(entry.value, int):
        yield Sentence("moodle_significant")


def _html(parts: list[Part], presenter: Presenter) -> Part:
    """Moodle keeps pictures as files beside the text."""
    figures = [found for part in parts for found in (part, *part.get("parts", ())) if found.get("placed")]
    files = {}
    for number, figure in enumerate(figures, start=1):
        figure["file"] = f"figure-{number}.svg"
        files[figure["file"]] = built_in("figure.svg", {"part": figure})
    context = {"parts": parts, "title": "", "summary": "", "say": presenter.wording.say}
    return {"html": built_in("moodle.html", context), "files": files}
