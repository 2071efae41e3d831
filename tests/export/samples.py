"""Threads for the export tests."""

import io
import json

from hypothesis import strategies as st

from rejoinder.insight.freshness import stamped
from rejoinder.sources import read_stream
from rejoinder.thread import parse, unit_id

HOSTILE = [
    "see https://a.b/c_d?x=1&y=2#top // and /* this */ <!-- too -->",
    "snake_case *bold* __init__ :+1: .A. .v. .~. #tag #(long tag) @[root] @<arg> [a](b) <x>: [y]: z",
    '"quoted" \\ back\\\\slash \\" \\N \\G \\l \\n and a last one \\',
    "</data></node><script>alert(1)</script> ]]> &amp; &lt; &#x41; &nosuch; &",
    '"]; evil [label="x", URL="javascript:alert(1)"]; "',
    "=cmd|' /C calc'!A0",
    "+ one\n- two\n\n\n_ three\n\n----\n(1) four\n# five\n===\n{title: x}",
    "line\r\nends\rof\tevery\u2028kind\x85here",
    "naïve 日本語 مرحبا \u202eevil 👩\u200d👩\u200d👧 e\u0301",
    "controls \x00 \x07 \x1b[31m \uffff",
    "   padded   ",
    "a" * 20_000,
]


def debate():
    """A small mined thread, with a neutral branch, a deleted post and fields that Rejoinder does not know."""
    posts = [
        ("1850000000000000001", None, "marta_k", "Ban cars downtown", None),
        ("2", 0, "Oluwaseun", "@marta_k A ban is unfair. Many people cannot walk far.", "attack"),
        ("3", 1, "marta_k", "Buses would still run, u/Oluwaseun. They kneel at the kerb.", "attack"),
        ("4", 0, "dev", "Yes. The air would be cleaner.", "support"),
        ("5", 0, "lin99", "Which city is this?", "neutral"),
        ("6", 4, "dev", "No city would dare.", "attack"),
        ("7", 3, None, "", None),
    ]
    spans = [
        (0, "Ban cars downtown", "main_claim"),
        (1, "A ban is unfair.", "claim"),
        (1, "Many people cannot walk far.", "premise"),
        (2, "Buses would still run, u/Oluwaseun.", "claim"),
        (2, "They kneel at the kerb.", "premise"),
        (5, "No city would dare.", "claim"),
    ]
    units = []
    for post, words, role in spans:
        start = posts[post][3].index(words)
        span = {"post": posts[post][0], "start": start, "end": start + len(words)}
        units.append({"id": unit_id(**span), **span, "role": role, "score": 0.9, "by": "model"})
    links = [(1, 0, "rebuttal"), (2, 1, "support"), (3, 2, "undercutter"), (4, 3, "support"), (5, 0, "rebuttal")]
    return parse(
        {
            "id": "town-1",
            "title": "Ban cars downtown",
            "url": "https://x.com/marta_k/status/1850000000000000001",
            "group": "marta_k",
            "posts": [
                {
                    "id": id,
                    "parent": None if parent is None else posts[parent][0],
                    "author": author,
                    "text": text,
                    "time": f"2026-03-01T10:0{number}:00Z",
                    "votes": number - 1,
                    "url": f"https://x.com/{author}/status/{id}",
                    "account": {"number": 2**60 + 1, "name": author},
                    **({"polarity": polarity, "scores": {polarity: 0.75}, "by": "model"} if polarity else {}),
                    **({} if text else {"missing": "deleted", "unjudged": "deleted"}),
                }
                for number, (id, parent, author, text, polarity) in enumerate(posts)
            ],
            "gaps": [{"reason": "not expanded", "count": 3, "post": "6"}],
            "units": units,
            "links": [
                {
                    "source": units[source]["id"],
                    "target": units[target]["id"],
                    "polarity": "support" if kind == "support" else "attack",
                    "kind": kind,
                    "score": 0.8,
                    "by": "model",
                }
                for source, target, kind in links
            ],
            "insight": {
                "key_points": [{"quote": {"unit": units[1]["id"], "post": "2", "start": 9, "end": 25}, "authors": 1}],
                "stance": {"2": {"pro": 0.1, "con": 0.75}},
                "strength": {units[1]["id"]: 0.6},
            },
        }
    )


def figure(value, low, high):
    return {"value": value, "low": low, "high": high}


def analysed():
    """The debate with two themes, an inferred parent, a statement with a clear lead and one without."""
    document = debate().to_dict()
    document["posts"][5]["parent_by"] = "model"
    clear = {"for": figure(3, 3, 4), "against": figure(1, 0, 1), "share": figure(0.75, 0.7, 1), "leader": "for"}
    unsure = {"for": figure(2, 0, 3), "against": figure(1, 0, 3), "share": figure(0.67, 0.1, 0.9)}
    common = {"people": 4, "rests_on": "model"}
    document["insight"] |= {
        "themes": [
            {"name": "=Fairness", "posts": ["2", "3", "6"], "quote": {"post": "2", "start": 9, "end": 25}},
            {"name": "Air", "posts": ["4"]},
        ],
        "statements": [
            {"text": "Ban cars.", "by": "model", "for": ["3", "4"], "against": ["2"], "sure": ["4"]}
            | {"chances": {"4": [0.9, 0.05], "6": [0.1, 0.1]}, "count": clear | common},
            {"text": "Buses are fine.", "by": "model", "for": ["3"], "count": unsure | common}
            | {"checks": [{"post": "5", "side": "against"}]},
        ],
    }
    return stamped(parse(document))


def hostile(texts=HOSTILE):
    """Each text is a post, its one unit, its id and its author. Every reply attacks the post before it."""
    ids = [f"{text[:80]}{number}" for number, text in enumerate(texts)]
    replies = list(zip(ids[1:], ids, strict=False))
    parents = dict(replies)
    return parse(
        {
            "id": texts[0],
            "title": texts[1],
            "posts": [
                {"id": id, "parent": parents.get(id), "author": id, "text": text, "time": text[:80]}
                | ({"polarity": "attack"} if id in parents else {})
                for id, text in zip(ids, texts, strict=True)
            ],
            "units": [
                {"id": id, "post": id, "start": 0, "end": len(text), "role": "claim"}
                for id, text in zip(ids, texts, strict=True)
            ],
            "links": [{"source": reply, "target": parent, "polarity": "attack"} for reply, parent in replies],
        }
    )


def chain(length):
    return hostile([f"Reply {number}" for number in range(length)])


@st.composite
def threads(draw, texts=None):
    """Any small thread, with its posts in any order."""
    texts = st.text(max_size=12) if texts is None else texts
    ids = draw(st.lists(st.text("ab/,~2 _", max_size=3), min_size=1, max_size=6, unique=True))
    posts, units, links = [], [], []
    for number, id in enumerate(ids):
        text = draw(texts)
        post = {"id": id, "parent": None, "text": text, "author": draw(st.sampled_from([None, "ann", "bob_1"]))}
        if number:
            post["parent"] = draw(st.sampled_from(ids[:number]))
            post["polarity"] = draw(st.sampled_from([None, "support", "attack", "neutral"]))
        posts.append(post)
        cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=4)))
        for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
            for target in draw(st.lists(st.sampled_from(units), max_size=2)) if units else []:
                polarity = draw(st.sampled_from(["support", "attack"]))
                links.append({"source": unit_id(id, start, end), "target": target["id"], "polarity": polarity})
            units.append({"id": unit_id(id, start, end), "post": id, "start": start, "end": end, "role": "claim"})
    return parse(
        {"id": draw(st.text(max_size=3)), "posts": draw(st.permutations(posts)), "units": units, "links": links}
    )


def read_back(content, name="graph.json"):
    """The threads in some bytes, or in decoded JSON."""
    return list(read_stream(io.BytesIO(content if isinstance(content, bytes) else json.dumps(content).encode()), name))
