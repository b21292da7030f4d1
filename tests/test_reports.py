"""Each format, read back by a real reader of it."""

import base64
import csv
import html
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import bnspec
from bnspec.model.notation import quoted

SPECS = Path(__file__).parents[1] / "specs"
NAMES = ["<script>", "a_b & 5%", "\\input{x}", "]]>", "A|B", "=1+1", "$x$", "#let", "*a*", "{{ 7*7 }}", "--", "[b]"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.fixture
def hostile(write):
    """Each name is a variable, a state, an item, a label, a title and a prompt."""
    exercises = []
    for name in map(quoted, NAMES):
        exercises.append(f"""
            exercise {name} {{
              var {name} as {name}
              var S: {name}, b
              cpt {name} = 0.25
              cpt S | {name} {{
                true: 0.5, 0.5
                false: 0.1, 0.9
              }}
              data d {{
                {name}: {{{name}, b}}
                2 * {{{name}}}
              }}
              mine m from d {{
                min_count: 1
                min_confidence: 0
              }}
              text {name.replace("{", "{{").replace("}", "}}")}
              ask {name}: P({name} | S = {name})
              ask P({name} | S = {name}) {{ method: frequencies }}
              ask rules() in m
              claim {name}: dsep({name}, S) {{ group: {name} }}
            }}""")
    return write(f"model {quoted(' '.join(NAMES))}" + "".join(exercises))


def assert_holds_the_names(text, times=10):
    squeezed = re.sub(r"\s", "", text)
    assert [name for name in NAMES if squeezed.count(name.replace(" ", "")) < times] == []


def test_names_stay_text_in_the_terminal_and_in_markdown(hostile, bn):
    assert_holds_the_names(bn("run", hostile, "--steps")[1])
    page = MarkdownIt("gfm-like", {"linkify": False}).render(bn("run", hostile, "--steps", "--format", "markdown")[1])
    assert set(re.findall(r"<(\w+)", page)) <= {
        *(
            "h1",
            "h2",
            "h4",
            "p",
            "strong",
            "em",
            "pre",
            "code",
            "blockquote",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        )
    }
    assert_holds_the_names(html.unescape(re.sub("<[^>]*>", "", page)))
    assert all(
        re.fullmatch(r"[\w #;]*", label)
        for label in re.findall(r"\[&quot;(.*?)&quot;\]", page.replace("&lt;br&gt;", ""))
    )


@needs("pdflatex")
@needs("pdftotext")
def test_names_stay_text_in_latex(hostile, bn):
    assert bn("run", hostile, "--steps", "-o", "out.tex")[0] == 0
    subprocess.run(["pdflatex", "-halt-on-error", "out.tex"], check=True, stdin=subprocess.DEVNULL)
    assert_holds_the_names(subprocess.check_output(["pdftotext", "out.pdf", "-"], text=True))


@needs("pdflatex")
def test_latex_compiles_whatever_the_script(write, bn):
    write(
        'var 收入, "αβ €😀 «ç» Ж"\ncpt 收入 = 1e-30\n'
        'cpt "αβ €😀 «ç» Ж" | 收入 = noisy_or(0.5)\nask P(收入 | not "αβ €😀 «ç» Ж")'
    )
    for spec in ("model.bn", SPECS / "lista.bn", SPECS / "shop.bn"):
        assert bn("run", spec, "--steps", "-o", "out.tex")[0] == 0
        log = subprocess.check_output(["pdflatex", "-halt-on-error", "out.tex"], stdin=subprocess.DEVNULL)
        assert not re.search(rb"Overfull \\hbox \([0-9]{2,}", log)


@needs("pdftotext")
def test_names_stay_text_in_pdf(hostile, bn):
    assert bn("run", hostile, "--steps", "-o", "out.pdf")[0] == 0
    assert_holds_the_names(subprocess.check_output(["pdftotext", "out.pdf", "-"], text=True))


def test_names_stay_text_in_moodle_drawings_and_the_key(hostile, write, bn):
    assert bn("exam", hostile, "--format", "moodle", "-o", "out")[0] == 0
    quiz = ElementTree.parse("out/moodle.xml")
    pages = "".join(text.text for text in quiz.findall(".//*[@format='html']/text"))
    assert "<script" not in pages
    assert_holds_the_names(html.unescape(re.sub("<[^>]*>", "", pages)))
    pictures = [ElementTree.fromstring(base64.b64decode(file.text)) for file in quiz.iter("file")]
    assert_holds_the_names("".join(text for picture in pictures for text in picture.itertext()), times=1)
    cells = [cell for row in csv.reader(Path("out/key.csv").read_text("utf-8").splitlines()) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
    assert bn("convert", write(f"var {', '.join(map(quoted, NAMES))}"), "out.svg")[0] == 0
    assert [text for text in ElementTree.parse("out.svg").getroot().itertext() if text.strip()] == NAMES


def test_dot_labels_stay_text_in_graphviz(write, bn):
    import pygraphviz

    names = [*NAMES, "\\N", "&lt;", 'a"b']
    assert bn("convert", write(f"var {', '.join(map(quoted, names))}"), "out.dot")[0] == 0
    drawn = ElementTree.fromstring(pygraphviz.AGraph("out.dot").draw(format="svg", prog="dot"))
    assert [text.text for text in drawn.findall(".//{*}text")] == names


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def opened(browser, bn):
    def opened(spec):
        assert bn("run", spec, "--steps", "-o", "out.html")[0] == 0
        page, events = browser.new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", events.append)
        page.on("console", events.append)
        page.goto(address := Path("out.html").resolve().as_uri())
        assert events == [address]
        return page

    return opened


@needs("chromium")
def test_names_stay_text_in_the_browser(hostile, opened):
    page = opened(hostile)
    assert page.locator("script").count() == 1
    assert_holds_the_names(page.text_content("main"))
    top, bottom = (page.locator("mfrac").first.locator("> mrow").nth(index).bounding_box() for index in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]


@needs("chromium")
def test_rule_tables_sort_and_filter_and_the_plot_is_coloured_by_verdict(write, opened):
    page = opened(write((SPECS / "shop.bn").read_text("utf-8") + "\nask rules() in checked"))
    table = page.locator(".live").last

    def column(index):
        return table.locator(f"tbody tr:visible td:nth-child({index})").all_inner_texts()

    for descending in (True, False):
        table.get_by_text("Count", exact=True).click()
        counts = [int(text.replace(",", "")) for text in column(3)]
        assert len(counts) == 46
        assert counts == sorted(counts, reverse=descending)
    table.locator("input").fill("SPURIOUS charcoal")
    assert set(column(7)) == {"spurious"}
    assert 0 < len(column(7)) < 46
    fills = page.eval_on_selector_all(
        ".plot circle", "all => all.map(c => [c.className.baseVal, getComputedStyle(c).fill])"
    )
    assert len({verdict for verdict, _ in fills}) == len({fill for _, fill in fills}) == len(set(map(tuple, fills))) > 2
    page.emulate_media(media="print")
    assert not table.locator("input").is_visible()


def test_results_show_themselves_in_jupyter():
    spec = bnspec.load(SPECS / "shop.bn")
    assert "<mfrac>" in spec.ask("P(Weekend | Beer)", steps=True)._repr_html_()
    assert "<ellipse" in spec.network._repr_html_()
    for result in (spec["found"], spec["found"].rules, spec["checked"]):
        assert "<circle" in result._repr_html_()
        assert "<html" not in result._repr_html_()


def test_without_graphviz_or_typst(monkeypatch, write, bn):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    monkeypatch.setitem(sys.modules, "typst", None)
    write('var "An unusually long name", B\nedge "An unusually long name" -> B\nask factorization()')
    assert "Edges: An unusually long name → B." in bn("run", "model.bn", "--steps", "--format", "html")[1]
    assert "pip install pygraphviz" in bn("convert", "model.bn", "out.svg")[2]
    assert "`pdf` extra" in bn("run", "model.bn", "-o", "out.pdf")[2]


@pytest.mark.parametrize(
    ("template", "format_name", "wanted"),
    [
        ("{% for a in answers %}{{ a.question }} is {{ a.value }}{% endfor %}", "text", "1 < 2 is True\n"),
        ("{{ title }}", "html", "&lt;b&gt; 5%\n"),
        ("{{ title }}", "latex", "\\textless{}b\\textgreater{} 5\\%\n"),
        ("\n{% block answer %}[{{ part.result }}]{% endblock %}\n", "text", "<b> 5%\n══════\n\n[= true]\n"),
        ('{% extends "report.md.jinja" %}{% block title %}!{{ super() }}{% endblock %}', "markdown", "!# \\<b\\> 5%"),
    ],
)
def test_a_template_replaces_everything_or_one_block(template, format_name, wanted, write, bn):
    write('model "<b> 5%"\nask 1 < 2')
    assert bn("run", "model.bn", "--template", write(template, "t.jinja"), "--format", format_name)[1].startswith(
        wanted
    )


@pytest.mark.parametrize(
    "line",
    [
        "{{ title.__class__.__mro__ }}",
        "{{ say.__self__.numbers }}",
        '{% include "../../model.bn" %}',
        '{% include "model.bn" %}',
        "{{ answers.clear() }}",
        "{{ titel }}",
        "{% for %}",
        "{{ 1 / 0 }}",
        "{% block answers %}{% endblock %}",
    ],
)
def test_a_faulty_or_prying_template_is_a_located_error(line, write, bn):
    status, out, err = bn("run", write("ask 1"), "--template", write(f"\n{line}\n".encode(), "t.jinja"))
    assert (status, out) == (1, "")
    assert "E118" in err
    assert "t.jinja:2:1" in err
