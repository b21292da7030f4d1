"""dagitty's marks, older format and names. What is expected is what dagitty 0.3.4 does with the same text."""

import re
from pathlib import Path

import pytest

import bnspec
from bnspec.model.notation import quoted


@pytest.fixture
def read(write):
    return lambda text: bnspec.load(write(text, "a.dagitty")).network


@pytest.fixture
def warnings(write, bn):
    def warnings(text):
        status, out, _ = bn("check", write(text, "a.dagitty"))
        assert status == 0
        return re.findall(r"(?m)^warning\[(\w+)\]: (.*)", out)

    return warnings


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        *((f"dag {{ C [{word}] X -> C }}", "selected") for word in ("s", "selected", '"s"', "selected=0", "e,s")),
        *((f"dag {{ X -> {{ C [{word}] }} }}", "adjusted") for word in ("a", "adjusted", 'pos="1,2";a')),
        *((f"X E\nC {status}\n\nX C", "adjusted") for status in ("A", "A @1,2", "OA", "AU")),
        ("C A\nX 1\n\nX C", "adjusted"),
        ("X\nC S\n\nX C", "selected"),
    ],
)
def test_a_mark_that_conditions_on_a_node_gets_a_warning(text, mark, warnings):
    ((code, message),) = warnings(text)
    assert code == "W104"
    assert message.startswith(f"`C` is marked as {mark}")


@pytest.mark.parametrize("text", ["dag { A -> B [beta=.3] B [eps=1] }", "dag { A [latent=false] }", "dag { A [U] }"])
def test_an_attribute_that_means_something_else_in_dagitty_gets_one_warning(text, warnings):
    assert [code for code, _ in warnings(text)] == ["W109"]


def test_a_label_is_a_description_and_layout_is_no_variable(read, warnings):
    text = 'dag { graph [bb="0,0,1,1"] X [e,label="The dose"] Y [o] X -> Y [s,label="edge"] }'
    network = read(text)
    assert (list(network.states), network.annotations.descriptions) == (["X", "Y"], {"X": "The dose"})
    assert warnings(text) == []


@pytest.mark.parametrize(
    ("text", "parents"),
    [
        ("A E\nB O\n\nA B @1,2\nB A", {"A": ("U_A_B",), "B": ("U_A_B",), "U_A_B": ()}),
        # Once a pair has become `<->`, one more is a plain edge beside it.
        ("A E\nB O\n\nA B\nB A\nA B", {"A": ("U_A_B",), "B": ("A", "U_A_B"), "U_A_B": ()}),
        ("A\nB\nC\n\nA B", {"A": (), "B": ("A",), "C": ()}),
        ("Blood Urea E @0,1\nAge A\n\nAge Blood Urea", {"Blood Urea": ("Age",), "Age": ()}),
        ("A 1\nB 1\nC 1\n\n0 1 0\n0 0 0\n1 0 0\n", {"A": ("C",), "B": ("A",), "C": ()}),
    ],
)
def test_the_edges_of_the_older_format(text, parents, read):
    network = read(text)
    assert network.dag.parents == parents
    assert network.annotations.hidden == {"U_A_B"} & set(parents)


def test_a_matrix_of_the_wrong_size_is_an_error(write, bn):
    assert "3 entries for 2 nodes" in bn("check", write("A 1\nB 1\n\n0 1\n0", "a.dagitty"))[1]


@pytest.mark.parametrize(
    "name", ["node", "graph", "constructor", "toString", "__proto__", "a\\", 'a\\"b', "a\\\\b", "a\tb", "node\t"]
)
def test_a_name_that_dagitty_cannot_read_is_refused_or_respelt(name, write, bn):
    write(f"var {quoted(name)}, Z\nedge {quoted(name)} -> Z")
    status, _, err = bn("convert", "model.bn", "out.dagitty")
    assert (status, "E117" in err, Path("out.dagitty").exists()) == (1, True, False)
    assert bn("convert", "model.bn", "out.dagitty", "--rename")[0] == 0
    assert bn("convert", "out.dagitty", "again.dagitty") == (0, "", "")


@pytest.mark.parametrize(
    ("name", "word"),
    [
        *((name, name) for name in ("Node", "nodes", "edge", "dag", "pdag", "strict", "1", "1.5")),
        ("a\\n", '"a\\n"'),
        ('a"b', '"a\\"b"'),
        ("é", '"é"'),
    ],
)
def test_other_names_are_written_as_dagitty_reads_them(name, word, write, bn):
    assert bn("convert", write(f"var {quoted(name)}, Z\nedge {quoted(name)} -> Z"), "out.dagitty") == (0, "", "")
    assert Path("out.dagitty").read_text("utf-8") == f"dag {{\n{word}\nZ\n{word} -> Z\n}}\n"
    assert bnspec.load("out.dagitty").network.dag.parents == {name: (), "Z": (name,)}


def test_what_version_0_1_wrote_reads_the_same(read):
    network = read('dag {\ngraph [latent]\nnode\n"a\\\\"\ngraph -> node\n}\n')
    assert network.dag.parents == {"graph": (), "node": ("graph",), "a\\": ()}
    assert network.annotations.hidden == {"graph"}
