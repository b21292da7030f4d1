"""What a hover shows, as Markdown."""

from collections.abc import Mapping
from contextlib import suppress

from bnspec.compiler.networks import Unit
from bnspec.diagnostics import SpecError
from bnspec.emit import escaping
from bnspec.emit.documents import render
from bnspec.inference.network import Network
from bnspec.model import notation
from bnspec.model.answers import Answer, Block, Report, StateName, Table
from bnspec.model.errors import QuestionError, TooLargeError
from bnspec.questions import FUNCTIONS
from bnspec.working import givens

_MOST_ROWS = 30


def network_of(unit: Unit) -> Network | None:
    """Return the network if it is sound and needs no data."""
    scope = unit.environment.network
    with suppress(SpecError):
        network: Network | None = None if scope.needs_data else scope.subject()
        return network
    return None


def marginal_of(name: str, unit: Unit) -> Mapping[str, float] | None:
    """Return a variable's distribution if the network can give it, fitting the tables to data if need be."""
    with suppress(SpecError, QuestionError):
        network: Network = unit.environment.network.subject()
        return network.posterior(name) if network.tables else None
    return None


def answer_text(answer: Answer, locale: str) -> str:
    return str(render(Report("", locale, answers=[answer]), "markdown", brief=True))


def variable_text(name: str, unit: Unit, marginal: Mapping[str, float] | None) -> str | None:
    try:
        states = unit.environment.network.vocabulary(True).states[name]
    except (SpecError, KeyError):
        return None
    network, blocks = network_of(unit), list[Block]()
    if network and name in network.tables:
        with suppress(TooLargeError):
            blocks += (_cut(block) for block in givens.tables(network, [name]))
    if marginal:
        blocks.append(
            _cut(Table(["state", "marginal"], [[StateName(state), share] for state, share in marginal.items()]))
        )
    head = escaping.markdown_code(
        f"var {notation.name(name)}: {', '.join(map(notation.state, states[:_MOST_ROWS]))}"
        + ", …" * (len(states) > _MOST_ROWS)
    )
    description = escaping.markdown(network.annotations.descriptions.get(name, "")) if network else ""
    tables = render(Report("", unit.locale, answers=[Answer("", None, blocks, tabular=True)]), "markdown", brief=True)
    return "\n\n".join(filter(None, [head, description, str(tables).removeprefix("``").strip()]))


def _cut(block: Block) -> Block:
    return block._replace(rows=block.rows[:_MOST_ROWS], total=len(block.rows)) if isinstance(block, Table) else block


def constant_text(name: str, unit: Unit) -> str | None:
    with suppress(SpecError, KeyError):
        return escaping.markdown_code(
            f"let {notation.name(name)} = {notation.number(unit.environment.constants[name][1]())}"
        )
    return None


def function_text(name: str) -> str | None:
    return "\n\n".join(f"`{function.usage}`\n\n{function.help}" for function in FUNCTIONS.get(name, ())) or None
