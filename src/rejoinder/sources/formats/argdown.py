"""Argdown: statements and arguments, with the relations that are indented below them."""

import re
from collections.abc import Iterator
from typing import cast

from rejoinder.errors import InputError
from rejoinder.sources.formats.argument_graph import Relation, Scheme, as_threads
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.thread import PERSON, POLARITIES, Polarity, Post, Thread, check

_UNSEEN = re.compile(r"\\.|\w://\S*|(\A\s*===.*?===+|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)|//[^\n]*)", re.DOTALL)
_OPENING = re.compile(
    r"([ \t]*)(?:(?P<rule>--)|(?P<sign>[-+_]>|><|<[-+_]|[-+]|_(?=\s))"
    r"|(?P<step>\(\d+\))|(?P<heading>#+ )|\* |\d+\. )?\s*"
)
_TITLE = re.compile(r"(\[[^\]]+\]|<[^>]+>)(?::\s*|\s*(?=$|[{#]))")
_DATA = re.compile(r"(?<!\\)\{\s*[\w\"']+\s*:")
_FIELD = re.compile(r"\b(author|by|missing|replyTo|polarity): *(?:\"([^\"]*)\"|([^,}]*))")
_CODE_POINT = re.compile(r"\\U(00(?:0[0-9a-f]|10)[0-9a-f]{4})")
_INLINE = re.compile(r"@\[([^\]]{1,200})\]|@<([^>]{1,200})>|(?<!\S)#(?:\([^)]{1,200}\)|[\w-]+)")
_ESCAPE = re.compile(r"\\(.)")
_LOOKS_LIKE = re.compile(r"^(?:\[[^\]\n]+\]|<[^>\n]+>): .*\n[ \t]+<?[-+] ", re.MULTILINE)


def claims(source: Input) -> bool:
    return source.suffix in (".argdown", ".ad", ".adown") or bool(_LOOKS_LIKE.search("".join(source.head)))


def read(source: Input) -> Iterator[Thread]:
    graph = _Graph()
    for number, indent, kind, content in _elements("\n".join(line.rstrip("\r\n") for line in source.lines())):
        try:
            graph.add(indent, kind, content)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        source.check_size(len(graph.statements))
    if not graph.statements:
        raise InputError("there are no statements; write one as [Title]: text")
    return map(check, graph.threads(source.stem))


def _elements(text: str) -> Iterator[tuple[int, int, str, str]]:
    """The line, indentation, kind and content of each element. Its text may run over several lines."""
    text = _UNSEEN.sub(lambda found: "\0\n" * found[1].count("\n") + "\0" if found[1] else found[0], text)
    element, lines = (0, 0, "break"), [""]
    in_rule = False
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        line = raw.replace("\0", "").rstrip()
        opening = cast(re.Match[str], _OPENING.match(line))
        kind = opening["sign"] or opening.lastgroup or ("text" if line else "break")
        if (in_rule and kind != "rule" and line) or (not line and "\0" in raw):
            in_rule = in_rule and not line.endswith("--")
        elif kind == "text" and element[2] not in ("break", "heading") and not line[: opening.end()].strip():
            lines.append(line.strip())
        else:
            yield *element, " ".join(lines)
            element, lines = (number, len(opening[1]), kind), [line[opening.end() :]]
            # The rules of an inference may stand between two lines of hyphens.
            in_rule = kind == "rule" and not in_rule and not line[opening.end() :].endswith("--")


class _Graph:
    def __init__(self) -> None:
        self.statements: dict[str, Post] = {}
        self._titles: dict[str, str] = {}
        self._data: dict[str, dict[str, str]] = {}
        self._edges: list[tuple[str, str, Polarity]] = []
        self._above: list[tuple[int, str]] = []
        self._argument: str | None = None
        self._premises: list[str] = []
        self._is_concluding = False

    def add(self, indent: int, kind: str, content: str) -> None:
        if kind in ("break", "heading"):
            self._above.clear()
        elif kind == "rule":
            self._is_concluding = True
        elif kind == "text":
            key = self._statement(content)
            self._above, self._premises = [(-1, key)], []
            self._argument = key if content.startswith("<") else None
        elif kind == "step":
            self._step(self._statement(content))
        else:
            while self._above and self._above[-1][0] >= indent:
                self._above.pop()
            if not self._above:
                raise InputError("this relation has no statement above it; remove the blank line before it")
            key, above = self._statement(content), self._above[-1][1]
            source, target = (above, key) if kind.endswith(">") else (key, above)
            self._edges.append((source, target, "support" if "+" in kind else "attack"))
            self._above.append((indent, key))

    def threads(self, name: str) -> list[Thread]:
        related = [
            Relation(source, target, Scheme(polarity, self._data.get(source, {}).get("by", PERSON)))
            for source, target, polarity in self._edges
            if source != target
        ]
        for key, data in self._data.items():
            self.statements[key].author = data.get("author")
            if parent := self._titles.get(f"[{data.get('replyTo')}]"):
                polarity = next((it for it in POLARITIES if it == data.get("polarity")), None)
                related.append(Relation(key, parent, Scheme(polarity, polarity and data.get("by", PERSON))))
        for key, post in self.statements.items():
            if self._data.get(key, {}).get("missing"):
                post.text, post.missing = "", self._data[key]["missing"]
            else:
                post.text = post.text or key
        return as_threads(name, self.statements, related)

    def _step(self, key: str) -> None:
        """Premises support their argument, if it is named, and that supports its conclusion."""
        self._above = [(-1, key)]
        if self._is_concluding:
            argument = self._argument
            self._edges += [(premise, argument or key, "support") for premise in self._premises]
            self._edges += [(argument, key, "support")] if argument else []
            self._premises, self._argument, self._is_concluding = [], None, False
        self._premises.append(key)

    def _statement(self, content: str) -> str:
        titled = _TITLE.match(content)
        title = titled[1] if titled else None
        key = self._titles.get(title) if title else None
        if key is None:
            key = title[1:-1] if title else f"s{len(self.statements) + 1}"
            key += f"-{len(self.statements) + 1}" * (key in self.statements)
            self.statements[key] = Post(id=key, parent=None, text="")
            self._titles[title or key] = key
        text = content[titled.end() :] if titled else content
        if text.endswith("}") and (data := _DATA.search(text)):
            fields = _FIELD.findall(text, data.start())
            self._data[key] = {name: _yaml(quoted) or bare.strip(" '") for name, quoted, bare in fields}
            text = text[: data.start()]
        text = _INLINE.sub(lambda found: found[1] or found[2] or "", text) if "@" in text or "#" in text else text
        post = self.statements[key]
        text = "".join(_ESCAPE.split(text)).strip()
        # One title can be defined several times, in other words.
        post.text = post.text if text in post.text else f"{post.text}\n\n{text}".lstrip()
        return key


def _yaml(quoted: str) -> str:
    return _CODE_POINT.sub(lambda found: chr(int(found[1], 16)), quoted).encode(errors="replace").decode()
