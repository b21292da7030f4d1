"""Thousands of misspelt names among thousands of declared ones: only those that are listed are looked up."""

import re

import pytest

from bnspec.diagnostics.diagnostic import MAX_MISTAKES
from bnspec.diagnostics.spelling import SpellingIndex

SIZE = 3000


def repeated(pattern, separator="\n"):
    return separator.join(pattern.replace("#", str(number)) for number in range(SIZE))


LISTED = repeated("Sensor#", ", ")
VARIABLES = f"var Alarm, {LISTED}\n"
STATES = f"var Alarm\nvar Source: {LISTED}\ncpt Source = uniform\n"
CONSTANTS = repeated("let Sensor# = 0.5") + "\n"
MISSPELT = {
    "edges": VARIABLES + repeated("edge Snesor# -> Alarm"),
    "one edge": VARIABLES + f"edge {repeated('Snesor#', ' -> ')}",
    "children": VARIABLES + repeated("cpt Snesor# = 0.5"),
    "parents": VARIABLES + repeated("cpt Sensor# | Snesor# = noisy_or(0.5)"),
    "labels": STATES + f"cpt Alarm | Source {{\n{repeated('Snesor#: 0.5')}\n}}",
    "states": STATES + "cpt Alarm = 0.5\n" + repeated("ask P(Source = Snesor#)"),
    "asserts": VARIABLES + repeated("assert dsep(Snesor#, Alarm)"),
    "one exercise": VARIABLES + f'exercise "E" {{\n{repeated("ask parents(Snesor#)")}\n}}',
    "exercises": VARIABLES + repeated('exercise "E" {\nask parents(Snesor#)\n}'),
    "constants": CONSTANTS + repeated("let x# = Snesor#"),
    "items": f'data d = baskets("wide.csv", drop: {{{repeated("Snesor#", ", ")}}})\nask count(Sensor0) in d',
    "columns": f'data d = table("wide.csv", columns: {{{repeated("Snesor#", ", ")}}})\nask count(Sensor0) in d',
}


@pytest.fixture
def looked_up(monkeypatch):
    """The words for which a suggestion has been sought."""
    words, closest = [], SpellingIndex.closest

    def noting(index, word):
        words.append(word)
        return closest(index, word)

    monkeypatch.setattr(SpellingIndex, "closest", noting)
    return words


@pytest.mark.parametrize("text", MISSPELT.values(), ids=MISSPELT)
def test_the_first_mistakes_get_the_right_suggestion(text, looked_up, write, bn):
    write(f"{repeated('Sensor#', ',')}\n{repeated('a#', ',')}\n", "wide.csv")
    status, output, errors = bn("check", write(text))
    assert status == 1
    pairs = re.findall(r"`Snesor(\d+)`.*?did you mean `Sensor(\d+)`", output + errors, re.DOTALL)
    assert pairs and all(typed == meant for typed, meant in pairs)
    # A name in an edge or a header is looked up once for its hint, and once to excuse what it was meant to be.
    assert len(looked_up) <= 2 * (MAX_MISTAKES + 1)


@pytest.mark.parametrize("cause", ['use "absent.bn"', f"var {repeated('Other#', ', ')} ?"], ids=["use", "var"])
def test_names_that_a_broken_statement_may_declare_are_not_looked_up(cause, looked_up, write, bn):
    uses = repeated("edge Other# -> Alarm\ncpt Other# = 0.5\nask P(Other#)")
    assert bn("check", write(f"{cause}\n{VARIABLES}{uses}"))[0] == 1
    assert not [word for word in looked_up if word.startswith("Other")]
