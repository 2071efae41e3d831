"""Whom each comment answers, where the source does not say.

A comment's parent is chosen from what was written before it, so a thread that grows keeps its earlier links.
"""

from rejoinder.mining.replies.comment import Comment
from rejoinder.mining.replies.conversation import Conversation
from rejoinder.mining.replies.scorer import NAME, Scorer, shipped
from rejoinder.thread import SOURCE, Post, Thread, Tree, has_inferred_parent


def with_parents(thread: Thread, scorer: Scorer | None = None) -> Thread:
    """The checked thread with its open parents inferred. A post keeps the parent that its labels are about."""
    if not thread.flat and not any(post.within for post in thread.posts):
        return thread
    scorer = scorer or shipped()
    tree = Tree(thread)
    parents = {post.id: post.parent for post in thread.posts}
    labelled, risky = _labelled(tree), _above_earlier_posts(tree)
    conversations: dict[str, Conversation] = {}

    def conversation_below(top: Post) -> Conversation:
        if top.id not in conversations:
            conversations[top.id] = Conversation(Comment(top))
        return conversations[top.id]

    posts: dict[str | None, Post] = {}
    for post in thread.posts:
        top = posts.get(post.within) or (tree.root if thread.flat else None)
        if top is None or post is tree.root:
            posts[post.id] = post
            continue
        comment, conversation, answered = Comment(post), conversation_below(top), post.parent
        # A correction does not enter the history, so it moves no other post.
        if post.text and post.parent_by != SOURCE and (post.parent == top.id or post.parent_by):
            answered = scorer.choose(conversation.options(comment))
        conversation.add(comment, answered)
        if thread.flat and top is not tree.root:
            conversation_below(tree.root).add(comment, answered)
        is_open = has_inferred_parent(post) or (post.parent == top.id and not post.parent_by and post.text)
        if is_open and post.id not in labelled and not (post.id in risky and _is_below(answered, post.id, parents)):
            parents[post.id] = answered
            post = post.model_copy(update={"parent": answered, "parent_by": NAME})
        posts[post.id] = post
    return thread.model_copy(update={"posts": list(posts.values())})


def _labelled(tree: Tree) -> set[str]:
    ends = ((tree.units[link.source].post, tree.units[link.target].post) for link in tree.thread.links)
    linked = {source for source, target in ends if source != target}
    return linked | {post.id for post in tree.thread.posts if post.polarity}


def _above_earlier_posts(tree: Tree) -> set[str]:
    """The posts that have an earlier one below them. Only these can close a cycle by answering an earlier post."""
    seen: set[str | None] = {None}
    found: set[str] = set()
    for post in tree.thread.posts:
        above = None if post.parent in seen else post.parent
        while above is not None and above not in found:
            found.add(above)
            above = tree.posts[above].parent
        seen.add(post.id)
    return found


def _is_below(post: str | None, top: str, parents: dict[str, str | None]) -> bool:
    while post is not None and post != top:
        post = parents[post]
    return post == top
