"""E1xx: the files that a command reads."""

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.exchange import malformed
from bnspec.diagnostics.spans import Span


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
