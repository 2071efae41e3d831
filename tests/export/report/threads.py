"""Small labelled threads for the report's tests."""

from rejoinder.thread import Link, Post, Thread, Unit, check
from rejoinder.thread.insight import Concession, Exchange, Insight, KeyPoint, Quote, Stance, Theme


def reply(id, parent, author, text, polarity=None, score=0.9, **fields):
    label = {"polarity": polarity, "scores": {polarity: score}, "by": "model"} if polarity else {}
    return Post(id=id, parent=parent, author=author, text=text, url=f"https://forum.example/{id}", **label | fields)


def unit(id, post, words, role="claim", score=0.9):
    start = post.text.index(words)
    return Unit(id=id, post=post.id, start=start, end=start + len(words), role=role, score=score, by="model")


def quote(unit):
    return Quote(post=unit.post, start=unit.start, end=unit.end, unit=unit.id)


def cars():
    posts = [
        reply("root", None, "ana", "Ban cars downtown"),
        reply("unfair", "root", "ben", "👨‍👩‍👧 🚗 A ban is unfair. 😀 Many people can’t walk far.", "attack"),
        reply("permits", "unfair", "ana", "> A ban is unfair.\n\nPermits would cover those people.", "attack"),
        reply("granted", "permits", "ben", "You're right about permits.", "support", 0.45),
        reply("air", "root", "cy", "The air would be cleaner (by 40%).", "support"),
        reply("breathe", "root", "dee", "We could all breathe again.", "support"),
        Post(id="gone", parent="root", text="", missing="deleted", unjudged="no text"),
        reply("when", "gone", "cy", "When is the vote?", "neutral"),
    ]
    units = [
        unit("ban", posts[0], "Ban cars downtown", "main_claim"),
        unit("u-unfair", posts[1], "A ban is unfair."),
        unit("u-walk", posts[1], "Many people can’t walk far.", "premise"),
        unit("u-permits", posts[2], "Permits would cover those people."),
        unit("u-granted", posts[3], "You're right about permits.", score=0.4),
        unit("u-air", posts[4], "The air would be cleaner"),
        unit("u-breathe", posts[5], "We could all breathe again."),
    ]
    links = [
        Link(source="u-unfair", target="ban", polarity="attack", kind="rebuttal", score=0.9),
        Link(source="u-walk", target="u-unfair", polarity="support", kind="support", score=0.9),
        Link(source="u-permits", target="u-unfair", polarity="attack", kind="undercutter", score=0.5),
        Link(source="u-air", target="ban", polarity="support", kind="agreement", score=0.9),
    ]
    ban, unfair, walk, permits, granted, air, breathe = map(quote, units)
    insight = Insight(
        subject=ban,
        two_sided=True,
        key_points=[
            KeyPoint(quote=unfair, side="against", authors=1, premises=[walk], rebuttal=permits, attackers=1),
            KeyPoint(quote=air, side="for", authors=2, echoes=[breathe]),
        ],
        unanswered=[Exchange(reply=unfair, target=ban)],
        concessions=[Concession(reply=granted, target=permits, kind="words")],
        stance={"unfair": Stance(pro=0, con=0.9), "air": Stance(pro=0.9, con=0), "breathe": Stance(pro=0.9, con=0)},
    )
    return check(Thread(id="cars", title="Ban cars downtown", posts=posts, units=units, links=links, insight=insight))


def themed():
    thread = cars()
    _, unfair, _, permits, _, air, _ = map(quote, thread.units)
    fairness = ["unfair", "permits", "granted"]
    thread.insight.themes = [
        Theme(id="t1", name="Who cannot walk", posts=fairness, people=2, quote=unfair, answer=permits, disputed_by=1),
        Theme(id="t2", name="Clean air", posts=["air", "breathe"], people=2, quote=air),
    ]
    return thread


def grown(size, parent=lambda number: number // 4):
    """A labelled thread whose post `number` answers the post `parent(number)`."""
    posts = [reply("0", None, "a0", "The opening post")]
    for number in range(1, size):
        text = f"Reply number {number}. " + "Some more words. " * (number % 23)
        posts.append(
            reply(str(number), str(parent(number)), f"a{number % 50}", text, ("attack", "support")[number % 2])
        )
    return check(Thread(id="grown", title="A long thread", posts=posts, insight=Insight()))
