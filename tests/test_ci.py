import json
import os
import re
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
import yaml

from bnspec.diagnostics.catalogue import entries

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def repository(write):
    write('var A\ncpt A = 0.5\nlet n = 1\nassert P(A) = 0.5\nassert P(A) = 1, "50% ]]>\x1b ::error::"', "models/a,b.bn")
    write("var 收入, 收入\nassert P(收入) = 1", "models/broken.bn")
    write("var A", "models/sound.bn")


def test_github_annotations(bn):
    status, out, _ = bn("check", Path("models").resolve(), "--format", "github")
    assert status == 1
    assert [line.split("::")[1] for line in out.splitlines()] == [
        "warning file=models/a%2Cb.bn,line=3,endLine=3,col=5,endColumn=6,title=W201",
        "error file=models/a%2Cb.bn,line=5,endLine=5,col=8,endColumn=16,title=E401",
        "error file=models/broken.bn,line=1,endLine=1,col=9,endColumn=11,title=E203",
    ]
    assert "50%25 ]]>\\x1b" in out


def test_an_annotation_starts_with_its_place(bn):
    # Past the tenth, GitHub logs only the message.
    messages = [line.split("::")[2] for line in bn("check", "models", "--format", "github")[1].splitlines()]
    assert [message.split(" ")[0] for message in messages] == [
        "models/a,b.bn:3:5:",
        "models/a,b.bn:5:8:",
        "models/broken.bn:1:9:",
    ]


def test_sarif(bn):
    (run,) = json.loads(bn("check", "models", "--format", "sarif")[1])["runs"]
    assert [(r["level"], run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"]) for r in run["results"]] == [
        ("warning", "W201"),
        ("error", "E401"),
        ("error", "E203"),
    ]
    (place,), (first,) = (run["results"][2][key] for key in ("locations", "relatedLocations"))
    assert place["physicalLocation"]["artifactLocation"] == {"uri": "models/broken.bn"}
    assert [at["physicalLocation"]["region"]["startColumn"] for at in (place, first)] == [9, 5]


def test_sarif_has_what_github_requires(write, bn):
    write(" a\nb\n  \t\tc\n d", "models/words.bn")
    (run,) = json.loads(bn("check", "models", "--format", "sarif")[1])["runs"]
    for rule in run["tool"]["driver"]["rules"]:
        assert entries()[rule["id"]].explanation in rule["help"]["text"] != ""
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
    # These are what GitHub's upload action gives the two lines that have errors.
    assert [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"][3:]] == [
        "271789c17abda88f:1",
        "54703d4cd895b18:1",
    ]


def test_sarif_tells_equal_lines_apart_and_keeps_errors_at_the_limit(write, bn, monkeypatch):
    write("assert 1 = 2\n" * 20, "same.bn")
    results = json.loads(bn("check", "same.bn", "--format", "sarif")[1])["runs"][0]["results"]
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results}) == 20
    monkeypatch.setattr("bnspec.emit.sarif._MOST_RESULTS", 2)
    results = json.loads(bn("check", "models", "--format", "sarif")[1])["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["E401", "E203"]


def test_sarif_names_a_linked_file_by_its_own_path(bn):
    Path("linked").symlink_to("models")
    (result,) = json.loads(bn("check", "linked/broken.bn", "--format", "sarif")[1])["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "models/broken.bn"}


def workflow_commands(log):
    """Return the lines in which GitHub's runner would look for a command."""
    return [line for line in log.splitlines() if line.lstrip().startswith("::") or "##[" in line]


@pytest.mark.parametrize("name", ["::error::x", "\u00a0 ::error::x", "a ##[error]x", "word " * 21 + "::error::x" * 9])
def test_a_name_starts_no_workflow_command(name, write, bn):
    model = f"""
        model "{name}"
        var "{name}" as "{name}": "{name}", b
        cpt "{name}" = 0.5, 0.5
        data d {{ 2 * {{"{name}", b}} }}
        mine m from d {{ min_count: 1 }}
        ask "{name}": P("{name}")
        ask rules() in m
        exercise "{name}" {{
          text "{name}"
          ask "{name}": 1
        }}
        assert 1 = 2,   "{name}"
        """
    write(model)
    write(model.replace("0.5, 0.5", "0.1, 0.9").replace("assert", "#"), other := f"{name[-20:]}.bn")
    write(f'use "{other}"\nvar "{name}"', "user.bn")
    for command in [
        ("run", "model.bn", "--steps"),
        ("run", "model.bn", "--steps", "--format", "markdown"),
        ("run", "model.bn", "--template", write("{{ title }}", "t.jinja")),
        ("ask", other, f'P("{name}")', "--steps"),
        ("check", "."),
        ("check", ".", "--format", "junit"),
        ("check", ".", "--format", "sarif"),
        ("diff", other, "model.bn"),
        ("fmt", "--diff"),
        ("fmt", "--check"),
        ("fmt",),
        ("explain", name),
    ]:
        log = "".join(bn(*command)[1:])
        assert "error" in log
        assert workflow_commands(log) == []


def test_texts_that_are_joined_start_no_workflow_command(write, bn):
    write('model "#"\nask 1')
    template = write("{{ title }}{{ title }}[error]x", "t.jinja")
    assert bn("run", "model.bn", "--template", template)[1] == "##\\[error]x\n"


def test_bad_usage_starts_no_workflow_command(bn, capsys):
    with pytest.raises(SystemExit):
        bn("check", "models", "--x\n::error::##[error]")
    assert capsys.readouterr().err.endswith("--x\\n::error::##\\[error]\n")


def test_junit_has_a_case_for_each_assert(bn):
    root = ElementTree.fromstring(bn("check", "models", "--format", "junit")[1])
    assert [
        (case.get("classname"), case.get("line"), [part.tag for part in case]) for case in root.iter("testcase")
    ] == [
        ("models/a,b.bn", "4", []),
        ("models/a,b.bn", "5", ["failure"]),
        ("models/broken.bn", "1", ["error"]),
        ("models/broken.bn", "2", ["skipped"]),
        ("models/sound.bn", "1", []),
    ]
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", "1"]


def test_a_stale_report_fails_and_is_left_alone(write, bn):
    command = ("run", write("ask 1/2"), "-o", "report.md")
    assert "does not exist" in bn(*command, "--check")[2]
    assert bn(*command)[0] == bn(*command, "--check")[0] == 0
    before = Path("report.md").read_bytes()
    write("ask 1/3")
    assert (bn(*command, "--check")[0], Path("report.md").read_bytes()) == (1, before)


@pytest.mark.parametrize(
    "command",
    [
        ("check", "models"),
        *(("run", ROOT / "specs" / name, "--steps") for name in ("garden.bn", "shop.bn", "lista.bn", "fitting.bn")),
    ],
    ids=lambda command: Path(command[1]).stem,
)
def test_json_follows_its_schema(command, bn):
    schema = json.loads((ROOT / "docs/output.schema.json").read_text("utf-8"))
    document = json.loads(bn(*command, "--format", "json")[1])
    jsonschema.validate(document, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document | {"answers": [{"question": 1}]}, schema)


def documented(name):
    page = (ROOT / "docs/ci.md").read_text("utf-8")
    return re.search(rf"```yaml \S*{re.escape(name)}\n(.*?)```", page, re.DOTALL)[1]


@pytest.mark.parametrize(("name", "schema"), [("models.yml", "github-workflows"), (".gitlab-ci.yml", "gitlab-ci")])
def test_the_jobs_in_the_docs_follow_their_schemas(name, schema, write):
    job = write(documented(name).encode(), name)
    subprocess.run([sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, job], check=True)


@pytest.fixture
def installed(write, monkeypatch):
    """Put `bn` where the documented jobs install it, and return that folder."""
    program = write(f'#!/bin/sh\nexec "{sys.executable}" -m bnspec "$@"\n', ".venv/bin/bn")
    program.chmod(0o755)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))
    return program.parent


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(
    ("model", "status", "failures"),
    [("assert 1 = 1\n", 0, "0"), ("assert  1 = 1\n", 1, "0"), ("assert 1 = 2\n", 1, "1"), ("assert  1 = 2\n", 1, "1")],
)
def test_the_gitlab_job_writes_junit_and_fails_if_either_check_does(model, status, failures, write):
    shutil.rmtree("models")
    write(model)
    script = "\n".join(yaml.safe_load(documented(".gitlab-ci.yml"))["models"]["script"])
    assert subprocess.run(["bash", "-eo", "pipefail", "-c", script]).returncode == status
    assert ElementTree.parse("models.xml").getroot().get("failures") == failures


def test_the_github_job_runs_its_second_check_even_if_the_first_fails():
    first, second = yaml.safe_load(documented("models.yml"))["jobs"]["check"]["steps"][-2:]
    assert "bn check" in first["run"]
    assert second == {"if": "${{ !cancelled() }}", "run": ".venv/bin/bn fmt --check ."}


def git(*arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True)


@pytest.fixture
def hook(installed, write, monkeypatch, tmp_path):
    """Commit a sound repository, and return a function that runs our hook on what is staged since."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(installed), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / ".venv/pre-commit"))
    shutil.rmtree("models")
    write(".venv\nbuild\n", ".gitignore")
    write("var A\ncpt A = 0.5\n", "base.bn")
    write("variable B { type discrete [ 2 ] { y, n }; }\nprobability ( B ) { table 0.5, 0.5; }", "net.bif")
    write("tea,milk\ntea\n", "sales.csv")
    write(
        """
        use "../base.bn"
        use "../net.bif"
        data d = baskets("../sales.csv")
        let unused = 1
        assert P(A) = 0.5 and P(B = y) = 0.5
        assert support({tea}) in d = 1
        """,
        ".checks/top.bn",
    )
    write('[tool.bnspec]\nignore = ["W201"]\n', "pyproject.toml")
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "--message", "Start")

    def hook(*arguments):
        hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
        ours = next(its for its in hooks if its["id"] == "bn-check") | {"language": "system", "args": list(arguments)}
        write(yaml.safe_dump({"repos": [{"repo": "local", "hooks": [ours]}]}), ".pre-commit-config.yaml")
        git("add", ".pre-commit-config.yaml")
        done = subprocess.run([sys.executable, "-m", "pre_commit", "run"], capture_output=True, encoding="utf-8")
        return done.returncode, re.findall(r"(?m)^(?:error|warning)\[(\w+)", done.stdout)

    return hook


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("base.bn", "0.5", "0.4", "E401"),
        ("net.bif", "0.5, 0.5", "0.4, 0.6", "E401"),
        ("sales.csv", "tea,", "", "E401"),
        ("pyproject.toml", '"W201"', "", "W201"),
    ],
)
def test_the_hook_fails_a_change_that_breaks_another_file(name, old, new, code, hook, write):
    write(Path(name).read_text().replace(old, new), name)
    git("add", name)
    assert hook("--strict") == (1, [code])


@pytest.mark.parametrize(
    ("command", "code"),
    [("rm sales.csv", "E110"), ("mv base.bn other.bn", "E110"), ("rm --cached sales.csv", "E141")],
)
def test_the_hook_fails_a_commit_that_lacks_a_used_file(command, code, hook):
    git(*command.split())
    assert hook() == (1, [code])


def test_the_hook_leaves_out_what_is_ignored_untracked_or_excluded(hook, write):
    for name in ("build/broken.bn", "untracked.bn", "drafts/broken.bn"):
        write("assert 1 = 2", name)
    git("add", "drafts")
    assert hook("--strict") == (1, ["E401"])
    assert hook("--strict", "--exclude", "drafts") == (0, [])


def test_the_hook_needs_the_links_that_a_model_is_read_through(hook, write):
    Path("current.bn").symlink_to("base.bn")
    git("add", write('use "current.bn"', "user.bn"))
    assert hook() == (1, ["E141"])
    git("add", "current.bn")
    assert hook() == (0, [])


def test_the_hook_fails_a_link_to_a_model_that_has_gone(hook):
    Path("gone.bn").symlink_to("absent.bn")
    git("add", "gone.bn")
    assert hook() == (1, ["E110"])


def test_the_hook_passes_a_repository_with_no_model(hook):
    git("rm", "base.bn", ".checks/top.bn")
    assert hook("--strict") == (0, [])


def test_tracked_outside_a_repository_is_an_error(bn, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "absent"))
    status, _, err = bn("check", "--tracked")
    assert (status, err[:11]) == (2, "error[E140]")


def test_watch_runs_again_when_a_used_file_changes(write):
    write("var A\ncpt A = 0.5", "base.bn")
    command = [sys.executable, "-m", "bnspec", "run", write('use "base.bn"\nask P(A)'), "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process:

        def next_run():
            return "".join(takewhile(lambda line: "Watching" not in line, process.stdout))

        try:
            assert "1/2" in next_run()
            write("var A\ncpt A = 25", "base.bn")
            assert "E302" in next_run()
            write("var A\ncpt A = 25%", "base.bn")
            assert "1/4" in next_run()
        finally:
            process.kill()
