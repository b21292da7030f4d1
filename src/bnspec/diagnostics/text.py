"""E1xx: files and syntax."""

import unicodedata
from collections.abc import Collection

from bnspec.diagnostics.diagnostic import Diagnostic, replacements
from bnspec.diagnostics.phrasing import closest, listing, suggestion
from bnspec.diagnostics.spans import Span

_LOOKALIKES = {
    **dict.fromkeys("“”„‘’'«»`", 'put a name in straight double quotes: "whole milk"'),
    **dict.fromkeys("[]", "a row of probabilities needs no brackets, a call takes `( )`, and a set takes `{ }`"),
    **dict.fromkeys("!~", "write `not`"),
    **dict.fromkeys("&∧", "write `and`"),
    **dict.fromkeys("−–—", "write a plain `-`"),
    "∣": "write a plain `|`",
    "×": "write `*`",
    "∨": "write `or`",
    "≥": "write `>=`",
    "≤": "write `<=`",
    "≠": "write `!=`",
    ";": "a statement ends with its line, and the entries of a list are separated by commas",
    "%": "write the percent sign right after its number: `5%`",
}


def unexpected(span: Span, found: str, expected: Collection[str], hint: str) -> Diagnostic:
    """E101: a line does not have the form that its keyword needs.

    The message says what could have come next, and the hint shows the usual form of the statement.

        var Sky clear, dark
    """
    return Diagnostic("E101", f"expected {listing(expected, 'or', quote='')}, found {found}", hint, span)


def stray_character(span: Span) -> Diagnostic:
    """E102: a character has no meaning here.

    Word processors turn straight quotes into curly ones, and hyphens into dashes. Any character can stand in a name
    that is in straight double quotes.

        var “whole milk”
    """
    character = span.text
    shown = f"`{character}`" if character.isprintable() else unicodedata.name(character, f"U+{ord(character):04X}")
    hint = _LOOKALIKES.get(character, "remove it, or put the name that holds it in double quotes")
    return Diagnostic("E102", f"unexpected character {shown}", hint, span)


def unclosed(span: Span, closer: str, otherwise: str = "") -> Diagnostic:
    """E103: a bracket or quote is never closed.

    The error is shown where it opens.

        var Rain
        ask P(Rain
    """
    hint = f"add the closing `{closer}`" + (f"; {otherwise}" if otherwise else "")
    return Diagnostic("E103", f"this `{span.text[0]}` is never closed", hint, span)


def decimal_comma(span: Span) -> Diagnostic:
    """E104: a comma could be a decimal mark or a separator.

    The decimal mark is a point in every locale. Only reports use a decimal comma.

        let chance = 0,5
    """
    whole, fraction = span.text.split(",")
    # Nobody writes a number of its own as `05`.
    apart = None if fraction[0] == "0" and fraction[1:2].isdigit() else f"{whole}, {fraction}"
    hint = f"write `{whole}.{fraction}` for one number" + f", or `{apart}` for two" * bool(apart)
    if len(fraction) == 3 and fraction.isdigit() and int(whole):
        hint += f", or `{whole}{fraction}` for thousands"
    return Diagnostic(
        "E104",
        f"`{span.text}` could be one number or two",
        hint,
        span,
        fixes=replacements(span, f"{whole}.{fraction}", apart),
    )


def keyword_as_name(span: Span) -> Diagnostic:
    """E105: a keyword is used as a name.

    In double quotes, any keyword can be a name.

        var Rain, data
    """
    return Diagnostic(
        "E105",
        f"`{span.text}` is a keyword",
        f'to use it as a name, write `"{span.text}"`',
        span,
        fixes=replacements(span, f'"{span.text}"'),
    )


def not_a_statement(span: Span, keywords: Collection[str]) -> Diagnostic:
    """E106: a line does not start with a keyword.

    Each statement opens with a keyword in lower case. An edge needs `edge` before it.

        var Rain, Wet
        Rain -> Wet
    """
    hint = suggestion(span.text, keywords, "start with a keyword such as `var`, `cpt`, `data`, `mine` or `ask`")
    if len(keywords) == 1:
        hint = f"start the line with {listing(keywords)}"
    hint = {"}": "remove it: no block is open here", "/": "a comment starts with `#`"}.get(span.text, hint)
    return Diagnostic(
        "E106",
        f"a statement cannot start with `{span.text}`",
        hint,
        span,
        fixes=replacements(span, closest(span.text, keywords)),
    )


def past_limit(span: Span | None, what: str, limit: int, hint: str) -> Diagnostic:
    """E107: the input is past a limit.

    The limits lie well above real use, and keep a check quick whatever a file holds.

        var Die: 1..1000000
    """
    return Diagnostic("E107", f"this is past the limit of {limit:,} {what}", hint, span)


def unreadable(span: Span | None, path: str, reason: str, hint: str) -> Diagnostic:
    """E110: a file cannot be read.

    A path in a spec is relative to that spec.

        use "absent.bn"
    """
    return Diagnostic("E110", f"cannot read `{path}`: {reason}", hint, span)


def wrong_encoding(span: Span, encoding: str) -> Diagnostic:
    """E111: a model file is not UTF-8.

    Save it again as UTF-8. Data files have the option `encoding`, and XML is read in the encoding that it declares.
    """
    if encoding.lower().startswith("utf-8"):
        return Diagnostic("E111", "this file is not UTF-8 text", "save it again with the UTF-8 encoding", span)
    return malformed(span, f"this file cannot be read in {encoding}, which it declares", "correct its first line")


def outside_allowed_folders(span: Span, path: str) -> Diagnostic:
    """E112: a path leads outside the allowed folders.

    A spec may come from a stranger, so it reads only in its own folder, its git work tree and the working folder,
    with links followed.

        use "/elsewhere/model.bn"
    """
    message = f"`{path}` is outside the spec's folder, its git work tree and the working folder"
    return Diagnostic("E112", message, "move the file, or allow its folder with `--allow-read DIR`", span)


def url_refused(span: Span) -> Diagnostic:
    """E113: a path is a URL.

    A spec never uses the network.

        use "https://example.com/model.bn"
    """
    return Diagnostic("E113", "a spec cannot read from a URL", "download the file and give its path", span)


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


def bad_template(span: Span, problem: str) -> Diagnostic:
    """E118: a template fails.

    A template runs in a sandbox, and a name that its context lacks is an error.

        ask 1
        # report.jinja
        {{ titel }}
        $ bn run model.bn --template report.jinja
    """
    return Diagnostic(
        "E118", f"this template failed: {problem}", "the page on reports lists what a template can use", span
    )


def missing_package(feature: str, package: str, extra: str | None = None) -> Diagnostic:
    """E120: a package is not installed.

    PDF needs the `pdf` extra, the language server `lsp`, and `--scheduler` `cluster`. Drawings need pygraphviz.
    """
    hint = f"run `pip install {package}`" + (f", or install bnspec with its `{extra}` extra" if extra else "")
    return Diagnostic("E120", f"{feature} needs the package `{package}`", hint)


def bad_setting(span: Span, problem: str, hint: str) -> Diagnostic:
    """E124: a setting in pyproject.toml is wrong.

    `[tool.bnspec]` takes `ignore`, a list of the codes of warnings, and `strict`.

        ask 1
        # pyproject.toml
        [tool.bnspec]
        ignore = ["E301"]
    """
    return Diagnostic("E124", problem, hint, span)


def stale(span: Span, output: str, exists: bool) -> Diagnostic:
    """E125: a committed report is out of date.

    `bn run -o FILE --check` compares FILE with what the run would write.

        ask 1
        $ bn run model.bn -o report.md --check
    """
    message = f"`{output}` {'is out of date' if exists else 'does not exist'}"
    return Diagnostic("E125", message, "run the same command without `--check`, and commit the result", span)


def unformattable(span: Span) -> Diagnostic:
    """E126: a file cannot be formatted safely.

    `bn fmt` parses its own result, and writes it only if the meaning and the comments are unchanged.
    """
    message = "this file was left alone, because its tidied form could not be shown to mean the same"
    return Diagnostic("E126", message, "this is a fault in `bn fmt`; please report it, with the file", span)


def too_deep(span: Span | None) -> Diagnostic:
    """E121: definitions rest on one another too deeply.

    This takes a chain of hundreds of constants or data sets, each defined by one that comes later.
    """
    message = "this rests on too long a chain of other definitions"
    return Diagnostic("E121", message, "declare each one after those that it uses, or shorten the chain", span)


def number_too_large(span: Span) -> Diagnostic:
    """E123: a number is too large to compute with.

    Arithmetic is exact, so a fraction's digits can grow without bound.

        let big = 1e200
        ask big * big
    """
    message = "this comes to more than 1e300, or to a fraction with thousands of digits"
    return Diagnostic("E123", message, "use smaller numbers", span)


def git_failed(span: Span | None, reason: str) -> Diagnostic:
    """E140: git cannot list the tracked files.

    `bn check --tracked` needs git, and a working folder inside a repository.
    """
    message = f"git cannot list the tracked files: {reason}"
    return Diagnostic("E140", message, "run this in a git repository, or name the files without `--tracked`", span)


def not_tracked(span: Span, path: str) -> Diagnostic:
    """E141: a model reads a file that git does not track.

    `bn check --tracked` checks what a commit would hold, and the model would fail in any other checkout.
    """
    message = f"this model reads `{path}`, which git does not track"
    return Diagnostic("E141", message, "add it with `git add`, or list it in .gitignore if it is to stay out", span)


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
