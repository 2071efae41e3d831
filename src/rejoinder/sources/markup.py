"""From the HTML and Markdown of platforms to a document's text.

That text has blank lines between paragraphs, `> ` before quoted lines, and fences around code.
"""

import html
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rejoinder.errors import InputError
from rejoinder.text.code import FENCE

MAX_TAGS = 20_000

_BLOCKS = {"p", "div", "ul", "ol", "dl", "table", "hr", "aside", "details", "summary", "figure", "section"}
_BLOCKS |= {"article", "header", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"br", "tr", "dt", "dd"}
_UNSEEN = {"script", "style", "svg", "template", "-comment"}
# The furniture that Discourse puts around quotes and images.
_FURNITURE = {"title", "meta", "quote-controls"}
# Mastodon's "RE: link" in a post that quotes another. The server writes it, for apps that cannot show the quote.
_QUOTE_LINE = "quote-inline"

# A parser reopens each unclosed one of these in every later paragraph, which can take quadratic time and memory.
_EMPHASIS = re.compile(r"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.IGNORECASE)
_SOFT_BREAK = re.compile(r"[\r\n](?![ \t]*>)")
_QUOTE_MARKS = re.compile(r" {0,3}((?:\\?>(?!!)[ \t]*)+)")
_FENCE = re.compile(r" {0,3}(?:```[^`]*|~~~.*)$")
_INLINE = re.compile(r"(`[^`]+`)|\\([!-/:-@\[-`{-~])|&#?\w{1,31};")
_BLANK_LINES = re.compile(r"\n{3,}")


def html_text(markup: str | None) -> str:
    """The text of a post written in HTML."""
    if not markup:
        return ""
    writer = _Writer()
    if "<" not in markup:
        writer.words(html.unescape(markup))
        return writer.finish()
    if markup.count("<") > MAX_TAGS:
        raise InputError(f"a post is past the limit of {MAX_TAGS:,} HTML tags; shorten or remove it")
    body = LexborHTMLParser("<body>" + _EMPHASIS.sub(r"<\1span", markup)).body
    # Strings on the stack close the element that put them there.
    stack: list[LexborNode | str] = [body] if body else []
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            writer.close(node)
        elif node.tag == "-text":
            writer.words(node.text_content or "")
        elif writer.open(node):
            stack.append(node.tag or "")
            stack.extend(reversed(list(node.iter(include_text=True))))
    return writer.finish()


def markdown_text(source: str) -> str:
    """The text of a post written in Markdown. Inline marks stay, as they do in the text that the model learnt from."""
    lines: list[str] = []
    fenced = indented = False
    for line in source.splitlines():
        indented = line.startswith(("    ", "\t")) and (indented or not lines or not lines[-1])
        if _FENCE.match(line):
            fenced = not fenced
        elif not fenced and not indented:
            if "&" in line or "\\" in line:
                line = _INLINE.sub(lambda found: found[1] or found[2] or html.unescape(found[0]), line)
            line = _marked(line.replace("\u200b", "").strip())
        lines.append(line.rstrip())
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip("\n")


def unescape(text: str) -> str:
    """Undo the escaping of `<`, `>` and `&`, and of nothing else, as Reddit and X apply it."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def plain_text(text: str) -> str:
    """Text that has no markup, with its line ends made uniform."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _marked(line: str, depth: int = 0) -> str:
    if line.startswith(">") and (marks := _QUOTE_MARKS.match(line)):
        depth += marks[1].count(">")
        line = line[marks.end() :]
    return "> " * depth + line if line else ""


class _Writer:
    """Collects paragraphs as the elements of a post open and close."""

    MAX_DEPTH = 10

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self.parts: list[str] = []
        self.depth = 0
        self.bullet = ""

    def words(self, text: str) -> None:
        if self.bullet and text.strip():
            self.parts.append("\n" + self.bullet)
            self.bullet = ""
        self.parts.append(_SOFT_BREAK.sub(" ", text) if "\n" in text or "\r" in text else text)

    def open(self, node: LexborNode) -> bool:
        """Begin an element, and say whether its children are still to be written."""
        tag = node.tag
        if tag in _UNSEEN or (tag == "div" and node.attributes.get("class") in _FURNITURE):
            return False
        if tag in ("p", "span") and _QUOTE_LINE in (node.attributes.get("class") or ""):
            return False
        if tag == "a":
            self.words(_link(node))
        elif tag == "img":
            self.words(node.attributes.get("alt") or "" if "emoji" in (node.attributes.get("class") or "") else "")
        elif tag == "pre":
            self._end_paragraph()
            code = [FENCE, *node.text().strip("\n").rstrip().splitlines(), FENCE]
            self.paragraphs.append("\n".join((self._indent() * "> " + line).rstrip() for line in code))
        elif tag == "aside" and (previewed := node.attributes.get("data-onebox-src")):
            # A link's preview is the linked page speaking, not the author.
            self._end_paragraph()
            self.words(previewed)
            self._end_paragraph()
        else:
            if tag in _BLOCKS or tag == "blockquote":
                self._end_paragraph()
                self.depth += tag == "blockquote"
            elif tag in _LINES:
                self.parts.append("\n")
            elif tag == "li":
                self.bullet = "- "
            elif tag in ("td", "th"):
                self.parts.append(" ")
            return True
        return False

    def close(self, tag: str) -> None:
        if tag in _BLOCKS or tag == "blockquote":
            self._end_paragraph()
            self.depth -= tag == "blockquote"

    def finish(self) -> str:
        self._end_paragraph()
        return "\n\n".join(self.paragraphs)

    def _indent(self) -> int:
        return min(self.depth, self.MAX_DEPTH)

    def _end_paragraph(self) -> None:
        if self.parts:
            lines = "".join(self.parts).split("\n")
            self.parts = []
            if paragraph := "\n".join(_marked(" ".join(line.split()), self._indent()) for line in lines).strip():
                self.paragraphs.append(_BLANK_LINES.sub("\n\n", paragraph) if len(lines) > 3 else paragraph)


def _link(node: LexborNode) -> str:
    label, address = node.text(), node.attributes.get("href") or ""
    if node.attributes.get("class") == "lightbox":
        return address
    if not address.startswith(("http://", "https://")) or label.startswith(("@", "#")):
        return label
    # Platforms shorten the label of a bare address.
    shown = label.strip().rstrip(".…")
    return address if not shown or ("." in shown and shown in address) else f"{label} ({address})"
