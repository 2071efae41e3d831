"""A thread's posts as numbered lines, and the choice of those to show where not all fit. No author's name is sent."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, product
from string import ascii_uppercase

from rejoinder.mining.llm import tokens
from rejoinder.mining.llm.prompts import as_data
from rejoinder.mining.thread_stages import readable_posts
from rejoinder.thread import Post, Tree

# Enough to know what a reply answers.
GLIMPSE = 40
_QUOTED = re.compile(r"^(>.{80}).{20,}$", re.MULTILINE)
_ADDRESS = re.compile(r"(https?://[^/\s]+/)\S{8,}")


class Transcript:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.posts = readable_posts(tree)
        self.replies = [post for post in self.posts if post is not tree.root]
        self.number = {post.id: number for number, post in enumerate([tree.root, *self.replies])}
        self.size = sum(tokens.in_text(post.text) for post in self.posts)
        written = Counter(post.author for post in self.posts if post.author and post.author != tree.root.author)
        self._letters = dict(zip((author for author in written if written[author] > 1), _letters(), strict=False))
        self._letters[tree.root.author or ""] = "OP"

    def line(self, post: Post, most_tokens: int) -> str:
        text, title = post.text, self.tree.thread.title
        if post is self.tree.root and title and not text.startswith(title):
            text = f"{title}\n{text}"
        place = f"{self.number[post.id]}" + (f">{self.number[post.parent]}" if post.parent in self.number else "")
        author = self._letters.get(post.author) if post.author else None
        return " ".join(filter(None, (place, author, as_data(shortened(text, most_tokens)))))

    def cost(self, post: Post, most_tokens: int) -> int:
        return tokens.in_text(self.line(post, most_tokens)) + 1

    def parent(self, post: Post) -> Post | None:
        """The reply that a post answers. The root is always shown, so it does not count."""
        return self.tree.parent(post) if self.number.get(post.parent or "") else None

    def by_number(self, posts: Iterable[Post]) -> dict[int, Post]:
        return {self.number[post.id]: post for post in posts}

    def sample(self, groups: Sequence[Sequence[Post]], room: int, most_tokens: int) -> list[list[Post]]:
        """Of each group, the posts that stand for it best within `room` tokens. Larger groups get more."""
        turns = [
            ((rank + 0.5) / math.sqrt(len(group)), place, post)
            for place, group in enumerate(groups)
            for rank, post in enumerate(self._ranked(group))
        ]
        chosen: list[list[Post]] = [[] for _ in groups]
        seen = set()
        for _, place, post in sorted(turns, key=lambda turn: turn[:2]):
            if post.id not in seen and room > GLIMPSE and (cost := self.cost(post, most_tokens)) <= room:
                chosen[place].append(post)
                seen.add(post.id)
                room -= cost
        return [sorted(posts, key=lambda post: self.number[post.id]) for posts in chosen]

    def _ranked(self, group: Sequence[Post]) -> list[Post]:
        """Posts that say enough and drew replies come first, each with the best reply against it."""

        def weight(post: Post) -> float:
            return min(len(post.text) / 200, 1) * (1 + math.log1p(len(self.tree.replies[post.id])))

        inside = {post.id for post in group}
        ranked: dict[str, Post] = {}
        for post in sorted(group, key=weight, reverse=True):
            attacks = [it for it in self.tree.replies[post.id] if it.polarity == "attack" and it.id in inside]
            ranked |= {it.id: it for it in [post, *sorted(attacks, key=weight)[-1:]]}
        return list(ranked.values())


def shortened(text: str, most_tokens: int) -> str:
    """The text with long quotations and addresses cut, and then its middle if it is still too long."""
    text = _ADDRESS.sub(r"\1…", _QUOTED.sub(r"\1…", text))
    text = "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
    most_characters = 12 * most_tokens
    while (size := tokens.in_text(text[:most_characters])) > most_tokens or len(text) > most_characters:
        kept = int(min(len(text), most_characters) * min(1, most_tokens / max(size, 1)) * 0.95) - 4
        text = f"{text[: kept * 3 // 4].rsplit(' ', 1)[0]} … {text[len(text) - kept // 4 :].split(' ', 1)[-1]}"
    return text


def _letters() -> Iterator[str]:
    names = ("".join(name) for length in count(1) for name in product(ascii_uppercase, repeat=length))
    return (name for name in names if name != "OP")
