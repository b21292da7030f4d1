"""XML with places. A DOCTYPE is accepted, no entity is expanded, and nothing is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NoReturn
from xml.parsers import expat

from bnspec.diagnostics import Source, Span, SpecError, exchange
from bnspec.diagnostics.quotas import Quotas
from bnspec.formats.reading import blanked, name_at
from bnspec.syntax import tree

# JavaBayes writes its declaration in capitals, which is not XML. The text is already decoded, so any can go.
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>", re.IGNORECASE)
_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ENTITY = re.compile(r"&(?!#|(?:lt|gt|amp|quot|apos);)")
_NOT_TEXT = r"&#(?:9|10|13|32|x0*[9aAdD]|x20);|<!--(?s:.*?)-->|<!\[CDATA\[|\]\]>"
_WORD = re.compile(r"\S+")
# What XML can hold as an element's text, without a reader trimming it.
TRIMMED_TEXT = r"(?!\s)[^\x00-\x1f\ufffe\uffff]+(?<!\s)"


@dataclass
class Element:
    """`tag` and the keys of `attributes` are in lower case. `opening` is the start tag, and `inside` the content."""

    tag: str
    attributes: dict[str, str]
    opening: Span
    inside: Span
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    @property
    def name(self) -> tree.Name:
        return name_at(self.inside, self.text)

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def one(self, tag: str) -> "Element":
        found = self.all(tag)
        if len(found) != 1:
            problem = f"this `{self.tag}` element has {'more than one' if found else 'no'} `{tag}`"
            raise SpecError(exchange.malformed((found[1] if found else self).opening, problem, "give it exactly one"))
        return found[0]

    def descendants(self) -> Iterator["Element"]:
        pending = list(self.children)
        for element in pending:
            yield element
            pending += element.children

    def words(self) -> list[tree.Name]:
        source, start, _ = self.inside
        places = [Span(source, start + found.start(), start + found.end()) for found in _WORD.finditer(self.plain())]
        words = self.text.split()
        return list(map(name_at, places if len(places) == len(words) else [self.inside] * len(words), words))

    def plain(self) -> str:
        """The content as it lies in the file, less comments."""
        return blanked(self.inside, _NOT_TEXT)


def parse(source: Source) -> Element:
    """Return the root element. Raises `SpecError`."""
    content = _DECLARATION.sub(lambda found: re.sub("[^\n]", " ", found[0]), source.text)
    starts = [0, *accumulate(len(line) + 1 for line in source.lines)]
    parser = expat.ParserCreate()
    parser.buffer_text = True
    top, quota = Span(source, 0, 0), Quotas().tokens
    stack = [Element("", {}, top, top)]

    def here() -> int:
        return min(starts[parser.CurrentLineNumber - 1] + parser.CurrentColumnNumber, len(content))

    def refuse_entity(*_: Any) -> NoReturn:
        hint = "write out the text that it stands for"
        raise SpecError(
            exchange.malformed(Span(source, here(), here()), "this file uses an entity, and none is expanded", hint)
        )

    def start(tag: str, attributes: dict[str, str]) -> None:
        found = _TAG.match(content, here())
        assert found
        if _ENTITY.search(found[0]):
            refuse_entity()
        opening, lower = Span(source, *found.span()), {key.lower(): value for key, value in attributes.items()}
        quota.spend(2, opening)
        element = Element(tag.rpartition(":")[2].lower(), lower, opening, Span(source, opening.end, opening.end))
        stack[-1].children.append(element)
        stack.append(element)

    def end(_: str) -> None:
        element = stack.pop()
        element.inside = Span(source, element.opening.end, max(here(), element.opening.end))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda piece: stack[-1].pieces.append(piece)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        problem = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        hint = "check that each tag is closed, and write `<` and `&` in a name as `&lt;` and `&amp;`"
        raise SpecError(exchange.malformed(Span(source, here(), here()), problem, hint)) from None
    return stack[0].children[0]


def escaped(content: str) -> str:
    """Descriptions and titles may hold control characters, which XML cannot. They become spaces."""
    content = re.sub("[\x00-\x1f\ufffe\uffff]", " ", content)
    return content.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
