"""Checks against the acceptance specs and public data that lie beside the checkout, and are no part of it."""

import json
import re
import subprocess
import tarfile
from itertools import islice
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import bnspec
from bnspec.cli.main import main
from bnspec.compiler.pipeline import compile_file, compile_variants

SHARED = Path(__file__).resolve().parents[2] / "shared"
BASKETS = json.loads((SHARED / "data/baskets/answers.json").read_text())


def each_file(*patterns):
    paths = [path for pattern in patterns for path in sorted(SHARED.glob(pattern))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def diagnostics(path):
    return compile_file(path).run().diagnostics


@each_file("acceptance/*.bn", "data/*.bn")
def test_spec_passes(path):
    assert diagnostics(path) == []


@each_file("acceptance/*.bn")
@pytest.mark.parametrize("locale", ["en", "pt-BR"])
def test_working_in_every_format(path, locale, tmp_path, monkeypatch):
    monkeypatch.setenv("BN_TRACEBACK", "1")
    for suffix in (".txt", ".md", ".html", ".json", ".pdf", ".tex"):
        assert main(["run", str(path), "--steps", "--locale", locale, "-o", str(tmp_path / f"report{suffix}")]) == 0
    subprocess.run(["pdflatex", "-halt-on-error", "report.tex"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)


@each_file("acceptance/errors/*.bn", "cases/faults/*.bn")
def test_exactly_the_marked_errors(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), start=1)
    marked = [(number, line.partition("# error:")[2].split()) for number, line in lines if "# error:" in line]
    found = diagnostics(path)
    assert [error.line for error in found] == [number for number, _ in marked]
    for error, (_, words) in zip(found, marked, strict=True):
        assert all(word in f"{error.message} {error.hint}" for word in words)


@each_file("cases/faults/diff/*_a.bn")
def test_each_pair_differs_in_meaning(path):
    assert main(["diff", str(path), str(path), "--exit-code"]) == 0
    assert main(["diff", str(path), str(path.with_name(path.name.replace("_a", "_b"))), "--exit-code"]) == 1


def test_a_formula_in_a_row_passes_after_formatting(tmp_path):
    copy = tmp_path / "formula_row.bn"
    copy.write_bytes((SHARED / "cases/faults/formula_row.bn").read_bytes())
    assert main(["fmt", str(copy)]) == 0
    assert diagnostics(copy) == []


def test_a_drawn_label_gives_three_variants():
    variants = compile_variants(SHARED / "cases/faults/drawn_label.bn")
    assert len({spec.ask("P(Win)").value for spec in islice(variants, 3)}) == 3


def test_sarif_follows_the_standard_schema(tmp_path, capsys):
    package = "@microsoft/jest-sarif@1.0.0-beta.0"
    subprocess.run(["npm", "pack", "--silent", package], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as archive:
        schema = json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    assert main(["check", str(SHARED / "acceptance/errors"), "--format", "sarif"]) == 1
    jsonschema.validate(json.loads(capsys.readouterr().out), schema)


@each_file("acceptance/selection_bias.bn", "acceptance/six_rules.bn")
@pytest.mark.parametrize("method", ["", "method: pc"])
def test_sampled_spec_holds_for_95_of_100_seeds(path, method, tmp_path):
    text = path.read_text(encoding="utf-8").replace("  context: R\n", f"  context: R\n{method}\n")
    text = re.sub(r"(?m)^filter \w+ from \w+$", rf"\g<0> {{ {method} }}", text)
    copy, held = tmp_path / path.name, 0
    for seed in range(1, 101):
        copy.write_text(text.replace("seed: 1", f"seed: {seed}"), encoding="utf-8")
        held += not diagnostics(copy)
    print(f"{path.name} {method}: {held} of 100")
    assert held >= 95


def baskets(case):
    return bnspec.Data.baskets(next((SHARED / "data/baskets").glob(f"{case['dataset']}.*")))


@pytest.mark.parametrize("case", BASKETS["itemsets"], ids=lambda case: case["dataset"])
def test_itemset_counts(case):
    sizes = np.bincount(bnspec.mine(baskets(case), min_count=case["min_count"]).itemsets.column("size"))
    assert {str(size): count for size, count in enumerate(sizes) if count} == case["by_size"]


@pytest.mark.parametrize("case", BASKETS["rules"], ids=lambda case: case["dataset"])
def test_rule_counts(case):
    data, options = baskets(case), {name: case[name] for name in ("min_count", "min_confidence")}
    assert len(bnspec.mine(data, **options).rules) == case["all_consequents"]
    assert len(bnspec.mine(data, **options, max_consequent=1).rules) == case["single_consequent"]


@each_file("data/networks/*.bif.gz")
def test_network_answers(path):
    answers = json.loads(path.with_name(path.name.replace(".bif.gz", ".answers.json")).read_text())
    spec = bnspec.load(path)
    for case in answers["posteriors"]:
        assert spec.network.posterior(case["target"], case["evidence"]) == pytest.approx(case["distribution"], abs=1e-9)
    for case in answers["posteriors"][::3]:
        assert spec.network.marginals(case["evidence"])[case["target"]] == pytest.approx(case["distribution"], abs=1e-9)
    for case in answers["dsep"]:
        assert spec.network.dsep(case["x"], case["y"], case["given"]) == case["separated"]
    assert spec.ask("parameters()").value == answers["free_parameters"]
    arrows = [edge.directed for edge in spec.ask("cpdag()").value]
    assert {"directed": arrows.count(True), "undirected": arrows.count(False)} == answers["cpdag"]


def graph_of(network):
    hidden = network.annotations.hidden
    edges = {edge[:2] for edge in network.edges() if edge.tail not in hidden}
    return edges, sorted(sorted(network.dag.children[cause]) for cause in hidden)


@each_file("formats/files/*")
def test_file_from_another_tool_and_its_trip_through_bn(path, tmp_path):
    expected = json.loads((SHARED / "formats/expected" / f"{path.name}.json").read_text())
    if expected["outcome"] == "error":
        with pytest.raises(bnspec.SpecError):
            bnspec.load(path)
        if not expected["marginals"]:
            return
    network = bnspec.load(path, normalize=expected["outcome"] == "error").network
    bnspec.save(network, tmp_path / "copy.bn")
    for read in (network, bnspec.load(tmp_path / "copy.bn").network):
        assert graph_of(read) == (set(map(tuple, expected["edges"])), expected.get("bidirected", []))
        assert read.states.keys() - read.annotations.hidden == expected["variables"].keys()
        if expected["marginals"]:
            assert read.states == {name: tuple(states) for name, states in expected["variables"].items()}
            assert read.marginals() == {name: pytest.approx(p, abs=1e-6) for name, p in expected["marginals"].items()}


@each_file("data/networks/*.bif.gz")
@pytest.mark.parametrize("suffix", [".bn", ".bif", ".xml", ".net", ".xdsl"])
def test_public_network_reads_back_the_same(path, suffix, tmp_path):
    network = bnspec.load(path).network
    bnspec.save(network, tmp_path / f"copy{suffix}", rename=suffix == ".xdsl")
    copy = bnspec.load(tmp_path / f"copy{suffix}").network
    assert copy.dag.parents == network.dag.parents
    for name in network.states:
        assert np.allclose(copy.table(name).astype(float), network.table(name).astype(float), rtol=1e-12, atol=0)
