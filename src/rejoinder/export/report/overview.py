"""What the viewer is given of an LLM's overview."""

from typing import Any

from rejoinder.export.summary.digest import Digest
from rejoinder.export.summary.overview import Citation, written


def overview_data(digest: Digest) -> dict[str, Any] | None:
    if not (overview := written(digest)):
        return None
    sentences = [{"text": text, "citations": list(map(_citation, citations))} for text, citations in overview.sentences]
    return {"credit": overview.credit, "sentences": sentences}


def _citation(citation: Citation) -> dict[str, Any]:
    return {"number": citation.number, "post": citation.post, "name": citation.name, "words": citation.words}
