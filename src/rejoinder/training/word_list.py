"""Lists the words that are ordinary English, which `--anonymize` must not take for a name.

python -m rejoinder.training.word_list THREADS... -o src/rejoinder/text/ordinary_words.txt
"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from rejoinder.files import replacing
from rejoinder.sources import read
from rejoinder.thread import Thread

# Only within a sentence does a capital say something, and links and handles are not words.
_WITHIN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]+(?=[ ,'’]|[.!?](?!\w))")
LEAST_THREADS = 3
LEAST_THREADS_FOR_A_NAME = 40
# These reach that number because many different people bear them.
_FIRST_NAME = re.compile("Bob|David|Donald|George|Harry|Joe|John|Michael|Paul|Peter|Sam|Steve|Tim")


def ordinary_words(threads: Iterable[Thread]) -> list[str]:
    """Words that are mostly in lower case, and, with their capital, the names that everyone talks about."""
    uses: Counter[str] = Counter()
    for thread in threads:
        authors = {(post.author or "").lower() for post in thread.posts}
        found = {word for post in thread.posts for word in _WITHIN_SENTENCE.findall(post.text)}
        uses.update(word for word in found if word.lower() not in authors)
    common = {it for it, count in uses.items() if it.islower() and count >= max(LEAST_THREADS, uses[it.title()])}
    famous = {it for it, count in uses.items() if count >= LEAST_THREADS_FOR_A_NAME and it.istitle()}
    return sorted(common | {it for it in famous if it.lower() not in common and not _FIRST_NAME.fullmatch(it)})


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True)
def main(sources: tuple[str, ...], output: Path) -> None:
    with replacing(output) as draft:
        draft.write_text("\n".join(ordinary_words(read(sources))) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
