"""brat's standoff files, as in the persuasive essays corpus: claims and premises over the `.txt` of the same name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rejoinder.errors import InputError
from rejoinder.sources.plumbing.inputs import Input
from rejoinder.thread import Link, Post, Role, Side, Thread, Unit, check, unit_id

_POST = "1"
_SPAN = re.compile(r"(T\S+)\t(\S+) (\d+)(?: \d+;\d+)* (\d+)(?:\t(.*))?")
_RELATION = re.compile(r"R\S+\t(\S+) \w+:(\S+) \w+:(\S+)\s*")
_STANCE = re.compile(r"A\S+\tStance (\S+) (For|Against)\s*")
_ROLES: dict[str, Role] = {"majorclaim": "main_claim", "mainclaim": "main_claim", "claim": "claim"}
_ROLES |= {"ownclaim": "claim", "backgroundclaim": "claim", "premise": "premise", "data": "premise"}
_SIDES: dict[str, Side] = {"support": "support", "supports": "support", "for": "support"}
_SIDES |= {"attack": "attack", "attacks": "attack", "contradicts": "attack", "against": "attack"}


def claims(source: Input) -> bool:
    return source.suffix == ".ann"


def read(source: Input) -> Iterator[Thread]:
    if source.path is None:
        raise InputError("brat annotations need the .txt file beside them; give the path of the .ann file")
    text = _text_of(source, source.path, ".txt")
    lines = _text_of(source, source.path, ".ann").splitlines()
    units: dict[str, Unit] = {}
    relations, stances, left_out = [], [], set()
    for number, line in enumerate(lines, 1):
        if span := _SPAN.fullmatch(line):
            start, end = int(span[3]), int(span[4])
            if span[5] and ";" not in line.split("\t")[1] and span[5].split() != text[start:end].split():
                raise InputError(f"line {number}: the .txt file has other words at {start}-{end}; restore it as it was")
            if role := _ROLES.get(re.sub("[_-]", "", span[2].lower())):
                units[span[1]] = Unit(id=unit_id(_POST, start, end), post=_POST, start=start, end=end, role=role)
            else:
                left_out.add(span[2])
        elif relation := _RELATION.fullmatch(line):
            relations.append(relation.groups())
        elif stance := _STANCE.fullmatch(line):
            stances.append(stance.groups())
        elif line.startswith(("T", "R")):
            raise InputError(f"line {number}: this is not a brat annotation; separate its fields with tabs")
    if main := next((name for name, unit in units.items() if unit.role == "main_claim"), None):
        relations += [(side, claim, main) for claim, side in stances]
    links = []
    for kind, first, second in relations:
        if kind.lower() in _SIDES and first in units and second in units:
            links.append(Link(source=units[first].id, target=units[second].id, polarity=_SIDES[kind.lower()]))
        else:
            left_out.add(f"{kind} from {first}" if kind.lower() in _SIDES else kind)
    if left_out:
        source.options.on_note(f"{source.name}: left out, as not between claims and premises: {sorted(left_out)}")
    ordered = sorted(units.values(), key=lambda unit: unit.start)
    yield check(Thread(id=source.stem, posts=[Post(id=_POST, parent=None, text=text)], units=ordered, links=links))


def _text_of(source: Input, given: Path, suffix: str) -> str:
    """The text of one file of the pair, unchanged, since the offsets count every character."""
    if source.suffix == suffix:
        return source.text()
    path = given.with_name(source.stem + suffix)
    if not path.is_file():
        raise InputError(f"brat needs {path.name} beside this file; put it there")
    with path.open("rb") as stream:
        return Input(stream, str(path), replace(source.options, on_error=None)).text()
