"""Every example in the docs is run. Run this file as a script to rewrite the pages that are generated."""

import doctest
import random
import re
import shlex
import shutil
from pathlib import Path

import pytest

from bnspec.diagnostics.catalogue import entries
from bnspec.questions import FUNCTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```([\w-]+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def functions_page():
    def row(function):
        subjects = ", ".join(subject.removeprefix("a ") for subject in function.on) or "anything"
        return (
            "| " + " | ".join(c.replace("|", "\\|") for c in (f"`{function.usage}`", subjects, function.help)) + " |\n"
        )

    declared = sorted((f for overloads in FUNCTIONS.values() for f in overloads), key=lambda f: f.name.lower())
    return (
        "# Functions\n\n"
        "What follows a `|` is optional, and so are options. [The language](language.md#questions) describes events,\n"
        "values and `in`.\n\n"
        "| Call | Put to | Answer |\n|---|---|---|\n" + "".join(map(row, declared))
    )


def diagnostics_page():
    page = "# Diagnostics\n\n`bn explain CODE` prints any of these.\n"
    page += "[Checking](checking.md#warnings) says how to silence a warning.\n"
    for code, title, explanation, example in entries().values():
        page += (
            f"\n## {code}\n\n{title[0].upper()}{title[1:]}. {explanation}\n"
            + f"\n```text\n{example}\n```\n" * bool(example)
        )
    return page


GENERATED = {"functions": functions_page, "diagnostics": diagnostics_page}


@pytest.mark.parametrize("name", GENERATED)
def test_generated_page_is_current(name):
    assert (ROOT / f"docs/{name}.md").read_text(encoding="utf-8") == GENERATED[name]()


@pytest.fixture
def sample_files(write):
    rng = random.Random(1)
    write("bread,butter\nbread\ntea,milk\nmilk\nbread,butter,tea\n" * 20, "baskets.csv")
    write("Tea,Milk\nyes,no\nyes,yes\n", "matrix.csv")
    people = [(rng.randint(18, 80), rng.random() < 0.4) for _ in range(300)]
    rows = (f"{age},{smokes},{rng.random() < (0.7 if smokes else 0.2)}\n" for age, smokes in people)
    write("Age,Smoker,Cough\n" + "".join(rows), "survey.csv")
    shutil.copy(ROOT / "specs/till.csv", "till.csv")


@pytest.mark.parametrize("page", [p for p in PAGES if "```bn" in p.read_text("utf-8")], ids=lambda page: page.stem)
@pytest.mark.usefixtures("sample_files")
def test_examples(page, write, bn):
    sessions = ""
    for kind, name, body in FENCE.findall(page.read_text(encoding="utf-8")):
        if kind in ("bn", "bn-error"):
            status, out, _ = bn("check", write(body, name))
            assert status == (kind == "bn-error"), out
        elif name:
            write(body, name)
        elif kind == "console":
            for command, shown in (part.split("\n", 1) for part in re.split(r"(?m)^\$ ", body)[1:]):
                assert "".join(bn(*shlex.split(command)[1:])[1:]) == shown
        elif kind == "pycon":
            sessions += body
    examples = doctest.DocTestParser().get_doctest(sessions, {}, page.name, str(page), 0)
    assert not doctest.DocTestRunner().run(examples).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]+)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"))
            assert anchor in [heading.lower().replace("`", "").replace(" ", "-") for heading in headings]


if __name__ == "__main__":
    for name, generate in GENERATED.items():
        (ROOT / f"docs/{name}.md").write_text(generate(), encoding="utf-8")
