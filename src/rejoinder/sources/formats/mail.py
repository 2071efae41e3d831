"""Mail: mbox files, Pipermail's monthly archives and single messages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parseaddr
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from rejoinder.errors import InputError
from rejoinder.sources.assembly import Entry, placeholder
from rejoinder.sources.formats.mail_text import own_text
from rejoinder.sources.markup import html_text
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.sources.plumbing.streams import MAX_RECORD_CHARACTERS
from rejoinder.sources.times import iso_time
from rejoinder.thread import SOURCE, Post

PLATFORM = PREFIX = "mail"

# Pipermail does not escape a body's lines that open with "From ", so the date and a header are needed too.
_ENVELOPE = r"From [^\n]{0,300}? \d\d?:\d\d[^\n]{0,40}\n(?=[!-9;-~]{1,100}:)"
_SEPARATOR = re.compile(rf"\n(?={_ENVELOPE})")
_OPENING = re.compile(rf"\s*{_ENVELOPE}")
_HEADER = re.compile(
    r"\n(from|subject|date|message-id|in-reply-to|references|content-type|content-transfer-encoding):"
    r"[ \t]*(.*(?:\n[ \t].*)*)",
    re.IGNORECASE,
)
# A line of spaces ends the headers too, unless more of them follow.
_END_OF_HEAD = re.compile(r"\n(?:\n|[ \t]+\n(?![A-Z][A-Za-z]*-[\w-]+:|(?:From|To|Cc|Date|Subject|References):))")
_ARRIVAL = re.compile(r"From .* (\w{3}) (\w{3}) +(\d+) ([\d:]+) .*?(\d{4})\s*$", re.MULTILINE)
_ID = re.compile(r"<([^<>]+)>")
_RE = re.compile(r"^(?:re|aw|sv|antw|res|odp)(?:\[\d+\])? ?:\s*", re.IGNORECASE)
_LIST_TAG = re.compile(r"^\[(?!PATCH|RFC)[^\]\s]*\]\s*")
_OLD_STYLE = re.compile(r"[^<(]*\((.+)\)")
_VIA = re.compile(r" via \S.*$")
_UNDECODED = re.compile("[\udc80-\udcff]")


class _Mail(NamedTuple):
    post: Post
    subject: str
    is_answer: bool
    references: list[str]
    """The ids of the messages above it, the parent last."""


def claims(source: Input) -> bool:
    head = _unix("".join(source.head))
    headers = {name.lower() for name, _ in _HEADER.findall("\n" + head.partition("\n\n")[0])}
    return bool(_OPENING.match(head)) or source.suffix == ".eml" or {"from", "message-id"} <= headers


def read(source: Input) -> Iterator[Entry]:
    mails: dict[str, _Mail] = {}
    for number, message in enumerate(_messages(source), 1):
        with source.at(f"message {number}"):
            mail = _mail(message)
            if mails.setdefault(mail.post.id, mail).post.text != mail.post.text:
                mail.post.id += f"-{number}"
                mails[mail.post.id] = mail
        source.check_size(len(mails))
    if not source.in_folder:
        source.options.on_note(f"{source.name}: signatures, attachments and quotations below an answer are set aside")
    return _threaded(mails)


def _messages(source: Input) -> Iterator[str]:
    """Each message, with its envelope. The `mailbox` module would need a plain file on disk."""
    rest = ["\n"]
    for block in source.undecoded_blocks():
        # An envelope is known by the line after it, which may have come only now.
        earlier, newline, last = rest.pop()[:-1].rpartition("\n")
        first, *others = _SEPARATOR.split(f"{newline}{last}\n" + _unix(block))
        rest += [earlier, first]
        if others:
            yield from filter(str.strip, ["".join(rest), *others[:-1]])
            rest = others[-1:]
        elif sum(map(len, rest)) > MAX_RECORD_CHARACTERS:
            raise InputError(f"a message is past the limit of {MAX_RECORD_CHARACTERS:,} characters; remove it")
    yield from filter(str.strip, ["".join(rest)])


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _mail(message: str) -> _Mail:
    head, *below = _END_OF_HEAD.split(message.lstrip("\n"), 1)
    body = "".join(below)
    headers = {name.lower(): value for name, value in reversed(_HEADER.findall("\n" + _repaired(head)))}
    if "from" not in headers and "message-id" not in headers:
        raise InputError("it has no From header, so it is not mail; remove it")
    kind, encoding = headers.get("content-type", "").lower(), headers.get("content-transfer-encoding", "").lower()
    is_plain = kind.startswith("text/plain") or not kind
    if not is_plain or encoding.startswith(("q", "base")) or (kind and ("2022" in kind or _is_undecoded(body))):
        body = _body(message_from_bytes(f"{head}\n\n{body}".encode(errors="surrogateescape")))
    own = ids[0] if (ids := _ids(headers.get("message-id"))) else f"{crc32(ascii(message).encode()):08x}"
    above = dict.fromkeys(_ids(headers.get("in-reply-to"))[:1] + _ids(headers.get("references"))[::-1])
    above.pop(own, None)
    references = list(reversed(above))
    subject, is_answer = _subject(headers.get("subject", ""))
    author = _author(headers.get("from", ""))
    text = own_text(_repaired(body).replace("\n>From ", "\nFrom "), author, is_answer=is_answer or bool(references))
    post = Post(id=own, parent=None, author=author, text=text, time=iso_time(headers.get("date")) or _arrival(head))
    return _Mail(post, subject, is_answer, references)


def _arrival(head: str) -> str | None:
    found = _ARRIVAL.match(head)
    return iso_time(f"{found[1]}, {found[3]} {found[2]} {found[5]} {found[4]}") if found else None


def _ids(header: str | None) -> list[str]:
    return _ID.findall("".join(header.split())) if header else []


def _body(message: Message) -> str:
    """The text of a MIME message: its plain parts, or else its HTML. Attachments are left."""
    parts: dict[str, list[str]] = {"text/plain": [], "text/html": []}
    try:
        for part in message.walk():
            if part.get_content_type() in parts and part.get_content_disposition() != "attachment":
                data = part.get_payload(decode=True)
                parts[part.get_content_type()].append(_decoded(data, part.get_content_charset()))
    except RecursionError:
        raise InputError("its parts are nested too deeply; remove it") from None
    plain = _unix("\n\n".join(parts["text/plain"]))
    return plain if plain.strip() else "\n\n".join(map(html_text, parts["text/html"]))


def _decoded(data: object, charset: str | None) -> str:
    if not isinstance(data, bytes):
        return ""
    # Mail programs often name the wrong character set, or none.
    for encoding in (charset or "utf-8", "utf-8"):
        with suppress(LookupError, ValueError):
            return data.decode(encoding)
    return data.decode("cp1252", "replace")


def _is_undecoded(text: str) -> bool:
    return not text.isascii() and bool(_UNDECODED.search(text))


def _repaired(text: str) -> str:
    return _decoded(text.encode(errors="surrogateescape"), None) if _is_undecoded(text) else text


def _words(header: str) -> str:
    if "=?" in header:
        with suppress(HeaderParseError, LookupError, ValueError):
            header = str(make_header(decode_header(header)))
    return " ".join(header.split())


@lru_cache(maxsize=4096)
def _subject(header: str) -> tuple[str, bool]:
    """The subject without "Re:" and the list's tag, and whether it had a "Re:"."""
    subject, is_answer = _words(header[:1000]), False
    while (shorter := _RE.sub("", untagged := _LIST_TAG.sub("", subject))) != subject:
        subject, is_answer = shorter, is_answer or shorter != untagged
    return subject, is_answer


@lru_cache(maxsize=4096)
def _author(header: str) -> str | None:
    header = " ".join(header.split())[:500]
    name, address = (found[1], "") if (found := _OLD_STYLE.fullmatch(header)) else parseaddr(header)
    return _VIA.sub("", _words(name)).strip("\"' ") or (header if " at " in header else address or header) or None


def _threaded(mails: dict[str, _Mail]) -> Iterator[Entry]:
    firsts: dict[str, _Mail] = {}
    unlinked: set[str] = set()
    for mail in mails.values():
        known = next((mails[id] for id in reversed(mail.references) if id in mails), None)
        first = firsts.setdefault(_gist(mail), mail)
        if known and not mail.is_answer and _is_new_subject(mail, known):
            # Someone started a new subject by answering an old message.
            mail.references.clear()
        elif mail.is_answer and mail.subject and not mail.references and first is not mail:
            mail.references.append(first.post.id)
            unlinked.add(mail.post.id)
    flat = {_gist(mails[id]) for id in unlinked}
    for mail in mails.values():
        post, is_flat = mail.post, bool(flat) and _gist(mail) in flat
        post.parent, above = mail.references[-1] if mail.references else None, mail.references[:-1]
        if is_flat and post.parent and post.id not in unlinked:
            post.parent_by = SOURCE
        yield Entry(post=post, title=mail.subject, flat=is_flat)
        if post.parent and post.parent not in mails and above:
            nearest = next((id for id in reversed(above) if id in mails), above[0])
            yield Entry(post=placeholder(post.parent, nearest), context=True)


def _gist(mail: _Mail) -> str:
    return mail.subject.lower().replace(" ", "")


def _is_new_subject(mail: _Mail, answered: _Mail) -> bool:
    """Pipermail drops "Re:", and the patches of a series have subjects of their own."""
    is_same = _gist(answered)[:20] in _gist(mail) or _gist(mail)[:20] in _gist(answered)
    return not is_same and not mail.subject.startswith("[") and mail.post.author != answered.post.author
