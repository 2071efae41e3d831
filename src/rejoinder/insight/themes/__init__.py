"""The few things that a discussion is about."""

from collections import Counter

import numpy as np

from rejoinder.insight.debate import Debate, voice
from rejoinder.insight.embedding import normalised, shipped
from rejoinder.mining.algebra import product
from rejoinder.text.sentences import words
from rejoinder.thread import Post
from rejoinder.thread.insight import Insight, Theme

OURS = "rejoinder"
MOST_THEMES = 8
LEAST_PEOPLE = 3
GROUPED = 400


def themes(debate: Debate, earlier: Insight | None) -> list[Theme]:
    """Largest first. Themes that a person or an LLM gave keep their names and posts."""
    given = [theme for theme in (earlier.themes if earlier else ()) if theme.by not in (None, OURS)]
    found, free = [], {post.id: post for post in debate.tree.thread.posts if post.parent and post.argumentative}
    for theme in given or _grouped(debate):
        wanted = set(theme.posts)
        if posts := [free.pop(post) for post in list(free) if post in wanted]:
            found.append(_filled(debate, theme, posts))
    found = [theme for theme in found if given or theme.people >= LEAST_PEOPLE]
    return sorted(found, key=lambda theme: -theme.people)[:MOST_THEMES]


def _grouped(debate: Debate) -> list[Theme]:
    posts = [post for post in debate.tree.walk() if post.parent and debate.statements[post.id]][:GROUPED]
    if not posts:
        return []
    own = normalised(np.array([shipped()(post.text) for post in posts]))
    vectors = normalised(own - own.mean(0))
    near = np.array([[a.parent == b.id or b.parent == a.id or a is b for b in posts] for a in posts], np.float32)
    for _ in range(3):
        vectors = (vectors + product(near / near.sum(1, keepdims=True), vectors)) / 2
    likeness = product(normalised(vectors), normalised(vectors).T)
    np.fill_diagonal(likeness, -np.inf)
    groups = [[post] for post in posts]
    while likeness.max() > 0.15:
        a, b = divmod(int(likeness.argmax()), len(posts))
        sizes = len(groups[a]), len(groups[b])
        likeness[a] = likeness[:, a] = (sizes[0] * likeness[a] + sizes[1] * likeness[b]) / sum(sizes)
        likeness[b] = likeness[:, b] = -np.inf
        groups[a], groups[b] = groups[a] + groups[b], []
    everywhere = Counter(word for post in posts for word in dict.fromkeys(words(post.text)))
    found = []
    for group in filter(None, groups):
        uses = Counter(word for post in group for word in dict.fromkeys(words(post.text)))
        best = sorted(uses, key=lambda word: -(uses[word] ** 2) / everywhere[word] * np.linalg.norm(shipped()(word)))
        found.append(Theme(name=", ".join(best[:3]).capitalize(), posts=[post.id for post in group], by=OURS))
    return found


def _filled(debate: Debate, theme: Theme, posts: list[Post]) -> Theme:
    said = [statement for post in posts for statement in debate.statements[post.id]][:GROUPED]
    best = said[int(debate.quality(said).argmax())] if said else None
    against = debate.retorts(best, debate.answers[best.post.id], "attack") if best else []
    inside = {post.id for post in posts}
    attacks = (it for post in posts for it in debate.answers[post.id] if it.polarity == "attack")
    filled = {
        "id": theme.id or posts[0].id,
        "posts": [post.id for post in posts],
        "people": len(set(map(voice, posts))),
        "quote": best and best.quote(),
        "answer": against[0].statement.quote() if against else None,
        "disputed_by": len({voice(attack.post) for attack in attacks if attack.post.id in inside}),
    }
    return theme.model_copy(update=filled)
