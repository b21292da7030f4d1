"""What a sheet tells the student: graphs, tables, data and settings, and the wording of a question."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from bnspec.inference.chains import Condition, NoisyMax
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Items, Joined, Sentence, StateName, Table, Text, Threshold, Worked
from bnspec.model.errors import TooLargeError
from bnspec.model.events import CERTAIN, Is, conjuncts
from bnspec.model.values import TRUE, Edge, Number, is_boolean
from bnspec.questions.signature import Asked, Subject
from bnspec.working.apriori import gaps
from bnspec.working.figures import network_figure
from bnspec.working.problem import chance

if TYPE_CHECKING:
    from bnspec.mining.mining import Mining
    from bnspec.structure.filtering import Filtering

_MOST_CELLS, _MOST_RULE_ROWS = 2_000, 8
_WORDED = (
    "dsep",
    "independent",
    "separator",
    "adjustment",
    "parents",
    "children",
    "ancestors",
    "descendants",
    "blanket",
)
_NAMED = ("factorization", "parameters", "independencies", "edges", "colliders", "cpdag", "equivalents", "rules")


def graph(network: Network, name: str | None = None) -> Iterator[Block]:
    caption = Sentence("figure_named", name=Text(name)) if name else None
    yield network_figure(network, caption)
    descriptions, hidden = network.annotations.descriptions, network.annotations.hidden
    if descriptions:
        yield Sentence("legend", entries=Joined([Text(f"{node}: {text}") for node, text in descriptions.items()], 200))
    if hidden:
        yield Sentence("hidden_given", names=Items(list(network.dag.ordered(hidden))))


def states(network: Network) -> Iterator[Block]:
    if all(map(is_boolean, network.states.values())):
        yield Sentence("all_true_false")
    else:
        rows = [[Items([name]), Joined(list(map(StateName, its)), 200)] for name, its in network.states.items()]
        yield Table(["variable", "states"], rows)


def tables(network: Network, only: Sequence[str] = ()) -> Iterator[Block]:
    """Raises `TooLargeError` rather than hand out a sheet that cannot be solved."""
    blocks: list[Block] = []
    cells = 0
    for node in only or network.dag.topological_order:
        parents, table = network.dag.parents[node], network.tables[node]
        count = prod(len(network.states[parent]) for parent in parents)
        shown = [TRUE] if is_boolean(network.states[node]) else network.states[node]
        if isinstance(table, Condition) and count > _MOST_RULE_ROWS:
            blocks.append(Sentence("given_condition", name=Items([node]), event=Worked(table.event)))
            continue
        if isinstance(table, NoisyMax) and count > _MOST_RULE_ROWS and (gate := table.as_noisy_or(network.states)):
            strengths = [
                Sentence("strength", name=Items([p]), value=Worked(s)) for p, s in zip(parents, gate[0], strict=True)
            ]
            blocks.append(
                Sentence("given_noisy_or", name=Items([node]), strengths=Joined(strengths, 500), leak=Worked(gate[1]))
            )
            continue
        if (cells := cells + count * len(shown)) > _MOST_CELLS:
            raise TooLargeError(
                "table entries on one sheet", None, _MOST_CELLS, "use a smaller network, or `show none`"
            )
        values = (
            network.table(node).reshape(count, -1)[:, [network.states[node].index(state) for state in shown]].tolist()
        )
        heads = [chance([Is(node, (state,))], ["…"] * bool(parents)) for state in shown]
        if not parents and len(shown) <= 4:
            blocks.append(Table(list(map(Worked, heads)), [list(map(Worked, values[0]))]))
        elif not parents:
            blocks.append(
                Table(
                    [Items([node]), "probability"],
                    [[StateName(s), Worked(p)] for s, p in zip(shown, values[0], strict=True)],
                )
            )
        else:
            heads = [chance([Is(node, (TRUE,))], parents)] if shown == [TRUE] else heads
            labels = product(*(network.states[parent] for parent in parents))
            rows = [[*map(StateName, its), *map(Worked, row)] for its, row in zip(labels, values, strict=True)]
            blocks.append(Table([*(Items([parent]) for parent in parents), *map(Worked, heads)], rows))
    yield from blocks


def mining_settings(mining: "Mining") -> Iterator[Block]:
    options = mining.options
    yield (
        Sentence("given_min_count", least=mining.min_count)
        if options.min_support is None
        else Sentence("given_min_support", value=Threshold(options.min_support))
    )
    if options.min_confidence is not None:
        yield Sentence("given_min_confidence", value=Threshold(options.min_confidence))
    for name in ("min_lift", "min_size", "max_size", "max_consequent", "antecedent", "consequent"):
        if name in options.model_fields_set and (value := getattr(options, name)) is not None:
            yield Sentence(f"given_{name}", value=Items(value) if isinstance(value, tuple) else value)
    if options.keep != "all":
        yield Sentence(f"keep_{options.keep}")
    yield from gaps(mining)


def filter_settings(filtering: "Filtering") -> Iterator[Block]:
    options = filtering.options
    yield Sentence("given_filter", alpha=Threshold(options.alpha), effect=options.min_effect)
    if filtering.drawn:
        yield Sentence("given_graph")
        yield from graph(filtering.drawn)
    else:
        yield Sentence(f"given_method_{options.method}", score=Text({"bic": "BIC", "bdeu": "BDeu"}[options.score]))
    if options.context:
        yield Sentence("context_columns", names=Items(options.context))
    if options.order:
        yield Sentence("given_order", tiers=Joined([Items(tier) for tier in options.order]))
    for name in ("required", "forbidden"):
        if arrows := getattr(options, name):
            yield Sentence(f"given_{name}", edges=Joined([Edge(*arrow) for arrow in arrows]))


def prompt(asked: Asked | None, term: object, value: object) -> Sentence:
    """Word a question from its call or, where there is no better way, from its formula."""
    question = _question(asked, term, value)
    if asked and (test := getattr(options := asked.request.options, "test", None)):
        return Sentence(f"prompt_test_{test}", prompt=question, alpha=Threshold(options.alpha))
    return question


def _question(asked: Asked | None, term: object, value: object) -> Sentence:
    if asked and asked.name in ("mpe", "marginals", "map"):
        event, settings, _ = asked.conditions
        if not settings:
            names = Items(asked.arguments[0] if asked.name == "map" else [])
            return Sentence(f"prompt_{asked.name}" + "_given" * (event != CERTAIN), x=names, given=Worked(event))
    if asked and asked.name == "consistent":
        return Sentence("prompt_consistent")
    if asked and asked.name in _WORDED and asked.on is not Subject.FILTER:
        sides = dict(zip("xy", map(Items, asked.arguments), strict=False))
        event, _, variables = asked.request.given
        given = [*(Items([name]) for name in variables), *map(Worked, conjuncts(event))]
        return Sentence(f"prompt_{asked.name}" + "_given" * bool(given), given=Joined(given, separator=", "), **sides)
    if asked and asked.name in _NAMED and not asked.arguments:
        return Sentence(f"prompt_{asked.name}" + "_filtered" * (asked.name == "rules" and asked.on is Subject.FILTER))
    if asked and asked.name in ("itemsets", "candidates", "pruned"):
        return Sentence(
            f"prompt_{asked.name}" + "_of_size" * bool(asked.arguments), size=next(iter(asked.arguments), 0)
        )
    key = (
        "prompt_whether"
        if isinstance(value, bool)
        else "prompt_compute"
        if isinstance(value, Number | Mapping)
        else "prompt_find"
    )
    return Sentence(key, question=Worked(term))
