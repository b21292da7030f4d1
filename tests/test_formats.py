"""One small network, written by hand in each format. Its tables are asymmetric, so a wrong order cannot pass."""

import gzip
import random
import re
from fractions import Fraction

import pytest
from models import RandomNetwork

import bnspec
from bnspec.compiler.pipeline import compile_file

# P(C = yes | A, B) is 0.1 to 0.6, with B changing fastest.
ROWS = "0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6 0.5 0.5 0.6 0.4"
FILES = {
    "bnlearn.bif": """network unknown { }
        variable A { type discrete [ 2 ] { lo, hi }; }
        variable B { type discrete [ 3 ] { x, y, z }; }
        variable C { type discrete [ 2 ] { yes, no }; }
        probability ( A ) { table 0.25, 0.75; }
        probability ( B ) { table 0.5, 0.3, 0.2; }
        probability ( C | A, B ) {
          (lo, x) 0.1, 0.9; (hi, x) 0.4, 0.6; (lo, y) 0.2, 0.8;
          (hi, y) 0.5, 0.5; (lo, z) 0.3, 0.7; (hi, z) 0.6, 0.4;
        }""",
    "javabayes.bif": """network "x" { property made by hand; }
        // a comment
        variable "A" { type discrete[2] { "lo" "hi" }; property position = (1, 2)
        }
        variable "B" { type discrete[3] { "x" "y" "z" }; }
        variable "C" { type discrete[2] { "yes" "no" }; }
        probability ( "A" ) { /* } */ default 0.25 0.75; }
        probability ( "B" ) { table 0.5 0.3 0.2; }
        probability ( "C" "A" "B" ) { table 0.1 0.2 0.3 0.4 0.5 0.6  0.9 0.8 0.7 0.6 0.5 0.4; }""",
    "new.xml": f"""<?xml version="1.0"?>
        <!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>
        <BIF VERSION="0.3" xmlns="urn:example"><NETWORK><NAME>é</NAME>
        <VARIABLE TYPE="nature"><NAME>A</NAME><OUTCOME>lo</OUTCOME><OUTCOME>h&#105;</OUTCOME><PROPERTY/></VARIABLE>
        <VARIABLE><NAME> B </NAME><OUTCOME>x</OUTCOME><OUTCOME>y</OUTCOME><OUTCOME>z</OUTCOME></VARIABLE>
        <VARIABLE><NAME>C</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>
        <DEFINITION><FOR>A</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
        <DEFINITION><FOR>B</FOR><TABLE>0.5 <!-- 7 --> 0.3 0.2</TABLE></DEFINITION>
        <DEFINITION><FOR>C</FOR><GIVEN>A</GIVEN><GIVEN>B</GIVEN><TABLE>{ROWS}</TABLE></DEFINITION>
        </NETWORK></BIF>""",
    "old.xml": """<?XML VERSION="1.0"?>
        <BIF><NETWORK><NAME>n</NAME>
        <VARIABLE><NAME>A</NAME><TYPE>discrete</TYPE><VALUE>lo</VALUE><VALUE>hi</VALUE></VARIABLE>
        <VARIABLE><NAME>B</NAME><VALUE>x</VALUE><VALUE>y</VALUE><VALUE>z</VALUE></VARIABLE>
        <VARIABLE><NAME>C</NAME><VALUE>yes</VALUE><VALUE>no</VALUE></VARIABLE>
        <PROBABILITY><FOR>A</FOR><DEFAULT><TABLE>0.25 0.75</TABLE></DEFAULT></PROBABILITY>
        <PROBABILITY><FOR>B</FOR><TABLE>0.5 0.3 0.2</TABLE></PROBABILITY>
        <PROBABILITY><FOR>C</FOR><GIVEN>A</GIVEN><GIVEN>B</GIVEN>
        <TABLE>0.1 0.2 0.3 0.4 0.5 0.6 0.9 0.8 0.7 0.6 0.5 0.4</TABLE></PROBABILITY>
        </NETWORK></BIF>""",
    "hugin.net": """net { HR_Desc = "50% \\"done\\"; really"; node_size = (100.0 40.0); }
        discrete node A { label = "The A"; states = ("lo" "hi"); }
        node B { states = (x y z); }
        node C { states = ("yes" "no"); }
        potential (A |) { data = (0.25 0.75); }
        potential (B) { data = (0.5 0.3 0.2); }
        potential (C | A B) { data
          = (((0.1 0.9) % A=1; B=2
              (0.2 0.8) (0.3 0.7)) ((0.4 0.6) (0.5 0.5) (0.6 0.4))); }""",
    "genie.xdsl": f"""<?xml version="1.0" encoding="UTF-8"?>
        <smile version="1.0" id="n"><nodes>
        <cpt id="A"><state id="lo"/><state id="hi"/><probabilities>0.25 0.75</probabilities></cpt>
        <cpt id="B"><state id="x"/><state id="y"/><state id="z"/><probabilities>0.5 0.3 0.2</probabilities></cpt>
        <cpt id="C"><state id="yes"/><state id="no"/><parents>A B</parents><probabilities>{ROWS}</probabilities></cpt>
        </nodes><extensions><genie app="GeNIe"><submodel><node id="A"><name>The A</name></node></submodel></genie>
        </extensions></smile>""",
    "bnlearn.dsc": """belief network "unknown"
        node A { type : discrete [ 2 ] = { "lo", "hi" }; }
        node B { name : "b"; type : discrete [ 3 ] = { "x", "y", "z" }; }
        node C { type : discrete [ 2 ] = { "yes", "no" }; }
        probability ( A ) { 0.25, 0.75; }
        probability ( B ) { 0.5, 0.3, 0.2; }
        probability ( C | A, B ) {
          (0, 0) : 0.1, 0.9; (1, 0) : 0.4, 0.6; (0, 1) : 0.2, 0.8; (1, 1) : 0.5, 0.5; (0, 2) : 0.3, 0.7;
          default : 0.6, 0.4;
        }""",
    "netica.dne": """// ~->[DNET-1]->~
        bnet n { comment = "two \\
          lines; {"; visual V1 { nodefont = font {shape= "Arial"; size= 12;}; };
        node A { kind = NATURE; states = (lo, hi); parents = (); probs = (0.25, 0.75); title = "The A"; };
        node B { statetitles = ("x", "y", "z"); probs = (0.5, 0.3); };
        node C { states = (yes, no); parents = (A, B); probs = // yes no // A B
          (((0.1, 0.9), (0.2, 0.8), (0.3, 0.7)), // lo ;
           ((0.4, 0.6), (0.5, 0.5), (0.6, 0.4))); };
        node TITLE1 { kind = CONSTANT; discrete = FALSE; title = "A caption"; };
        };""",
    "contest.uai": f"c a comment\nBAYES\n3\n2 3 2\n3\n3 0 1 2\n1 1\n1 0\n\n12 {ROWS}\n3 0.5 0.3 0.2\n2 0.25 0.75\n",
}
WRITTEN = [".bn", ".bif", ".xml", ".net", ".xdsl"]


def tables(network):
    return [[float(p) for p in network.table(name).ravel()] for name in network.states]


def found_in(path):
    return [(d.code, d.span.text.strip()) for d in compile_file(path).run().diagnostics]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("saved", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()])
def test_every_format_gives_the_same_network(name, exact, saved, write, monkeypatch):
    monkeypatch.setattr("bnspec.inference.network.MAX_EXACT_VARIABLES", 32 * exact)
    spec = bnspec.load(write(saved(FILES[name]), name))
    assert spec.diagnostics == []
    assert tables(spec.network) == [[0.25, 0.75], [0.5, 0.3, 0.2], list(map(float, ROWS.split()))]
    if not name.endswith("uai"):
        assert spec.network.states == {"A": ("lo", "hi"), "B": ("x", "y", "z"), "C": ("yes", "no")}
        assert spec.ask("P(C = yes)").value == (Fraction(79, 200) if exact else pytest.approx(0.395))
    assert spec.network.annotations.descriptions == ({"A": "The A"} if "The A" in FILES[name] else {})


@pytest.mark.parametrize("name", FILES)
def test_a_row_that_is_off_is_located_in_the_foreign_file(name, write, bn):
    near, far = (write(FILES[name].replace("0.75", last), f"{last}{name}") for last in ("0.749", "0.7"))
    assert [(code, re.findall(r"[\d.]+", words)) for code, words in found_in(near)] == [("W301", ["0.25", "0.749"])]
    assert [(code, re.findall(r"[\d.]+", words)) for code, words in found_in(far)] == [("E301", ["0.25", "0.7"])]
    assert bn("convert", far, "out.bn")[0] == 1
    assert bn("convert", far, "out.bn", "--normalize")[0] == 0
    assert tables(bnspec.load("out.bn").network)[0] == [5 / 19, 14 / 19]


@pytest.mark.parametrize(
    ("name", "old", "new", "code", "where"),
    [
        ("bnlearn.bif", "(hi, x)", "(high, x)", "E202", "high"),
        ("bnlearn.bif", "(hi, x) 0.4, 0.6;", "", "E305", "C | A, B"),
        ("bnlearn.bif", "0.4, 0.6;", "1.4, -0.4;", "E302", "1.4, -0.4"),
        ("bnlearn.bif", "0.4, 0.6;", "0.4, 0.6.1;", "E115", "0.4, 0.6.1"),
        ("bnlearn.bif", "[ 3 ]", "[ 4 ]", "E115", "4"),
        ("bnlearn.bif", "variable C", "node C", "E115", "node"),
        ("bnlearn.bif", "( A ) { table", "( A | C ) { default", "E210", "C | A"),
        ("javabayes.bif", "default 0.25 0.75;", "property function max;", "E115", '"A"'),
        ("javabayes.bif", "0.5 0.3 0.2", "0.5 0.5", "E115", "0.5 0.5"),
        ("new.xml", '"nature"', '"decision"', "E116", "A"),
        ("new.xml", "<GIVEN>B", "<GIVEN>D", "E201", "D"),
        ("new.xml", "0.25", "nan", "E115", "nan 0.75"),
        ("hugin.net", "discrete node", "continuous node", "E116", "A"),
        ("hugin.net", "discrete node", "decision", "E116", "A"),
        ("hugin.net", "data = (0.25 0.75)", "data = (10 30)", "W301", "10 30"),
        ("hugin.net", "data = (0.25 0.75)", "data = (0 0)", "E301", "0 0"),
        ("hugin.net", "data = (0.25 0.75);", "", "E307", "A"),
        ("hugin.net", "data = (0.25 0.75)", "model_data = (Uniform (0, 1))", "E115", "(Uniform (0, 1))"),
        ("genie.xdsl", "</nodes>", '<utility id="U"/></nodes>', "E116", '<utility id="U"/>'),
        ("genie.xdsl", "0.25 0.75", "10 30", "E301", "10 30"),
        ("bnlearn.dsc", "(0, 2)", "(0, 3)", "E115", "3"),
        ("netica.dne", "NATURE", "DECISION", "E116", "A"),
        ("netica.dne", "probs = (0.5, 0.3)", 'equation = "B () = 1"', "E115", "B"),
        ("contest.uai", "BAYES", "MARKOV", "E115", "MARKOV"),
        ("contest.uai", "3 0 1 2", "3 0 1 3", "E115", "3"),
        ("contest.uai", "0.75", "0.75 9", "E115", "9"),
    ],
)
def test_one_mistake_gets_one_diagnostic(name, old, new, code, where, write):
    assert found_in(write(FILES[name].replace(old, new), name)) == [(code, where)]


@pytest.mark.parametrize("name", [*FILES, "graph.dagitty"])
def test_a_damaged_file_never_gives_a_traceback_or_an_error_without_a_place(name, write):
    rng, tokens = random.Random(name), re.findall(r"[\w.]+|\s+|.", FILES.get(name, DAGITTY))
    failures = 0
    for _ in range(150):
        damaged = list(tokens)
        for _ in range(rng.randint(1, 2)):
            place = rng.randint(0, len(damaged))
            damaged[place : place + rng.choice([0, 1, 2, 999])] = rng.choice(
                [[], [rng.choice(tokens)], ["99999999999"]]
            )
        outcome = compile_file(write("".join(damaged).encode(), name)).run()
        assert all(d.span and d.line and d.hint for d in outcome.diagnostics)
        failures += outcome.failed
    assert failures > 50


def test_gzip_letter_case_and_xml_under_another_extension(write):
    assert bnspec.load(write(gzip.compress(FILES["bnlearn.bif"].encode()), "NET.BIF.gz")).network.tables
    assert bnspec.load(write(FILES["new.xml"], "weka.bif")).network.tables
    assert bnspec.load(write(FILES["genie.xdsl"], "genie.xml")).network.tables


def test_xml_is_read_in_the_encoding_that_it_declares(write):
    text = FILES["genie.xdsl"].replace("UTF-8", "ISO-8859-1").replace('"lo"', '"pão"')
    assert bnspec.load(write(text.encode("latin-1"), "a.xdsl")).network.states["A"] == ("pão", "hi")


@pytest.mark.parametrize(
    "doctype", ['[ <!ENTITY e "lo"> ]', '[ <!ENTITY e SYSTEM "entity.txt"> ]', 'SYSTEM "declarations.dtd"']
)
def test_xml_expands_no_entity_and_reads_no_other_file(doctype, write):
    write("lo", "entity.txt")
    write('<!ENTITY e "lo">', "declarations.dtd")
    text = FILES["new.xml"].replace("[ <!ELEMENT BIF ( NETWORK )*> ]", doctype)
    with pytest.raises(bnspec.SpecError, match="uses an entity"):
        bnspec.load(write(text.replace(">lo<", ">&e;<"), "a.xml"))


def test_deterministic_nodes_list_a_state_for_each_row(write):
    genie = re.sub(
        '<cpt id="C">(.*</parents>).*</cpt>', r'<deterministic id="C">\1@</deterministic>', FILES["genie.xdsl"]
    )
    netica = re.sub(r"probs = // yes[^}]*", "functable = ((yes, no, no), (no, #1, #0));", FILES["netica.dne"])
    genie = genie.replace("@", "<resultingstates>yes no no no no yes</resultingstates>")
    for path in (write(genie, "a.xdsl"), write(netica, "a.dne")):
        assert tables(bnspec.load(path).network)[2][::2] == [1, 0, 0, 0, 0, 1]


def test_noisy_max_takes_the_strongest_effect(write):
    node = """<noisymax id="M"><state id="big"/><state id="small"/><state id="off"/><parents>B A</parents>
        <strengths>2 0 1 0 1</strengths>
        <parameters>.6 .3 .1  .1 .4 .5  0 0 1   .2 .2 .6  0 0 1   0 .1 .9</parameters></noisymax></nodes>"""
    spec = bnspec.load(write(FILES["genie.xdsl"].replace("</nodes>", node), "a.xdsl"))
    assert spec.ask("P(M = off | B = z, A = lo)").value == Fraction("0.054")
    assert spec.ask("P(M = big | B = x, A = lo)").value == 1 - Fraction("0.72")
    assert spec.ask("P(M = small | B = y, A = hi)").value == Fraction("0.1")


DAGITTY = """dag {
    bb="-3,-0.5,2,1.2"
    E [exposure,pos="-2,1"]; L [latent]
    E <-> Z [pos="1,-1"]
    Z <-> D
    L -> {"a b" D} <- E
}"""


def test_a_hidden_cause_is_in_no_separator_or_adjustment_set(write, passes, bn):
    write(DAGITTY, "m.dagitty")
    assert bn("convert", "m.dagitty", "copy.bn")[0] == bn("convert", "copy.bn", "copy.dagitty")[0] == 0
    for name in ("m.dagitty", "copy.bn", "copy.dagitty"):
        passes(f"""
            use "{name}"
            assert parents(D) = {{E, L, U_D_Z}} and children(E) = {{D, "a b"}}
            assert adjustment(E, D) = {{}} and adjustment(E, Z) = none
            assert separator("a b", D) = none
            assert dsep(Z, L) and not dsep(Z, L | D)
        """)
    assert "E <-> Z" in write("", "other").with_name("copy.dagitty").read_text()


def test_dagitty_in_lines_and_edges_without_a_direction(write):
    network = bnspec.load(write("A E @0,1\nB%20b U @1,1\nC O @2,2\n\nA C @1,1\nB%20b A C\n", "old.dagitty")).network
    assert network.dag.parents == {"A": ("B b",), "B b": (), "C": ("A", "B b")}
    assert network.annotations.hidden == {"B b"}
    assert found_in(write("pdag { A @-@ B }", "a.dagitty")) == [("E115", "@-@")]
    assert found_in(write("dag { A -> B -> A }", "a.dagitty")) == [("E210", "B -> A")]


@pytest.mark.parametrize("suffix", WRITTEN)
@pytest.mark.parametrize("seed", range(4))
def test_what_is_written_reads_back(suffix, seed, load):
    network = load(RandomNetwork(random.Random(seed), 6).text).network
    bnspec.save(network, f"copy{suffix}")
    copy = bnspec.load(f"copy{suffix}").network
    assert (copy.states, copy.dag.parents) == (network.states, network.dag.parents)
    assert copy.marginals() == {name: pytest.approx(its, rel=1e-12) for name, its in network.marginals().items()}


@pytest.mark.parametrize("suffix", [*WRITTEN, ".dagitty"])
@pytest.mark.parametrize("name", ["a b", "<5", 'a"b', "a\\", "]]>", "é & 収", "x,y", "a//b", "%", " a", "node", "1"])
def test_a_name_is_kept_or_reported(suffix, name, write, bn):
    word = bnspec.model.notation.quoted(name)
    write(f"var {word}: {word}, b\nvar C\ncpt {word} = uniform\ncpt C | {word} {{\n{word}: 0.25\nb: 0.5\n}}")
    status, _, err = bn("convert", "model.bn", f"copy{suffix}")
    if status:
        assert f"cannot hold the name `{name}`" in err
        status, _, err = bn("convert", "model.bn", f"copy{suffix}", "--rename")
        name = re.search(r"was written as `(\w+)`", err)[1]
    copy = bnspec.load(f"copy{suffix}").network
    assert (status, list(copy.states)) == (0, [name, "C"])
    assert suffix == ".dagitty" or copy.posterior("C")["true"] == 0.375


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", [".bif", ".bifxml", ".net", ".xdsl"])
def test_the_peers_read_what_is_written(suffix, write):
    import pyagrum
    from pgmpy import readwrite
    from pgmpy.inference import VariableElimination

    bnspec.save(bnspec.load(write(FILES["bnlearn.bif"], "a.bif")).network, path := f"copy{suffix}")
    reader = getattr(readwrite, suffix[1:].upper().replace("BIFXML", "XMLBIF") + "Reader")
    assert VariableElimination(reader(path).get_model()).query(["C"]).values[0] == pytest.approx(0.395)
    # pyAgrum reverses the parents of an .xdsl file.
    if suffix != ".xdsl":
        assert pyagrum.getPosterior(pyagrum.loadBN(path), target="C")[0] == pytest.approx(0.395)


@pytest.mark.parametrize("suffix", [".bif", ".bifxml", ".net", ".xdsl", ".uai"])
def test_what_pyagrum_writes_is_read_in_its_own_order(suffix, write):
    import pyagrum

    pyagrum.saveBN(pyagrum.loadBN(str(write(FILES["bnlearn.bif"], "a.bif"))), f"theirs{suffix}")
    spec = bnspec.load(f"theirs{suffix}")
    marginals = {
        spec.network.annotations.descriptions.get(name, name): p for name, p in spec.network.marginals().items()
    }
    assert next(iter(marginals["C"].values())) == pytest.approx(0.395)
    assert [d.code for d in spec.diagnostics] == ["W101"] * (suffix in (".xdsl", ".uai"))


def test_a_structure_is_not_written_where_tables_are_needed(write, bn, tmp_path):
    write("var A, B\nedge A -> B")
    write("old", "out.bif")
    status, _, err = bn("convert", "model.bn", "out.bif")
    assert (status, (tmp_path / "out.bif").read_text()) == (1, "old")
    assert "needs probability tables" in err
    assert bn("convert", "model.bn", "out.dot")[0] == 0
    assert '"A" -> "B"' in (tmp_path / "out.dot").read_text()


@pytest.mark.parametrize("short", [True, False])
def test_plain_runs_mean_what_the_parser_would_make_of_them(short, write, monkeypatch):
    """A comment at the end of each line keeps it from being read in bulk."""
    monkeypatch.setattr("bnspec.inference.network.MAX_EXACT_VARIABLES", 0)
    rng = random.Random(short)
    labels = ["a, true", '"b c", false', "7, true", "a, false", '"b c", true', "7, false"]
    rows = ["0.1, 0.9", "0.999999999, 1e-9", "1, 0", "1e-5, 0.99999", "0.5, 0.5", "0.25, 0.75"]
    body = "".join(
        f"  {label}: {row.split(',')[0] if short else row}\n" for label, row in zip(labels, rows, strict=True)
    )
    text = f'var A: a, "b c", 7\nvar B, C\ncpt A = uniform\ncpt B = 0.3\ncpt C | A, B {{\n{body}}}\n'
    tokens = re.findall(r"[\w.]+|\s|.", text)

    def outcome(text):
        spec = compile_file(write(text.encode()))
        found = [(d.code, d.line) for d in spec.diagnostics]
        return found or [f"{p:.14g}" for table in tables(spec.network) for p in table]

    assert outcome(text)[-12:][:2] == ["0.1", "0.9"]
    for _ in range(400):
        assert outcome(text) == outcome(text.replace("\n", " #\n")), text
        damaged, place = list(tokens), rng.randrange(len(tokens))
        damaged[place : place + rng.randint(0, 2)] = rng.choice([[], [rng.choice(tokens)], ["else"], ["1."], ["07"]])
        text = "".join(damaged)


def test_an_address_in_a_property_is_no_comment(write):
    text = "variable A { type discrete [2] {y, n}; }\nprobability (A) { property url = x://y.z; table 0.25 0.75; }"
    assert bnspec.load(write(text, "a.bif")).network.posterior("A") == {"y": 0.25, "n": 0.75}


def test_a_missing_netica_row_is_not_taken_for_omitted_states(write, bn):
    text = """bnet n { node A { states = (a, b); probs = (0.5); };
    node B { states = (y, n); parents = (A); probs = (ROWS); }; };"""
    short = write(text.replace("ROWS", "(0.25), (0.75)"), "short.dne")
    assert bnspec.load(short).network.posterior("B", {"A": "b"}) == {"y": 0.75, "n": 0.25}
    assert "has 2 numbers, and needs 4" in bn("check", write(text.replace("ROWS", "(0.25, 0.75)"), "cut.dne"))[1]


def test_hugin_intervals_without_quotes_and_a_repeated_table(write, bn):
    text = "net {} node A { states = ([0;0.5[ [0.5;1] ); } potential (A) { data = (-1e-17 1); }"
    assert bnspec.load(write(text, "a.net")).network.posterior("A") == {"[0;0.5[": 0, "[0.5;1]": 1}
    assert "`data` is given twice" in bn("check", write(text.replace("1); }", "1); data = (1 0); }"), "b.net"))[1]


def test_xml_with_spelt_out_line_ends(write):
    text = """<?xml version="1.0"?><BIF><NETWORK>
    <VARIABLE><NAME>Pão</NAME><OUTCOME>y</OUTCOME><OUTCOME>n</OUTCOME></VARIABLE>
    <DEFINITION><FOR>Pão</FOR><TABLE>0.25&#13;
    0.75</TABLE></DEFINITION></NETWORK></BIF>"""
    assert bnspec.load(write(text, "a.xml")).network.posterior("Pão") == {"y": 0.25, "n": 0.75}


def test_dagitty_marks_with_values_and_a_node_confounded_with_itself(write, bn):
    network = bnspec.load(write("dag { A [latent=false] B [latent] A -> B }", "a.dagitty")).network
    assert network.annotations.hidden == {"B"}
    assert "joins `A` to itself" in bn("check", write("dag { A <-> A }", "b.dagitty"))[1]


def test_one_allowed_folder_is_not_a_list_of_letters(write, tmp_path, monkeypatch):
    write("var A", "outside/a.bn")
    spec = tmp_path / write('use "../outside/a.bn"', "inside/model.bn")
    monkeypatch.chdir(spec.parent)
    assert list(bnspec.load(spec, allow_read=str(tmp_path / "outside")).network.states) == ["A"]
    with pytest.raises(bnspec.SpecError):
        bnspec.load(spec, allow_read=str(tmp_path / "elsewhere"))


def test_renaming_keeps_a_large_noisy_or_as_a_rule(write, bn):
    parents = ", ".join(f'"X {n}"' for n in range(40))
    priors = "".join(f'cpt "X {n}" = 0.1\n' for n in range(40))
    model = write(f"var Y, {parents}\n{priors}cpt Y | {parents} = noisy_or({', '.join(['0.5'] * 40)})")
    assert bn("convert", model, "copy.xdsl", "--rename")[0] == 0
    assert bnspec.load("copy.xdsl").network.posterior("Y")["false"] == pytest.approx(0.95**40)
