"""No command loses a file."""

import errno
import itertools
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import bnspec
from bnspec.cli import tables

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals")

EXAM = "let n = random(1, 1000)\nask n + 1\n"
RULES = "data d {\n 3 * {A, B}\n {A}\n}\nmine found from d {\n min_count: 1\n min_confidence: 50%\n}\n"
ITEMSETS = RULES.replace(" min_confidence: 50%\n", "")
COIN = "var A\ncpt A = 0.5\n"


def everything(folder="."):
    return {str(path): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def listed(folder="out"):
    return sorted(path.name for path in Path(folder).iterdir() if path.name != ".bn-written.json")


def papers(count, suffix="txt"):
    return ["key.csv", *(f"{kind}-{n + 1:03}.{suffix}" for kind in ("sheet", "solution") for n in range(count))]


def forget_receipts():
    """Leave `out` as a copy that keeps only the contents of its visible files."""
    contents = {name: Path("out", name).read_bytes() for name in listed()}
    shutil.rmtree("out")
    Path("out").mkdir()
    for name, content in contents.items():
        Path("out", name).write_bytes(content)


@pytest.fixture
def refuses(bn):
    def refuses(code, command):
        before = everything()
        status, _, err = bn(*command.split())
        assert (status, code in err) == (2, True), err
        assert everything() == before

    return refuses


@pytest.fixture(params=["attributes", "manifest"])
def either_record(request, monkeypatch):
    if request.param == "manifest":
        monkeypatch.delattr(os, "setxattr", raising=False)


@pytest.mark.parametrize(
    "output",
    [
        *("top.bn", "b.txt", "./absent/../b.txt", "soft.txt", "hard.txt", "base.bn", "old.bn", "page.txt"),
        *("pyproject.toml", "sub/unread.txt", "sub/deeper.txt", "sub/missing.txt", "exercise.txt"),
    ],
)
@pytest.mark.parametrize("command", ["run top.bn", "ask top.bn 1"])
def test_no_report_replaces_what_the_spec_names(command, output, write, refuses):
    top = 'use "base.bn"\nuse "old.bn" as old\ndata d = baskets("b.txt")\n'
    write(top + 'exercise "E" {\ndata e = baskets("exercise.txt")\nask 1\n}', "top.bn")
    write('use "sub/far.bn" as far', "base.bn")
    write('use "farther.bn" as f\ndata u = baskets("unread.txt")\ndata m = baskets("missing.txt")', "sub/far.bn")
    write('data u = baskets("deeper.txt")', "sub/farther.bn")
    for name in ("b.txt", "exercise.txt", "sub/unread.txt", "sub/deeper.txt", "page.txt"):
        write("Tea,Milk\n", name)
    write(COIN, "old.bn")
    write("[project]", "pyproject.toml")
    Path("soft.txt").symlink_to("b.txt")
    Path("hard.txt").hardlink_to("b.txt")
    refuses("E801", f"{command} --template page.txt -o {output}")


def test_no_other_output_replaces_an_input(write, refuses, bn):
    write(COIN, "base.bn")
    write('use "base.bn"')
    refuses("E801", "convert model.bn base.bn")
    write("A,B\n", "key.csv")
    write('data d = baskets("key.csv")\nask count(A) in d')
    refuses("E801", "exam model.bn -o .")
    write("A,B\n", "m.itemsets.csv")
    write('data d = baskets("m.itemsets.csv")\nmine m from d { min_count: 1 }')
    refuses("E801", "run model.bn --tables . -o report.txt")
    # Converting onto a model that is no input is what was asked for.
    assert (bn("convert", "base.bn", "model.bn")[0], Path("model.bn").read_text()) == (0, "var A\n\ncpt A = 0.5\n")


def test_save_spares_the_files_that_a_network_came_from(write, monkeypatch):
    base = write(COIN + "assert P(A) = 0.5", "base.bn")
    network = bnspec.load(write('use "base.bn"').name).network
    monkeypatch.chdir(write("", "sub/base.bn").parent)
    bnspec.save(network, "base.bn")
    with pytest.raises(bnspec.SpecError, match="E801"):
        bnspec.save(network, "../base.bn")
    assert "assert" in base.read_text()


@pytest.mark.parametrize(
    ("pattern", "refused", "allowed"),
    [
        ("data/*.txt", "-o data/new.txt", "-o data/new.md"),
        ("data/*.txt", "-o link/new.txt", "-o data/sub/new.txt"),
        ("l*/*.txt", "-o data/new.txt", "-o new.txt"),
        ("**/*.txt", "-o new/er/new.txt", "-o .hidden/new.txt"),
        ("data/**", "--tables data/out", "--tables out"),
        ("*/*", "--tables out", "--tables out/deep"),
    ],
)
def test_an_output_is_never_the_next_runs_input(pattern, refused, allowed, write, refuses, bn):
    write("A,B\n", "data/a.txt")
    Path("link").symlink_to("data")
    write(f'data d = baskets("{pattern}")\nmine m from d {{ min_count: 1 }}')
    refuses("E802", f"run model.bn {refused}")
    assert bn("run", "model.bn", *allowed.split())[0] == 0


@pytest.mark.parametrize("output", ["b.bn", "new.BIF", "new.net.gz", "soft.txt", "hard.txt", "chain.txt"])
def test_no_report_goes_into_a_model(output, write, refuses):
    write("ask 1")
    write(COIN, "b.bn")
    Path("soft.txt").symlink_to("b.bn")
    Path("hard.txt").hardlink_to("b.bn")
    Path("chain.txt").symlink_to("middle.bn")
    Path("middle.bn").symlink_to(write(COIN, "blob"))
    refuses("E803", f"run model.bn --format text -o {output}")


def test_a_report_reaches_only_the_hard_links_that_are_known_to_be_no_models(write, bn):
    Path("near.txt").hardlink_to(write("old", "a.txt"))
    Path("b.txt").hardlink_to(far := write(COIN, "far/b.bn"))
    assert [bn("ask", write(""), "1", "-o", name)[0] for name in ("a.txt", "b.txt")] == [0, 0]
    assert (Path("near.txt").read_text(), far.read_text()) == (Path("b.txt").read_text(), COIN)


def test_a_report_to_standard_output_is_added_to_a_log(write):
    with write("earlier\n", "log.txt").open("a") as log:
        subprocess.run([sys.executable, "-m", "bnspec", "ask", write(""), "1", "-o", "/dev/stdout"], stdout=log)
    assert Path("log.txt").read_text().startswith("earlier\n1")


def test_a_report_cannot_take_the_place_of_a_table(write, refuses):
    write(RULES)
    refuses("E805", "run model.bn --tables out --format text -o out/found.rules.csv")


@pytest.mark.usefixtures("either_record")
def test_a_folder_holds_only_the_latest_exam(write, bn):
    write(EXAM)
    for options, expected in [
        ("--variants 3", papers(3)),
        ("--variants 2 --seed 2", papers(2)),
        ("--format html", papers(1, "html")),
        ("--format moodle", ["key.csv", "moodle.xml"]),
        ("", papers(1)),
    ]:
        assert bn("exam", "model.bn", "-o", "out", *options.split()) == (0, "", "")
        assert listed() == expected


@pytest.mark.usefixtures("either_record")
def test_the_users_own_and_edited_papers_stay(write, bn, refuses):
    assert bn("exam", write(EXAM), "-o", "out", "--variants", 3)[0] == 0
    write("edited", "out/sheet-003.txt")
    shutil.copy2("out/sheet-001.txt", "out/sheet-007.txt")
    refuses("E804", "exam model.bn -o out --variants 3")
    before = everything()
    assert (bn("exam", "model.bn", "-o", "out", "--strict")[0], everything()) == (1, before)
    status, _, err = bn("exam", "model.bn", "-o", "out")
    assert (status, listed()) == (0, sorted([*papers(1), "sheet-003.txt", "sheet-007.txt"]))
    assert "`sheet-003.txt` and `sheet-007.txt`" in err
    # Many editors save by putting a new file in the place of the old.
    write("edited", "saved").replace("out/sheet-001.txt")
    refuses("E804", "exam model.bn -o out")


def test_a_link_in_an_output_folder_is_not_written_through(write, refuses):
    write(EXAM)
    write("", "out/notes").with_name("sheet-001.txt").symlink_to(write("mine", "elsewhere.txt"))
    refuses("E804", "exam model.bn -o out")


def test_an_exam_without_receipts_can_be_written_again_and_loses_no_paper(write, bn, refuses):
    assert bn("exam", write(EXAM), "-o", "out", "--variants", 3)[0] == 0
    forget_receipts()
    refuses("E804", "exam model.bn -o out --variants 2")
    refuses("E804", "exam model.bn -o out --variants 3 --seed 2")
    assert bn("exam", "model.bn", "-o", "out", "--variants", 3) == (0, "", "")
    forget_receipts()
    for name in ("sheet-002.txt", "key.csv"):
        write(Path("out", name).read_text() + "3,edited", f"out/{name}")
    refuses("E804", "exam model.bn -o out --variants 3")


def test_a_table_that_git_has_checked_out_is_replaced(write, bn):
    assert bn("run", write(RULES), "--tables", "out")[0] == 0
    write(Path("out/found.rules.csv").read_text(), "checked-out").replace("out/found.rules.csv")
    assert bn("run", write(RULES.replace("3 *", "4 *")), "--tables", "out")[::2] == (0, "")


@pytest.mark.usefixtures("either_record")
@pytest.mark.parametrize("folder", ["out", "."])
def test_tables_replace_their_own_specs_and_no_others(folder, write, bn):
    def tables_after(text, name):
        assert bn("run", write(text, name), "--tables", folder)[::2] == (0, "")
        return [name.removesuffix(".csv") for name in listed(folder) if name.endswith(".csv")]

    write("mine", f"{folder}/notes.rules.csv")
    assert tables_after(RULES, "a.bn") == ["found.itemsets", "found.rules", "notes.rules"]
    assert tables_after(ITEMSETS, "a.bn") == ["found.itemsets", "notes.rules"]
    assert tables_after(ITEMSETS.replace("found", "b"), "b.bn") == ["b.itemsets", "found.itemsets", "notes.rules"]
    assert tables_after(RULES.replace("found", "c"), "a.bn") == ["b.itemsets", "c.itemsets", "c.rules", "notes.rules"]
    assert tables_after(ITEMSETS.replace("found", "c"), "b.bn") == ["c.itemsets", "notes.rules"]
    assert tables_after("ask 1", "b.bn") == ["notes.rules"]


def test_tables_without_receipts_are_replaced_only_if_they_are_tables(write, bn, refuses):
    assert bn("run", write(RULES), "--tables", "out")[0] == 0
    forget_receipts()
    status, _, err = bn("run", write(ITEMSETS.replace("3 *", "4 *")), "--tables", "out")
    assert (status, "W703" in err, listed()) == (0, True, ["found.itemsets.csv", "found.rules.csv"])
    write("my notes", "other/found.itemsets.csv")
    refuses("E804", "run model.bn --tables other")


def test_a_forged_manifest_removes_nothing_but_tables_of_its_folder(write, bn, monkeypatch):
    monkeypatch.delattr(os, "setxattr", raising=False)
    assert bn("run", write(ITEMSETS), "--tables", "out")[0] == 0
    (entry,) = json.loads(Path("out/.bn-written.json").read_text())
    names = ["../x.rules.csv", str(Path("y.rules.csv").resolve()), "notes.txt", "read.rules.csv"]
    for name in names:
        shutil.copy("out/found.itemsets.csv", Path("out", name))
    write(json.dumps([entry | {"name": name} for name in names]), "out/.bn-written.json")
    assert bn("run", write(ITEMSETS + 'data e = table("out/read.rules.csv")'), "--tables", "out")[0] == 0
    assert all(Path("out", name).exists() for name in names)


@pytest.mark.usefixtures("either_record")
@pytest.mark.parametrize("method", ["touch", "replace"])
def test_a_failure_at_any_step_leaves_the_report_and_the_tables_as_they_were(method, write, bn, monkeypatch):
    command = "run", "model.bn", "--tables", "out", "-o", "reports/new.txt"
    assert bn("run", write(RULES), "--tables", "out", "-o", "reports/new.txt")[0] == 0
    write(ITEMSETS.replace("3 *", "4 *"))
    before, working = everything(), getattr(Path, method)
    for step in itertools.count():
        calls = itertools.count(-step)

        def failing(*arguments, calls=calls, **options):
            if next(calls) == 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return working(*arguments, **options)

        monkeypatch.setattr(Path, method, failing)
        if bn(*command)[0] == 0:
            break
        assert everything() == before
    assert (step > 1, listed()) == (True, ["found.itemsets.csv"])


SIGNALLED = """
import itertools, os, pathlib, sys
from bnspec.cli.main import main
method, step, number = sys.argv[1], *map(int, sys.argv[2:4])
working, calls = getattr(pathlib.Path, method), itertools.count(-step)
def signalling(*arguments, **options):
    result = working(*arguments, **options)
    if next(calls) == 0:
        os.kill(os.getpid(), number)
    return result
setattr(pathlib.Path, method, signalling)
main(sys.argv[4:])
"""


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
@pytest.mark.parametrize(("method", "step"), [("touch", 2), ("replace", 1), ("replace", 8), ("unlink", 1)])
def test_a_signal_leaves_the_old_exam_or_the_new_one(method, step, number, status, write, bn):
    new = ["exam", "model.bn", "-o", "out", "--variants", "2", "--seed", "2"]
    write(EXAM)
    assert bn(*new)[0] == 0
    whole_new = everything()
    assert bn("exam", "model.bn", "-o", "out", "--variants", 3)[0] == 0
    whole_old = everything()
    stopped = subprocess.run([sys.executable, "-c", SIGNALLED, method, str(step), str(int(number)), *new])
    assert (stopped.returncode, everything()) == (status, whole_old if method == "touch" else whole_new)


@pytest.mark.parametrize("command", ["check", "fmt"])
def test_links_out_of_a_folder_are_reported_and_followed_only_when_named(command, write, bn):
    secret = write("var  secret\nask P(secret, Unknown)\n", "outside/s.bn")
    write("", "project/a.bn")
    Path("project/file.bn").symlink_to(secret)
    Path("project/folder").symlink_to(secret.parent)
    Path("project/pyproject.toml").symlink_to(write(b"secret \xff", "outside/key"))
    before = everything("outside")
    status, out, err = bn(command, "project")
    assert (status, "secret" in out + err, everything("outside")) == (1, False, before)
    assert all(words in out + err for words in ("E806", "file.bn", "W801", "folder"))
    shown = "".join(bn(command, "project", "project/folder")[1:])
    assert ("s.bn" in shown, "E806" in shown, "W801" in shown) == (True, False, False)


def test_links_within_a_folder_are_followed(write, bn):
    first, second = write("var  A", ".store/a.bn"), write("var  B", ".store/more/b.bn")
    Path("a.bn").symlink_to(first)
    Path("more").symlink_to(second.parent)
    Path("loop").symlink_to(".")
    assert bn("fmt") == (0, "reformatted more/b.bn\nreformatted a.bn\n", "")
    assert (first.read_text(), second.read_text(), Path("a.bn").is_symlink()) == ("var A\n", "var B\n", True)


@pytest.mark.parametrize("is_linked", [False, True])
def test_fmt_keeps_what_a_file_has_besides_its_text(is_linked, write, bn):
    path = write("var    A")
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o640)
    if is_linked:
        Path("twin").hardlink_to(path)
    before = path.stat()
    assert (bn("fmt", path)[0], path.read_text()) == (0, "var A\n")
    for field in ("st_uid", "st_gid", "st_mode", "st_nlink"):
        assert getattr(path.stat(), field) == getattr(before, field)


def test_fmt_keeps_extended_attributes(write, bn):
    path = write("var  A")
    try:
        os.setxattr(path, "user.note", b"kept")
    except (AttributeError, OSError):
        pytest.skip("needs extended attributes")
    assert (bn("fmt", path)[0], os.getxattr(path, "user.note")) == (0, b"kept")


def test_a_read_only_file_is_reported_and_the_next_is_formatted(write, bn):
    locked, other = write("var  A", "a.bn"), write("var  B", "b.bn")
    locked.chmod(0o444)
    status, _, err = bn("fmt")
    assert (status, "read-only" in err, locked.read_text(), other.read_text()) == (2, True, "var  A", "var B\n")


def test_a_private_file_is_private_while_it_is_written(write, bn, monkeypatch):
    assert bn("run", write(ITEMSETS), "--tables", "out")[0] == 0
    Path("out/found.itemsets.csv").chmod(0o600)
    modes = []
    monkeypatch.setattr(tables, "write_csv", lambda _, path: modes.append(stat.S_IMODE(path.stat().st_mode)))
    assert (bn("run", "model.bn", "--tables", "out")[0], modes) == (0, [0o600])
