"""The languages of reports. Each is one file in the package's `locales` folder."""

from pathlib import Path

FOLDER = Path(__file__).parents[1] / "locales"


def available() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def locale_named(name: str) -> str:
    """
    >>> locale_named("pt_br"), locale_named("pt")
    ('pt-BR', 'pt-BR')
    """
    wanted = name.lower().replace("_", "-")
    for known in sorted(available(), key=len):
        if wanted in (known.lower(), known.lower().partition("-")[0]):
            return known
    raise ValueError(f"there is no locale {name!r}, only {', '.join(available())}")
