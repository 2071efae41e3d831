"""The few things that a discussion is about."""

from collections.abc import Collection, Iterator, Sequence

from rejoinder.insight.debate import Debate, people
from rejoinder.insight.responses import Responses
from rejoinder.insight.themes.candidates import Finder
from rejoinder.insight.themes.membership import compared, groups_of, join
from rejoinder.insight.themes.naming import best_name
from rejoinder.insight.themes.quoting import quoted
from rejoinder.mining.obstacles import LEFT_OUT, obstacles
from rejoinder.thread import Post, Thread, Tree, voice
from rejoinder.thread.insight import Insight, Theme

OURS = "rejoinder"
LEAST_REPLIES = 10
LEAST_PEOPLE = 3
# Themes stay as they are until the thread has grown or shrunk by this factor.
REGROUPING = 1.25

# A theme's id, name and maker, and its posts with the most typical first.
Draft = tuple[Theme, list[Post]]


def themes(debate: Debate, responses: Responses, previous: Thread) -> tuple[list[Theme], int | None]:
    """The themes, largest first, and how many replies there were when they were grouped.

    Those of a person or an LLM keep their names and posts. So do ours, until the thread has changed in size, or a
    branch that was left out comes back.
    """
    earlier, size = previous.insight or Insight(), sum(1 for post in debate.excerpts.spoken.values() if post.parent)
    given = [theme for theme in earlier.themes if theme.by not in (None, OURS)]
    ours = [theme for theme in earlier.themes if theme.by == OURS]
    grouped_at = None if given else earlier.themes_from
    present = _present(previous, debate)
    # A branch that comes back may have been a theme of its own.
    is_back = any(post.id not in present and post.id in debate.excerpts.spoken for post in previous.posts)
    if given or (ours and grouped_at and not is_back and 1 / REGROUPING < size / grouped_at < REGROUPING):
        drafts = _carried_on(debate, given or ours, present)
    else:
        drafts, grouped_at = list(_afresh(debate, ours)) if size >= LEAST_REPLIES else [], size
    place = {post: number for number, post in enumerate(debate.tree.posts)}
    found = [_filled(debate, responses, theme, posts, place) for theme, posts in drafts if posts]
    found = [theme for theme in found if given or theme.people >= LEAST_PEOPLE]
    return sorted(found, key=lambda theme: (-theme.people, place[theme.posts[0]])), grouped_at if found else None


def _present(previous: Thread, debate: Debate) -> Collection[str]:
    """The posts that had their chance of joining a theme."""
    if previous is debate.tree.thread:
        return debate.tree.posts
    absent = {post for post, obstacle in obstacles(Tree(previous)).items() if obstacle == LEFT_OUT}
    return {post.id for post in previous.posts} - absent


def _carried_on(debate: Debate, earlier: Sequence[Theme], present: Collection[str]) -> list[Draft]:
    free = {post.id: post for post in debate.excerpts.spoken.values() if post.parent}
    groups = [[free.pop(post) for post in theme.posts if post in free] for theme in earlier]
    join(list(filter(None, groups)), (post for post in free.values() if post.id not in present), debate.excerpts)
    return list(zip(earlier, groups, strict=True))


def _afresh(debate: Debate, earlier: Sequence[Theme]) -> Iterator[Draft]:
    excerpts = debate.excerpts
    sample = compared(debate.tree, excerpts)
    groups = [group for group in groups_of(sample, excerpts) if len(set(map(voice, group))) >= LEAST_PEOPLE]
    sampled = {post.id for post in sample}
    finder, taken = Finder(debate.tree, sample, excerpts.language), set[str]()
    join(groups, (post for post in excerpts.spoken.values() if post.parent and post.id not in sampled), excerpts)
    former = _forerunners(groups, earlier)
    ids = {theme.id for theme in former.values()}
    for number, group in enumerate(groups):
        old = former.get(number)
        found = finder.candidates([post for post in group if post.id in sampled])
        if found and (name := best_name(found, excerpts.language, old.name if old else "", taken)):
            taken.add(name.lower())
            id = old.id if old else next((post.id for post in group if post.id not in ids), f"{group[0].id}+")
            yield Theme(id=id, name=name, posts=[], by=OURS), group


def _forerunners(groups: Sequence[Sequence[Post]], earlier: Sequence[Theme]) -> dict[int, Theme]:
    """For each group that has one, the earlier theme with which it shares over half of the posts of both."""
    found = {}
    known = {post for theme in earlier for post in theme.posts}
    for number, group in enumerate(groups):
        posts = {post.id for post in group} & known
        for theme in earlier:
            if 2 * len(posts.intersection(theme.posts)) > max(len(posts), len(theme.posts)):
                found[number] = theme
    return found


def _filled(debate: Debate, responses: Responses, theme: Theme, posts: list[Post], place: dict[str, int]) -> Theme:
    inside = {post.id for post in posts}
    answers = (answer for post in posts for answer in debate.answers.get(post.id, ()) if answer.post.id in inside)
    quote, answer = quoted(debate, responses, theme.name, posts)
    filled = {
        "id": theme.id or posts[0].id,
        "posts": sorted(inside, key=place.__getitem__),
        "people": len(set(map(voice, posts))),
        "quote": quote,
        "answer": answer,
        "disputed_by": people(answers, "attack"),
    }
    return theme.model_copy(update=filled)
