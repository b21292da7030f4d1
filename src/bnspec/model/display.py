"""Results that show themselves in Jupyter."""

from importlib import import_module


class Displayed:
    def _repr_html_(self) -> str:
        # Rendering lies layers above, and only a notebook ever calls this.
        return str(import_module("bnspec.notebook").html(self))
