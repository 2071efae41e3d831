"""Small threads for the tests of insight and of the summaries."""

from rejoinder.thread import Link, Post, Thread, Unit, check, unit_id
from rejoinder.thread.insight import Insight
from rejoinder.thread.statements import Statement


def thread_of(*rows, title=None, **fields):
    """Each row is (id, parent, author, text, polarity), where polarity may be a dict of a model's scores."""
    posts = []
    for id, parent, author, text, polarity in rows:
        model = {"scores": polarity, "by": "model"} if isinstance(polarity, dict) else {}
        label = max(polarity, key=polarity.get) if model else polarity
        posts.append(Post(id=id, parent=parent, author=author, text=text, polarity=label, **model))
    return check(Thread(id="t", title=title, posts=posts, **fields))


def sure(polarity, score=0.9):
    return {name: score if name == polarity else (1 - score) / 2 for name in ("support", "attack", "neutral")}


def add_unit(thread, post, words, role="claim"):
    start = next(found for found in thread.posts if found.id == post).text.index(words)
    end = start + len(words)
    thread.units.append(Unit(id=unit_id(post, start, end), post=post, start=start, end=end, role=role))
    return thread.units[-1].id


def add_link(thread, source, target, polarity, **fields):
    thread.links.append(Link(source=source, target=target, polarity=polarity, **fields))


def words_of(thread, quote):
    return next(post for post in thread.posts if post.id == quote.post).text[quote.start : quote.end]


TITLE = "The city should ban cars downtown"
AIR = "Car exhaust pollutes the air that children breathe downtown."
SHOPS = "Shops downtown will lose their customers without parking."
SALES = "Shops on pedestrian streets sell more, because customers on foot stay longer."


def car_ban():
    return thread_of(
        ("root", None, "op", TITLE, None),
        ("air", "root", "ann", AIR, sure("support")),
        ("air2", "root", "bob", "Exhaust from cars pollutes the air our children breathe.", sure("support")),
        ("air3", "root", "bob", "Children breathe air that car exhaust pollutes.", sure("support")),
        ("shops", "root", "cat", SHOPS, sure("attack")),
        ("no", "shops", "dan", "That's not true.", sure("attack", 0.99)),
        ("sales", "shops", "eve", SALES, sure("attack")),
        ("yield", "sales", "cat", "Fair point, you're right about that.", sure("support")),
        ("walk", "root", "fay", "Disabled people cannot walk a mile from a distant garage.", sure("attack")),
        ("joke", "root", "gus", "lol just wait until the mayor has to ride a unicycle haha", sure("neutral")),
        title=TITLE,
    )


def with_chances(thread, text, pro=(), con=(), chance=0.98, **fields):
    """Gives the thread a statement, as read by a model that is sure of every post. Its insight is then stale."""
    rest = (1 - chance) / 2
    chances = {post.id: (rest, rest) for post in thread.posts}
    chances |= dict.fromkeys(pro, (chance, rest)) | dict.fromkeys(con, (rest, chance))
    thread.insight = Insight(basis="stale", statements=[Statement(text=text, by="model", chances=chances, **fields)])
    return thread


def sided_car_ban():
    return with_chances(car_ban(), TITLE, ["root", "air", "air2", "air3", "sales"], ["shops", "walk"], opening=True)
