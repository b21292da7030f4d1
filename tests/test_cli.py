import csv
import json
import os
import re
import select
import signal
import string
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest

import bnspec

SPECS = Path(__file__).parents[1] / "specs"
SNAPSHOTS = Path(__file__).parent / "snapshots"


@pytest.mark.parametrize("name", ["garden.txt", "graphs.md", "padaria.txt", "shop.txt", "till.md"])
def test_reports_match_their_snapshots(name, bn):
    """To accept a change, run `bn run specs/NAME.bn -o tests/snapshots/NAME.EXT` and read the difference."""
    assert bn("run", SPECS / f"{Path(name).stem}.bn", "-o", name) == (0, "", "")
    assert Path(name).read_text(encoding="utf-8") == (SNAPSHOTS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "locale"), [("lista.txt", "pt-BR"), ("lista.md", "en"), ("screening.tex", "en")])
def test_working_matches_its_snapshot(name, locale, bn):
    """As above, with `--steps --locale LOCALE`."""
    assert bn("run", SPECS / f"{Path(name).stem}.bn", "--steps", "--locale", locale, "-o", name) == (0, "", "")
    assert Path(name).read_text(encoding="utf-8") == (SNAPSHOTS / name).read_text(encoding="utf-8")


def test_an_error_shows_its_span_under_the_line(write, bn):
    write("var 收入, Rain\nask dsep(收入,\tRian)\n")
    assert bn("check", "model.bn") == (
        1,
        "error[E201]: unknown variable `Rian`\n"
        " --> model.bn:2:14\n"
        "  |\n"
        "2 | ask dsep(收入,    Rian)\n"
        "  |                   ^^^^\n"
        "  = hint: did you mean `Rain`?\n"
        "\n"
        "Found 1 error.\n",
        "",
    )


def test_check_goes_on_past_a_bad_file_and_fails_on_an_empty_folder(write, bn):
    write(b"var Caf\xe9", "models/a.bn")
    write("assert 1 = 2", "models/deep/b.bn")
    write("", "empty/notes.txt")
    status, out, _ = bn("check", "models", "empty", "absent.bn", "--format", "json")
    found = {(Path(d["file"]).name, d["code"], d["line"], d["column"]) for d in json.loads(out)["diagnostics"]}
    assert status == 1
    assert found == {
        ("a.bn", "E111", 1, 8),
        ("b.bn", "E401", 1, 8),
        ("empty", "E110", 1, 1),
        ("absent.bn", "E110", 1, 1),
    }


def test_json_values(bn):
    questions = [
        "P(Rain)",
        "P(Shoes)",
        "dsep(Sky, Wet)",
        "separator(Sky, Rain)",
        "1/0",
        "parents(Wet)",
        "map(Sky, Rain)",
    ]
    status, out, _ = bn("ask", SPECS / "garden.bn", *questions, "--format", "json")
    answers = json.loads(out)["answers"]
    assert status == 0
    assert [answer["question"] for answer in answers] == questions
    assert [answer["value"] for answer in answers] == [
        *(0.3, {"boots": 0.5, "sandals": 0.5}, False, None, "inf"),
        *(["Sprinkler", "Rain"], ["Sky = clear", "not Rain"]),
    ]


def test_top_and_sort_pick_rows_and_say_how_many_there_are(write, bn):
    rows = "5 * {A, B, C, D, E}\n 4 * {A, B}\n 3 * {A}"
    asks = "ask itemsets() in m {\n top: 2\n sort: count\n}\nask itemsets() in m"
    write(f"data d {{\n{rows}\n}}\nmine m from d {{ min_count: 1 }}\n{asks}")
    picked, whole = json.loads(bn("run", "model.bn", "--format", "json")[1])["answers"]
    assert (picked["value"], picked["total"], len(whole["value"])) == ([["A"], ["B"]], 31, 31)
    assert "Showing 20 of 31 rows. `--tables DIR` writes them all." in bn("run", "model.bn")[1]


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("1/3", "= 1/3 ≈ 0.3333"),
        ("1/8 { digits: 2 }", "= 1/8 ≈ 0.13"),
        ("12345", "= 12,345"),
        ("0.00059224", "= 7403/12500000 ≈ 0.0005922"),
        ("1e-30 / 3", "≈ 3.333e-31"),
        ("-1/0", "= -inf"),
    ],
)
def test_numbers_are_rounded_half_up_and_say_when_they_are(question, shown, write, bn):
    assert bn("run", write(f"ask {question}"))[1].rstrip().endswith(shown)


def test_ask_answers_what_it_can_and_locates_the_rest(bn):
    status, out, err = bn("ask", SPECS / "screening.bn", "P(Ill)", "P(Il)")
    assert (status, out) == (1, "P(Ill) = 1/100 = 0.01\n")
    assert "<question 2>:1:3" in err


def test_a_failed_run_leaves_the_old_report_alone(write, bn):
    report = write("old", "report.md")
    assert bn("run", write("ask 1\nassert 1 = 2"), "-o", report)[0] == 1
    assert report.read_text() == "old"
    assert bn("run", write("ask 1"), "-o", report / "below.md")[0] == 2
    assert sorted(path.name for path in Path().iterdir()) == ["model.bn", "report.md"]


def test_tables_hold_every_row(bn):
    assert bn("run", SPECS / "shop.bn", "--tables", "out")[0] == 0
    tables = {path.name: list(csv.DictReader(path.read_text("utf-8").splitlines())) for path in Path("out").iterdir()}
    assert {name: len(rows) for name, rows in tables.items()} == {
        "found.itemsets.csv": 33,
        "found.rules.csv": 46,
        "checked.rules.csv": 46,
        "checked.edges.csv": 5,
    }
    assert {"from": "Pasta", "to": "Sauce", "directed": "true"} in tables["checked.edges.csv"]
    row = next(r for r in tables["checked.rules.csv"] if (r["antecedent"], r["consequent"]) == ("Charcoal", "Beer"))
    assert (row["verdict"], row["given"], row["count"]) == ("spurious", "Weekend", "1566")


def test_users_text_stays_text(write, bn):
    write("""
        model "<script>\x1b[2J"
        data "../d" { 2 * {"=1+1", "A|B", "*a*", "{{ 7*7 }}", "a, b"} }
        mine "../m" from "../d" { min_count: 1 }
        ask itemsets(1) in "../m"
    """)
    _, out, _ = bn("run", "model.bn", "--format", "markdown", "--tables", "out")
    assert not re.search(r"(?<!\\)[<*]|A\|B|\x1b|49", out)
    assert "\x1b" not in bn("run", "model.bn")[1]
    (table,) = Path("out").iterdir()
    singles = {row[0] for row in csv.reader(table.read_text("utf-8").splitlines()) if row[1] == "1"}
    assert singles == {"'=1+1", "A|B", "*a*", '"{{ 7*7 }}"', '"a, b"'}


def test_the_same_bytes_whatever_the_hash_seed():
    def report(seed):
        command = [sys.executable, "-m", "bnspec", "run", SPECS / "shop.bn", "--format", "json"]
        return subprocess.run(
            command, env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True, check=True
        ).stdout

    assert report("1") == report("2")


def test_bad_usage_exits_with_two(bn):
    with pytest.raises(SystemExit, match="2"):
        bn("run")


def test_every_locale_has_every_phrase_with_the_same_fields():
    def shape(path):
        def fields(phrase):
            last = phrase[-1] if isinstance(phrase, list) else phrase
            return {name for _, name, _, _ in string.Formatter().parse(last) if name}

        words = tomllib.loads(path.read_text(encoding="utf-8"))
        return {(table, key): fields(phrase) for table, entries in words.items() for key, phrase in entries.items()}

    folder = Path(bnspec.__file__).parent / "locales"
    assert all(shape(path) == shape(folder / "en.toml") for path in folder.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal_and_stops_on_ctrl_c(write):
    import pty

    rows = (np.flatnonzero(row) for row in np.random.default_rng(1).random((100_000, 80)) < 0.6)
    write("".join(" ".join(map(str, row.tolist())) + "\n" for row in rows), "dense.dat")
    write('data d = baskets("dense.dat")\nmine m from d {\n min_support: 2%\n limit: 1000000000\n}')
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "bnspec", "run", "model.bn", "-o", "report.txt"]
    process = subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm", "COLUMNS": "100"})
    try:
        os.close(terminal)
        shown, deadline = b"", time.monotonic() + 40
        while b"mining itemsets" not in shown:
            assert (
                select.select([screen], [], [], max(deadline - time.monotonic(), 0))[0] and time.monotonic() < deadline
            )
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(15) == 130
    finally:
        process.kill()
    os.close(screen)
    assert not Path("report.txt").exists()


def test_a_report_is_not_written_as_a_spreadsheet(write, bn, capsys):
    with pytest.raises(SystemExit):
        bn("run", write("ask 1"), "-o", "rules.csv")
    assert "--tables DIR" in capsys.readouterr().err


def test_a_name_with_a_space_gets_a_hint(write, bn):
    assert '`"Hot chocolate"`' in bn("ask", write("var A"), "P(Hot chocolate)")[2]
