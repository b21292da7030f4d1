"""Input from a stranger: past each limit there is one clear error, and nothing outside is read or revealed."""

import gzip
import os
import subprocess
import sys

import polars as pl
import pytest
import xlsxwriter

from bnspec.data import files


def repeated(text, count, separator=""):
    return separator.join(text.replace("@", str(number)) for number in range(count))


CROSSED = repeated("a@", 800, ",") + " -> " + repeated("b@", 800, ",")
COMPLETE = "".join(f"N{n} -> {', '.join(f'N{m}' for m in range(n + 1, 11))}\n" for n in range(10))
REFUSED = {
    "states in all": ("model.bn", repeated("var V@: 1..100000\n", 300)),
    "1,000,000 states in all": ("model.uai", "BAYES 500 " + "100000 " * 500 + "0"),
    "table cells in all": (
        "model.bn",
        "var A: 1..5000\ncpt A = uniform\n" + repeated("var V@: 1..5000\ncpt V@ | A = uniform\n", 40),
    ),
    "edges in all": ("model.bn", f"graph g {{ {CROSSED} }}"),
    "500,000 edges in all": ("model.dagitty", "dag { {" + CROSSED.replace(",", " ").replace("->", "} -> {") + "} }"),
    "inline data in all": ("model.bn", repeated("data d@ { 100000000 * {A} }\n", 9).replace("100000000", "200000000")),
    "words and signs": ("model.bn", "ask 1\n" * 1_100_000),
    "bytes in a model file": ("model.bn.gz", gzip.compress(bytes(2**20)) * 65),
    "more than 200 mistakes": ("model.bn", "ask ?\n" * 50_000),
    "200 mistakes, and the rest": (
        "model.bn",
        repeated("var Variable@\n", 3000) + repeated("ask parents(Varable@)\n", 3000),
    ),
    "there are more than 200": ("model.bn", f"var {repeated('node@', 50, ',')}\nedge {CROSSED}"),
    "sets to compare": (
        "model.bn",
        f"data d {{ {{{repeated('I@', 21, ',')}}} }}\nmine m from d {{ min_count: 1 }}\n"
        "assert (itemsets() = itemsets()) in m",
    ),
    "ends too soon": ("model.dne", "bnet n { node A { states = (a " + "/* " * 60_000 + "); }; };"),
    "cannot be read in utf-7": ("model.xml", '<?xml version="1.0" encoding="utf-7"?>+2AA-'),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_model_past_a_limit(words, write, bn):
    name, content = REFUSED[words]
    status, out, _ = bn("check", write(content if isinstance(content, bytes) else content.encode(), name))
    assert (status, out.lower().count(words.lower())) == (1, 1), out[-2000:]


def test_paths_past_their_limit(write, bn):
    status, _, err = bn("run", write(f"graph g {{\n{COMPLETE}}}\nask dsep(N0, N10) in g {{ top: 1000000 }}"))
    assert (status, "more than 5,000 paths" in err) == (1, True)


def test_data_that_unpacks_without_end(write, bn, monkeypatch):
    monkeypatch.setattr(files, "_ANY_FILE_CELLS", 1_000_000)
    monkeypatch.setattr(files, "MAX_UNPACKED", 1_000_000)
    write(gzip.compress(b"a,b\n" * 2_000_000), "d.csv.gz")
    write(gzip.compress(bytes(2_000_000)), "d.xlsx.gz")
    pl.DataFrame({"a": [True] * 9_000_000}).write_parquet("d.parquet", row_group_size=9_000_000)
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")
    for name, words in [
        ("d.csv.gz", "from each byte"),
        ("d.parquet", "from each byte"),
        ("d.xlsx.gz", "unpacked"),
        ("far.xlsx", "reaches to XFD1048576"),
    ]:
        assert words in bn("check", write(f'data d = table("{name}")'))[1]


@pytest.mark.parametrize(
    "setting", ["ignore = " + "[" * 2000 + "]" * 2000, "strict = " + "9" * 5000], ids=["deep", "long"]
)
def test_settings_that_cannot_be_parsed(setting, write, bn):
    write(f"[tool.bnspec]\n{setting}\n", "pyproject.toml")
    assert "error[E124]" in bn("check", write("ask 1"))[1]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
class TestOnPosix:
    def test_globs_tell_nothing_about_other_folders(self, write, bn, tmp_path, monkeypatch):
        write("a,b\n", "outside/secret.csv")
        write("", "inside/in/keep")
        (tmp_path / "inside/in/link").symlink_to(tmp_path / "outside")
        monkeypatch.chdir("inside")
        for pattern in ("*/../../outside/@*", "in/*/@ecret.csv", "in/link/@*"):
            for letter in "sx":
                spec = write(f'data d = baskets("{pattern.replace("@", letter)}")', "inside/model.bn")
                assert "error[E112]" in bn("check", spec)[1]

    def test_loops_of_links(self, write, bn, tmp_path):
        write("a,b\n", "loop/d.csv")
        for name, target in [("loop/a", "."), ("loop/b", "."), ("self", "self"), ("self.bn", "self.bn")]:
            (tmp_path / name).symlink_to(target)
        write(
            f'data d = baskets("loop/**/*.csv")\ndata e = baskets("loop/{"*/" * 30}d.csv")\n'
            "assert size(d) + size(e) = 2"
        )
        assert bn("check", "model.bn", "--allow-read", "self") == (0, "", "")
        assert bn("check", "self/a.bn")[0] == bn("convert", "self.bn", "out.bif")[0] == 1

    def test_a_pipe_in_a_folder_is_passed_over(self, write, bn):
        write("ask 1", "models/a.bn")
        os.mkfifo("models/pipe.bn")
        assert bn("check", "models") == (0, "", "")

    def test_a_closed_output(self, write):
        command = [sys.executable, "-m", "bnspec", "run", write("ask 1")]
        ended = subprocess.run(command, stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
        assert (ended.returncode, ended.stderr) == (0, b"")
