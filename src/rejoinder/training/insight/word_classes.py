"""Lists words' parts of speech and the language's set phrases, by which themes are named.

    python -m rejoinder.training.insight.word_classes THREADS... -o src/rejoinder/insight/weights

A word's usual part comes from Brill's lexicon. The threads show which words serve as both noun and verb, and as names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from pathlib import Path

import click

from rejoinder.extras import needs_extra
from rejoinder.insight.embedding import shipped
from rejoinder.insight.themes.phrases import phrases
from rejoinder.sources import read
from rejoinder.training.insight.fitting import write

with needs_extra("train"):
    from textblob.en import lexicon  # type: ignore[import-untyped]

# The classes are explained in `insight.themes.phrases`.
TAGS = {
    "n": "NN",
    "s": "NNS",
    "m": "NNP NNPS FW",
    "a": "JJ JJR JJS",
    "g": "VBG",
    "e": "VBN VBD",
    "v": "VB VBP VBZ",
    "r": "RB RBR RBS",
    "d": "DT PRP$ PDT",
    "p": "IN RP",
    "c": "CC",
    "w": "PRP MD TO WDT WP",
    "9": "CD",
}
# Words whose tag would let them into a name, where they say nothing.
FIXED = {
    "d": "own other same such many much few several more most less least whole entire various certain",
    "w": "i im ive id dont doesnt didnt cant wont isnt youre theyre everyone someone anyone nobody everybody somebody",
    "r": """something anything nothing everything else etc lol imo kinda sorta gonna yeah yes ok okay please thanks op
        thing things stuff lot lots kind sort bit ton tons plenty bunch ones way fucking fuckin fuck shit shitty damn
        said says got went became""",
    "b": "is are was were be been being am has have had having do does did doing",
}
BEFORE_NOUN = frozenset(("the", "a", "an", "my", "your", "their", "his", "our", "its", "of", "for", "with", "no"))
BEFORE_VERB = frozenset(("i", "we", "they", "he", "she", "who", "it", "will", "would", "can", "should", "t", "you"))
AFTER_VERB = frozenset(("the", "a", "an", "my", "your", "their", "it", "them", "me"))
BOTH = 0.15
LEAST_THREADS = 3

_TOKEN = re.compile(r"\w+|[^\w\s'’]")
_CLASS = {tag: letter for letter, tags in TAGS.items() for tag in tags.split()}


def classes(texts: Iterable[str], tags: Mapping[str, str]) -> dict[str, list[str]]:
    """The words of each class."""
    pairs = Counter(pair for text in texts for pair in pairwise(_TOKEN.findall(text)))
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (before, after), count in pairs.items():
        role = "noun" if before.lower() in BEFORE_NOUN else "verb" if before.lower() in BEFORE_VERB else ""
        uses[after.lower()][role] += count
        if before.islower():
            uses[after.lower()]["small" if after.islower() else "capital"] += count
        if after in AFTER_VERB:
            uses[before.lower()]["verb"] += count / 2  # type: ignore[assignment]
    fixed = {word: letter for letter, words in FIXED.items() for word in words.split()}
    found = defaultdict(list)
    for word in sorted(filter(str.isalpha, shipped().rows)):
        found[fixed.get(word) or _class(word, tags.get(word), uses[word])].append(word)
    return found


def _class(word: str, tag: str | None, uses: Counter[str]) -> str:
    letter = _CLASS.get(tag, "r") if tag else "r" if word.endswith("ly") else "g" if word.endswith("ing") else "n"
    if letter in "nsmav" and uses["capital"] > uses["small"]:
        return "m"
    as_verb = (uses["verb"] + (letter == "v")) / (uses["noun"] + uses["verb"] + 1)
    if letter in "nsv":
        plural = word.endswith("s") and not word.endswith("ss")
        return "v" if as_verb > 1 - BOTH else "xz"[plural] if as_verb > BOTH else "ns"[plural]
    return "n" if letter == "m" else letter


def set_phrases(threads: Iterable[Iterable[str]]) -> list[str]:
    """The phrases of two words that several threads use."""
    said = ({" ".join(it.words).lower() for text in texts for it in phrases(text, None)} for texts in threads)
    uses = Counter(phrase for own in said for phrase in own if phrase.count(" ") == 1)
    return sorted(phrase for phrase, count in uses.items() if count >= LEAST_THREADS)


@click.command()
@click.argument("sources", metavar="THREADS...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write to.")
def main(sources: tuple[str, ...], output: Path) -> None:
    """Build both lists from unlabelled threads. The phrases are found with the installed classes."""
    threads = [[post.text for post in thread.posts] for source in sources for thread in read(source)]
    found = classes(chain(*threads), lexicon)
    write(
        output / "word_classes.txt", "".join(f"{letter} {' '.join(words)}\n" for letter, words in sorted(found.items()))
    )
    write(output / "set_phrases.txt", "".join(f"{phrase}\n" for phrase in set_phrases(threads)))


if __name__ == "__main__":
    main()
