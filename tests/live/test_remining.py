import random

from rejoinder.demo import demo_thread
from rejoinder.insight import analyse
from rejoinder.live.corrections import BranchCorrection, LinkCorrection, RoleCorrection, corrected, words_of
from rejoinder.thread import Post, Tree


def test_any_run_of_replies_edits_and_corrections_ends_as_mining_afresh_does(miner):
    chance, source = random.Random(1), demo_thread()
    texts = [post.text for post in source.posts[1:]]
    source.posts = source.posts[:5]
    mined, corrections = miner.mine(source), []
    for step in range(14):
        tree, post, unit = Tree(mined), chance.choice(source.posts[1:]), chance.choice(mined.units)
        words, main = words_of(tree, unit), words_of(tree, mined.units[0])
        if step % 4 == 1:
            post.text = chance.choice(texts)
        elif step % 4 == 2:
            corrections += [LinkCorrection(source=words, target=main, polarity="attack")]
        elif step % 8 == 3:
            corrections += [RoleCorrection(words=words, role="premise")]
        elif step == 7:
            corrections += [BranchCorrection(post=source.posts[-1].id, argumentative=False)]
        source.posts.append(Post(id=f"new{step}", parent=post.id, text=chance.choice(texts)))
        given = corrected(source, corrections).thread
        mined = miner.mine(given, previous=mined)
        if step % 4 == 0:
            # Themes alone are carried on from the earlier state, so that they hold steady.
            assert analyse(mined, previous=given).to_json() == miner.mine(given).to_json()
