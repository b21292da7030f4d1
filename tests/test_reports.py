"""Each format, read back by a real reader of it."""

import base64
import csv
import html
import json
import re
import shutil
import subprocess
import sys
import zipfile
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


def pandoc(path, *options):
    command = ["pandoc", "--from", "markdown", "--fail-if-warnings", path, *options]
    return subprocess.check_output(command, encoding="utf-8")


def elements(tree):
    """Yield every element of a tree of pandoc's."""
    if isinstance(tree, dict):
        if "t" in tree:
            yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from elements(branch)


def words_in(tree):
    return "".join(e["c"] if e["t"] == "Str" else " " for e in elements(tree) if e["t"] in ("Str", "Space"))


@needs("pandoc")
@pytest.mark.parametrize(("suffix", "locale"), [(".md", "en"), (".qmd", "pt-BR")])
@pytest.mark.parametrize("name", ["garden", "lista", "screening", "shop"])
def test_pandoc_makes_a_word_equation_of_every_formula(name, suffix, locale, bn):
    report = Path(f"out{suffix}")
    assert bn("run", SPECS / f"{name}.bn", "--steps", "--locale", locale, "-o", report)[0] == 0
    pandoc(report, "-o", "out.docx")
    with zipfile.ZipFile("out.docx") as word:
        equations = ElementTree.fromstring(word.read("word/document.xml")).findall(".//{*}oMathPara")
    assert len(equations) == report.read_text("utf-8").count("\n$$\n") / 2 > 0


@needs("pandoc")
def test_pandoc_keeps_a_number_with_a_decimal_comma_whole(write, bn):
    write("var A\ncpt A = 0.998\nask P(A)")
    assert bn("run", "model.bn", "--steps", "--locale", "pt-BR", "-o", "out.qmd")[0] == 0
    assert ">0,998</mtext>" in pandoc("out.qmd", "--to", "html", "--mathml")


def test_mathematics_has_nothing_that_markdown_on_github_would_alter(bn):
    report = bn("run", SPECS / "lista.bn", "--steps", "--format", "markdown")[1]
    formulas = re.findall(r"(?ms)^\$\$\n.*?^\$\$$", report)
    assert any(" \\\\\n" in formula for formula in formulas)
    for formula in formulas:
        # GitHub reads a formula as Markdown first, and keeps only a `\\` that ends its line.
        rest = formula.replace(" \\\\\n", "\n")
        assert html.unescape(MarkdownIt("gfm-like", {"linkify": False}).render(rest)) == f"<p>{rest}</p>\n"


@needs("pandoc")
@pytest.mark.parametrize("title", ["Prova 1", "no", 'a: "b" \\ #c', "*a* @b $c$ <d> -- 'e'...", "{{< env HOME >}}"])
def test_quarto_has_the_title_once_and_as_text_and_the_language(title, write, bn):
    assert bn("run", write(f"model {quoted(title)}\nask 1"), "--locale", "pt-BR", "-o", "out.qmd")[0] == 0
    tree = json.loads(pandoc("out.qmd", "--to", "json"))
    assert {key: words_in(value) for key, value in tree["meta"].items()} == {
        "title": title,
        "lang": "pt-BR",
        "engine": "markdown",
    }
    assert title not in words_in(tree["blocks"])
    # Quarto takes these for a shortcode, wherever one word of the title holds them.
    assert not any(re.search("{{<|>}}", e["c"]) for e in elements(tree["meta"]) if e["t"] == "Str")


@needs("pandoc")
def test_a_quarto_sheet_has_its_variant_and_a_line_for_the_name(bn):
    assert bn("exam", SPECS / "lista.bn", "--format", "quarto", "--locale", "en", "-o", "out")[0] == 0
    tree = json.loads(pandoc("out/sheet-001.qmd", "--to", "json"))
    assert words_in(tree["meta"]["subtitle"]) == "Variant 1"
    assert words_in(tree["blocks"][0]).endswith("_" * 50)


@needs("pandoc")
def test_names_stay_text_in_quarto(hostile, bn):
    assert bn("run", hostile, "--steps", "-o", "out.qmd")[0] == 0
    pandoc("out.qmd", "-o", "out.docx")
    tree = json.loads(pandoc("out.qmd", "--to", "json"))
    assert not {e["t"] for e in elements(tree)} & {"RawInline", "RawBlock", "Link", "Cite", "Quoted", "InlineMath"}
    assert_holds_the_names(words_in(tree["blocks"]), times=5)


@needs("pandoc")
@pytest.mark.parametrize("line", ["a) one", "(b) two", "iv. four", "(1) one", "Table: one", "::: note", "1. one"])
def test_a_paragraph_opens_no_list_or_caption_for_pandoc(line, write, bn):
    write(f'exercise {{\ndata d {{ {{A}} }}\ntext "{line}"\nask support({{A}}) in d\n}}')
    assert bn("run", "model.bn", "-o", "out.qmd")[0] == 0
    blocks = json.loads(pandoc("out.qmd", "--to", "json"))["blocks"]
    assert line in [words_in(block) for block in blocks if block["t"] == "Para"]


@needs("pandoc")
def test_quarto_finds_no_shortcode_in_code(write, bn):
    name = '"{{< env HOME >}}"'
    assert bn("run", write(f"var {name}\ncpt {name} = 0.5\nask P({name})"), "--steps", "-o", "out.qmd")[0] == 0
    tree = json.loads(pandoc("out.qmd", "--to", "json"))
    code = [e["c"] for e in elements(tree) if e["t"] in ("Code", "CodeBlock")]
    assert [attributes for (_, _, attributes), text in code if "{{<" in text] == [[["shortcodes", "false"]]]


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

    names = [*NAMES, "\\N", "&lt;", 'a"b', "%1", "% fat", "node", "Graph", "a\\"]
    assert bn("convert", write(f"var {', '.join(map(quoted, names))}"), "out.dot")[0] == 0
    drawn = ElementTree.fromstring(pygraphviz.AGraph("out.dot").draw(format="svg", prog="dot"))
    assert [text.text for text in drawn.findall(".//{*}text")] == names


def test_dot_keeps_a_tab_apart_from_its_escape(write, bn):
    import pygraphviz

    assert bn("convert", write('var "a\tb", "a\\tb"'), "out.dot")[0] == 0
    assert len(pygraphviz.AGraph("out.dot").nodes()) == 2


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
