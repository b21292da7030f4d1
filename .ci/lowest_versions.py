"""The lowest versions that pyproject.toml allows. As a script it prints them, and as a test it finds them installed."""

import tomllib
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

DEVELOPER_EXTRAS = {"bench", "lint", "test"}


def lower_bounds() -> dict[str, Version]:
    """Return the bound of each library that a user can get on this platform."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = list(project["dependencies"])
    for extra, its_lines in project["optional-dependencies"].items():
        if extra not in DEVELOPER_EXTRAS:
            lines += its_lines
    requirements = [its for its in map(Requirement, lines) if its.marker is None or its.marker.evaluate()]
    bounds = {
        requirement.name: Version(clause.version)
        for requirement in requirements
        for clause in requirement.specifier
        if clause.operator == ">="
    }
    if unbounded := {requirement.name for requirement in requirements} - bounds.keys():
        raise SystemExit(f"give a lower bound with >= to {', '.join(sorted(unbounded))}")
    return bounds


def test_the_lowest_versions_are_installed() -> None:
    bounds = lower_bounds()
    assert {name: Version(version(name)) for name in bounds} == bounds


if __name__ == "__main__":
    for name, bound in lower_bounds().items():
        print(f"{name}=={bound}")
