"""Tokens to logical lines and the blocks that they open."""

from dataclasses import dataclass, field
from itertools import accumulate

from lark import Token

PART_KEYWORDS = ("text", "show", "claim")
STATEMENT_KEYWORDS = (
    *("model", "let", "var", "edge", "cpt", "graph", "use", "data", "mine", "filter", "learn", "fit"),
    *("ask", "assert", "exercise", "require"),
)
KEYWORDS = frozenset(
    {
        *STATEMENT_KEYWORDS,
        *PART_KEYWORDS,
        "and",
        "or",
        "not",
        "in",
        "as",
        "from",
        "where",
        "when",
        "else",
        "rest",
        "uniform",
    }
)
_LOOKAHEAD = 500
_BLOCK_OWNERS = ("model", "cpt", "graph", "data", "mine", "filter", "learn", "fit", "exercise")
_OPENING_WORDS = frozenset(STATEMENT_KEYWORDS + PART_KEYWORDS)
# After one of these a `{` opens a block. Anywhere else it opens a set.
_BEFORE_BLOCK = frozenset({"NAME", "STRING", "NUMBER", "RPAR", "RBRACE", "MODEL", "EXERCISE"})
# Before one of these a keyword is an option's key or a misused name, and opens no statement.
_AFTER_NAME = frozenset({"COLON", "COMMA", "RPAR", "RBRACE", "EQUALS", "VBAR", "_ARROW", "NEWLINE"})


@dataclass
class Line:
    tokens: list[Token] = field(default_factory=list)
    open_brackets: list[Token] = field(default_factory=list)
    block: "Block | None" = None

    @property
    def first(self) -> Token:
        return self.tokens[0]


@dataclass
class Block:
    opener: Token
    lines: list[Line] = field(default_factory=list)
    closer: Token | None = None


def lay_out(tokens: list[Token]) -> list[Line]:
    """Group tokens into lines. A keyword at the start of a line ends whatever was left open before it."""
    top: list[Line] = []
    owners: list[Line] = []
    line = Line()

    def end_line() -> None:
        nonlocal line
        if line.tokens:
            block = owners[-1].block if owners else None
            (block.lines if block else top).append(line)
        line = Line()

    for index, token in enumerate(tokens):
        if token.type == "NEWLINE":
            if opens_statement(tokens[index + 1 : index + 3]):
                end_line()
                while owners and not _goes_on(owners, tokens, index):
                    owners.pop()
            elif not line.open_brackets and not (line.tokens and line.tokens[-1].type == "COMMA"):
                end_line()
        elif token.type == "LBRACE" and opens_block(line, owners):
            line.block = Block(token)
            owner = line
            end_line()
            owners.append(owner)
        elif token.type == "RBRACE" and "{" not in line.open_brackets and owners and owners[-1].block:
            block = owners[-1].block
            end_line()
            block.closer = token
            owners.pop()
        else:
            line.tokens.append(token)
            _track_brackets(line.open_brackets, token)
    end_line()
    return top


def opens_statement(tokens: list[Token]) -> bool:
    return len(tokens) == 2 and tokens[0] in _OPENING_WORDS and tokens[1].type not in _AFTER_NAME


def _goes_on(owners: list[Line], tokens: list[Token], index: int) -> bool:
    """Does the innermost block hold the statement after `index`? Any but an exercise must have its `}` to come."""
    if owners[-1].first == "exercise":
        return bool(tokens[index + 1] != "exercise")
    if tokens[index + 1] in _BLOCK_OWNERS:
        return False
    depths = accumulate(
        (token.type == "LBRACE") - (token.type == "RBRACE") for token in tokens[index : index + _LOOKAHEAD]
    )
    return -len(owners) in depths


def opens_block(line: Line, owners: list[Line]) -> bool:
    if not line.tokens or line.open_brackets or len(owners) > 1 or (owners and owners[-1].first != "exercise"):
        return False
    last = line.tokens[-1]
    return last.type in _BEFORE_BLOCK or (last in _OPENING_WORDS and len(line.tokens) > 1)


def _track_brackets(brackets: list[Token], token: Token) -> None:
    if token.type in ("LPAR", "LBRACE"):
        brackets.append(token)
    elif token.type in ("RPAR", "RBRACE") and brackets:
        brackets.pop()
