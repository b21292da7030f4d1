import json
import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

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


@pytest.mark.parametrize(("name", "schema"), [("models.yml", "github-workflows"), (".gitlab-ci.yml", "gitlab-ci")])
def test_the_jobs_in_the_docs_follow_their_schemas(name, schema, write):
    page = (ROOT / "docs/ci.md").read_text("utf-8")
    job = write(re.search(rf"```yaml \S*{re.escape(name)}\n(.*?)```", page, re.DOTALL)[1].encode(), name)
    subprocess.run([sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, job], check=True)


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
