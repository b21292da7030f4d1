"""Finding the Lark grammars, whose only copy is the `grammar` folder."""

from pathlib import Path


def grammar(name: str) -> str:
    """An installed package holds the folder itself; a checkout has it beside `src`."""
    package = Path(__file__).parents[1]
    folder = package / "grammar" if (package / "grammar").is_dir() else package.parents[1] / "grammar"
    return (folder / f"{name}.lark").read_text(encoding="utf-8")
