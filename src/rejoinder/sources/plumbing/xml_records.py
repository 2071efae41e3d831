"""XML as the record that its JSON twin would be."""

from collections import defaultdict
from typing import Any
from xml.etree import ElementTree

from rejoinder.errors import InputError

# These are lists even where there is only one of them.
_POSTS = {"item", "entry", "comment", "post", "thread", "reply", "row"}


def xml_record(text: str) -> dict[str, Any]:
    if "<!ENTITY" in text.partition("]>")[0] and "<!DOCTYPE" in text[:2000]:
        raise InputError("the XML declares entities, which are not read; export it without them")
    try:
        found = _value(ElementTree.fromstring(text.lstrip()))
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is not valid ({error}); correct it there") from None
    except RecursionError:
        raise InputError("the XML is nested past the limit of about 900 levels; save the posts as a list") from None
    return found if isinstance(found, dict) else {}


def _value(element: ElementTree.Element) -> Any:
    text = (element.text or "").strip()
    if not len(element) and (not element.attrib or (text and _name(element.tag) not in _POSTS)):
        return text
    record: dict[str, Any] = {_name(key): value for key, value in element.attrib.items()}
    if text:
        record["text"] = text
    children = defaultdict(list)
    for child in element:
        children[_name(child.tag)].append(_value(child))
    for name, values in children.items():
        is_list = len(values) > 1 or (name in _POSTS and isinstance(values[0], dict) and len(values[0]) > 1)
        record.setdefault(name, values if is_list else values[0])
    return record


def _name(tag: str) -> str:
    space, _, name = tag.rpartition("}")
    # RSS has both content:encoded and excerpt:encoded.
    return f"{space.rstrip('/').rpartition('/')[2]}_{name}" if name == "encoded" else name
