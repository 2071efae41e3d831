"""Text as graph viewers can show it."""

import re

from rejoinder.export.graphs.graph import Node

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def xml_characters(text: str) -> str:
    """The text, with U+FFFD for each character that XML cannot hold even when escaped."""
    return _NOT_XML.sub("\ufffd", text)


def label(node: Node, length: int) -> str:
    """The opening of what a node says, on one line, without the quotes that a reply opens with."""
    own = [line for line in node.text.splitlines() if line.strip() and not line.startswith(">")]
    text = " ".join((" ".join(own) or node.text)[: 2 * length].split()) or f"({node.post.missing or 'no text'})"
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"
