"""E11x and W10x: other tools' formats, read and written."""

from collections.abc import Collection

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import listing
from bnspec.diagnostics.spans import Span


def unknown_format(span: Span, name: str, known: Collection[str]) -> Diagnostic:
    """E114: a file's extension names no known format.

    The format of a model is told by its extension alone.

        # model.txt
        var Rain
        $ bn check model.txt
    """
    hint = f"a model's file name ends in {listing(known, 'or', most=20)}, with or without `.gz`"
    return Diagnostic("E114", f"cannot tell the format of `{name}`", hint, span)


def malformed(span: Span, problem: str, hint: str) -> Diagnostic:
    """E115: another tool's file is not as its format says.

    The message names what is wrong with it.

        # net.bif
        variable A { type discrete [ 3 ] { yes, no }; }
        $ bn check net.bif
    """
    return Diagnostic("E115", problem, hint, span)


def unsupported_node(span: Span, name: str, kind: str) -> Diagnostic:
    """E116: an imported node is of a kind that is not modelled.

    Only discrete chance nodes can be read. Dropping any other would change the model.

        # net.net
        decision Treat { states = ("yes" "no"); }
        $ bn check net.net
    """
    message = (
        f"`{name}` is {'an' if kind[:1] in 'aeio' else 'a'} {kind} node, and only discrete chance nodes can be read"
    )
    return Diagnostic("E116", message, "in the tool that made it, remove the node or give it a plain table", span)


def unwritable_names(span: Span | None, names: Collection[str], suffix: str, rule: str) -> Diagnostic:
    """E117: a format cannot hold a name.

    Nothing is written, since a changed name would break whatever refers to it. `--rename` respells such names.

        var "Wet grass"
        cpt "Wet grass" = 0.5
        $ bn convert model.bn model.net
    """
    message = f"a {suffix} file cannot hold the {'name' if len(names) == 1 else 'names'} {listing(names)}"
    return Diagnostic("E117", message, f"it takes {rule}; `--rename` respells the rest, and lists each change", span)


def agrum_order(span: Span) -> Diagnostic:
    """W101: a file was written by pyAgrum.

    pyAgrum 3.3 lists the parents of a table in reverse in .xdsl and .uai files. A file that bears its marks is read
    in that order.

        # net.uai
        BAYES 3 2 2 2 3
        1 0   # a
        1 1   # b
        3 0 1 2   # c
        2 .5 .5 2 .5 .5 8 .1 .9 .2 .8 .3 .7 .4 .6
        $ bn check net.uai
    """
    message = "pyAgrum wrote this file, so its tables were read with the first parent changing fastest"
    hint = "pyAgrum departs from this format's order; have it write BIF, whose rows carry their labels"
    return Diagnostic("W101", message, hint, span)


def renamed(span: Span | None, old: str, new: str) -> Diagnostic:
    """W102: a name was respelt.

    With `--rename`, each name that the format cannot hold is replaced by a plain one.

        var "Wet grass"
        cpt "Wet grass" = 0.5
        $ bn convert model.bn model.net --rename
    """
    return Diagnostic("W102", f"`{old}` was written as `{new}`", "use the new name with the new file", span)


def hidden_lost(span: Span | None, names: Collection[str], suffix: str) -> Diagnostic:
    """W103: a format cannot mark a variable as hidden.

    The variable is written as an ordinary one.

        var Talent { hidden: true }
        cpt Talent = 0.5
        $ bn convert model.bn model.bif
    """
    message = f"a {suffix} file cannot mark a variable as hidden, so nothing sets {listing(names)} apart there"
    return Diagnostic("W103", message, "write a .bn or .dagitty file to keep the mark", span)


def mark_not_kept(span: Span, name: str, mark: str) -> Diagnostic:
    """W104: a dagitty node is marked as selected or adjusted.

    dagitty conditions on such a node without being asked. Here only the graph is read, so name the node after the bar
    in each question. The marks are also spelt `s` and `a`, and in the older format `A`.

        # bias.dagitty
        dag { S [selected] A -> S <- B }
        $ bn check bias.dagitty
    """
    message = f"`{name}` is marked as {mark}, and questions here will not condition on it unless they say so"
    return Diagnostic("W104", message, f"give it as a condition, as in `dsep(A, B | {name})`", span)


def directions_made_up(span: Span | None, edges: Collection[str], suffix: str) -> Diagnostic:
    """W105: a format cannot leave an edge undirected.

    The edge is written along its tables. Probabilities stay right, but the arrow says nothing of cause and effect.

        var A, B
        edge A -- B
        cpt A = 0.5
        cpt B | A = when A
        $ bn convert model.bn model.bif
    """
    message = f"a {suffix} file gives every edge a direction, so that of {listing(edges)} is made up there"
    hint = "ask that file no causal question; or write a .bn file, or direct the edges with `order` or `required`"
    return Diagnostic("W105", message, hint, span)


def attribute_read_otherwise(span: Span, problem: str, hint: str) -> Diagnostic:
    """W109: a dagitty attribute does not mean here what it does there.

    The coefficients of a linear model, `beta` and `eps`, are not kept. dagitty also ignores a mark with capitals, and
    the value of a mark, so that `[Latent]` is observed there and `[latent=false]` is not.

        # linear.dagitty
        dag { A -> B [beta=0.3] }
        $ bn check linear.dagitty
    """
    return Diagnostic("W109", problem, hint, span)
