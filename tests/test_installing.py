"""What gets installed, for whom."""

import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(("target", "installed"), [("demo", "."), ("test", '".[test]"')])
def test_a_target_installs_only_what_it_needs(target, installed):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, name)
    commands = subprocess.run(["make", "--dry-run", target], capture_output=True, text=True, check=True).stdout
    assert [line.split()[-1] for line in commands.splitlines() if "pip install" in line] == [installed]


@pytest.mark.parametrize(
    ("system", "machine", "newest"),
    [("darwin", "x86_64", "0.62.1"), ("darwin", "arm64", "0.63.0"), ("linux", "x86_64", "0.63.0")],
)
def test_only_an_intel_mac_is_held_to_the_last_numba_with_its_wheels(system, machine, newest):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    platform, allowed = {"sys_platform": system, "platform_machine": machine}, ["0.62.1", "0.63.0"]
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.name == "numba" and (requirement.marker is None or requirement.marker.evaluate(platform)):
            allowed = list(requirement.specifier.filter(allowed))
    assert allowed[-1] == newest
