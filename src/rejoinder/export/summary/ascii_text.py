"""Text for terminals that lack Unicode."""

from rich.text import Text

_PLAIN_MARKS = {"“": '"', "”": '"', "‘": "'", "’": "'", "—": "-", "–": "-", "…": "."}


def encodable(text: Text, encoding: str) -> Text:
    """A copy with plain marks for those that the encoding lacks. Anything else becomes "?", and not a failure."""
    lacking = {ord(mark): plain for mark, plain in _PLAIN_MARKS.items() if not mark.encode(encoding, "ignore")}
    text = text.copy()
    if ord("…") in lacking:
        # Styles go by position, so the text may only grow by being cut and joined.
        ends = [place + 1 for place, letter in enumerate(text.plain) if letter == "…"]
        text = Text("..", text.style).join(text.divide(ends))
    text.plain = text.plain.translate(lacking).encode(encoding, "replace").decode(encoding)
    return text
