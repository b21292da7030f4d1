"""Model files of every format, read into the same declarations.

A format is a module with `read` and, if it can be written, `write` and `SPELLING`. Each is imported when first used.
"""

import re
from importlib import import_module
from typing import Any

READABLE = {
    ".bn": "bn",
    ".bif": "bif",
    ".xml": "xmlbif",
    ".xmlbif": "xmlbif",
    ".bifxml": "xmlbif",
    ".net": "hugin",
    ".xdsl": "xdsl",
    ".dagitty": "dagitty",
    ".dsc": "dsc",
    ".uai": "uai",
    ".dne": "netica",
    ".dnet": "netica",
}
WRITABLE = [suffix for suffix, name in READABLE.items() if name not in ("dsc", "uai", "netica")]

_XML_ENCODING = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w-]+)""", re.IGNORECASE)


def format_of(suffix: str) -> Any:
    return import_module(f"bnspec.formats.{READABLE[suffix]}")


def declared_encoding(content: bytes) -> str:
    """XML names its own encoding. Everything else is UTF-8."""
    declared = _XML_ENCODING.match(content)
    return declared[1].decode() if declared else "utf-8-sig"
