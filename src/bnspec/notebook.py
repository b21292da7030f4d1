"""Answers, networks and minings as HTML, for Jupyter."""

from typing import Any

from bnspec.emit.documents import built_in
from bnspec.emit.media import HTML
from bnspec.emit.parts import Presenter
from bnspec.inference.network import Network
from bnspec.mining.mining import Mining
from bnspec.mining.results import Columnar
from bnspec.model.answers import Answer, Block, Report, Sentence, View
from bnspec.model.errors import TooLargeError
from bnspec.questions import display, summaries
from bnspec.working import givens

_VIEW = View(interactive=True)


def html(shown: Any) -> str:
    presenter = Presenter(HTML, getattr(shown, "locale", "en"))
    parts = [presenter.answer(shown)] if isinstance(shown, Answer) else presenter.blocks(_blocks(shown))
    frame = presenter.report(Report("", presenter.wording.locale), brief=True)
    return built_in("notebook.html", frame | {"parts": parts, "summary": "", "say": presenter.wording.say})


def _blocks(shown: Any) -> list[Block]:
    if isinstance(shown, Network):
        try:
            return [*givens.graph(shown), *(givens.tables(shown) if shown.tables else ())]
        except TooLargeError:
            return [*givens.graph(shown), Sentence("tables_too_large")]
    if isinstance(shown, Columnar):
        return display.columnar_blocks(shown, _VIEW) if len(shown) else [Sentence("no_items")]
    if isinstance(shown, Mining):
        return list(summaries.mining_section("", None, shown, _VIEW, preview=True).blocks)
    return list(summaries.filter_section("", None, shown, _VIEW).blocks)
