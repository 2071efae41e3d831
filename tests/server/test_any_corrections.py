"""Random corrections, undone and redone in any order, through the API and the shipped model."""

import random

import pytest

from rejoinder.demo import demo_thread
from rejoinder.thread import Tree, check

STEPS = 25


def any_edit(tree, pick):
    post = pick(tree.thread.posts[1:])
    start, end = sorted(pick(range(len(post.text) + 1)) for _ in range(2))
    unit = pick(tree.thread.units)
    holders = [tree.posts[unit.post], *tree.ancestors(tree.posts[unit.post])]
    target = pick([it for holder in holders for it in tree.units_in[holder.id]])
    return pick(
        [
            {"kind": "polarity", "post": post.id, "polarity": pick(["support", "attack", "neutral"])},
            {"kind": "branch", "post": post.id, "argumentative": not post.argumentative},
            {"kind": "parent", "post": post.id, "parent": pick(tree.thread.posts).id},
            {"kind": "words", "post": post.id, "start": start, "end": end, "role": "claim"},
            {"kind": "role", "unit": unit.id, "role": pick(["claim", "premise", "main_claim"])},
            {"kind": "dismiss", "unit": unit.id},
            {"kind": "link", "source": unit.id, "target": target.id, "polarity": "attack"},
            {"kind": "unlink", "source": unit.id},
        ]
    )


def labels(thread):
    return thread.posts, thread.units, sorted(thread.links, key=lambda link: (link.source, link.target))


@pytest.mark.parametrize("flat", [False, True])
def test_the_result_is_what_mining_afresh_gives_and_undoing_all_leaves_no_trace(app, miner, flat):
    source = demo_thread()
    source.posts, source.flat = source.posts[:8], flat
    for post in source.posts[1:] if flat else ():
        post.parent = source.posts[0].id
    id, chance = app.upload(source.to_dict()), random.Random(1)
    path, made = f"/threads/{id}/corrections", []
    thread = before = app.thread(id)
    for _ in range(STEPS):
        if made and chance.random() < 0.25:
            method, suffix = chance.choice([("DELETE", ""), ("POST", "/redo")])
            app.ask(method, f"{path}/{chance.choice(made)}{suffix}")
        else:
            response = app.post(path, json=any_edit(Tree(thread), chance.choice))
            assert response.status_code in (201, 400, 409), response.text
            made += [response.json()["id"]] if response.is_success else []
        thread = check(app.thread(id))
        assert sum(unit.role == "main_claim" for unit in thread.units) <= 1
    assert len(made) > STEPS // 4
    assert labels(thread) == labels(miner.mine(thread))
    assert labels(thread) == labels(app.thread(app.upload(thread.to_dict())))
    for correction in made:
        app.ask("DELETE", f"{path}/{correction}")
    assert labels(app.thread(id)) == labels(before)
