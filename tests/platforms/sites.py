"""Each platform's API, with the cuts and oddities that its documentation and users describe."""

import html
import re
import time
from base64 import b64encode
from datetime import datetime

from tests.platforms.site import NOT_FOUND, Reply, Site

KEYS = {"REDDIT_CLIENT_ID": "app", "REDDIT_CLIENT_SECRET": "reddit-secret", "X_BEARER_TOKEN": "x-secret"}


def paragraphs(text):
    return "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in text.split("\n\n"))


class HackerNews(Site):
    def link(self, item):
        return f"https://news.ycombinator.com/item?id={item}"

    def answer(self, request):
        if re.fullmatch(r"/v0/\w+stories\.json", request.path):
            return Reply([item.id for item in self.items.values() if not item.parent])
        if found := re.fullmatch(r"/v0/item/(\d+)\.json", request.path):
            item = self.items.get(int(found[1]))
            return Reply(item and self.render(item))
        return None

    def render(self, item):
        data = {"id": item.id, "time": item.time} | ({"kids": item.kids} if item.kids else {})
        text = html.escape(item.text).replace("\n\n", "<p>")
        if not item.parent:
            live = sum(not below.deleted for below, _ in self.below(item.id))
            return data | {"type": "story", "by": item.author, "title": text, "score": 10, "descendants": live}
        content = {"deleted": True} if item.deleted else {"by": item.author, "text": text}
        return data | {"type": "comment", "parent": item.parent} | content


class Reddit(Site):
    """Shows `shown` top-level comments and ten levels. Takes 100 ids at most, and expands `expanded` of them."""

    shown = 20
    expanded = 60
    removed = frozenset()
    """Comments that stubs list, and that are never given."""

    def link(self, item):
        return f"https://www.reddit.com/r/test/comments/{item}/a_title/"

    def answer(self, request):
        if request.path == "/api/v1/access_token":
            if request.headers.get("authorization") != "Basic " + b64encode(b"app:reddit-secret").decode():
                return Reply({"message": "Unauthorized"}, 401)
            return Reply({"access_token": "reddit-token", "token_type": "bearer", "expires_in": 3600})
        found = re.fullmatch(r"/comments/(\d+)(?:/_/(\w+))?|/api/morechildren", request.path)
        if not found:
            return None
        if request.headers.get("authorization") != "Bearer reddit-token":
            return Reply(b"<html>Blocked</html>", 403)
        escape = str if request.get("raw_json") else html.escape
        if not found[1]:
            return self.more(request, escape)
        if not (story := self.items.get(int(found[1]))):
            return NOT_FOUND
        focus = [int(found[2])] if (found[2] or "").isdigit() and int(found[2]) in self.items else story.kids
        comments = [self.nested(self.items[kid], 1, escape) for kid in focus[: self.shown]]
        comments += self.stub(story, focus[self.shown :])
        data = {"id": str(story.id), "title": escape(story.text), "selftext": "", "author": story.author}
        data |= {"num_comments": len(list(self.below(story.id))), "score": 10, "created_utc": story.time}
        return Reply([self.listing([{"kind": "t3", "data": data}]), self.listing(comments)])

    def more(self, request, escape):
        ids = [int(number) for number in request.get("children").split(",")]
        if len(ids) > 100:
            return Reply({"error": 400}, 400)
        things = []
        for item in map(self.items.get, ids[: self.expanded]):
            things += [] if item.id in self.removed else [self.thing(item, escape), *self.stub(item, item.kids)]
        for item in map(self.items.get, ids[self.expanded :]):
            things += self.stub(self.items[item.parent], [item.id])
        return Reply({"json": {"errors": [], "data": {"things": things}}})

    def nested(self, item, depth, escape):
        thing = self.thing(item, escape)
        if item.kids and depth == 10:
            rest = {"count": 0, "id": "_", "children": [], "parent_id": self.name(item)}
            thing["data"]["replies"] = self.listing([{"kind": "more", "data": rest}])
        elif item.kids:
            replies = [self.nested(self.items[kid], depth + 1, escape) for kid in item.kids]
            thing["data"]["replies"] = self.listing(replies)
        return thing

    def thing(self, item, escape):
        data = {"id": str(item.id), "parent_id": self.name(self.items[item.parent]), "replies": "", "score": 1}
        data |= {"link_id": self.name(self.root(item)), "created_utc": float(item.time), "author": item.author}
        body = "[deleted]" if item.deleted else item.text
        return {"kind": "t1", "data": data | {"body": escape(body), "body_html": escape(paragraphs(body))}}

    def stub(self, parent, ids):
        count = sum(1 + len(list(self.below(number))) for number in ids)
        data = {"count": count, "children": list(map(str, ids)), "parent_id": self.name(parent)}
        return [{"kind": "more", "data": data}] if ids else []

    def name(self, item):
        return f"t1_{item.id}" if item.parent else f"t3_{item.id}"

    def listing(self, children):
        return {"kind": "Listing", "data": {"children": children}}


class X(Site):
    """Counts the posts that it returns in `billed`. With `noun = "post"` it takes only the OpenAPI file's names."""

    noun = "tweet"
    has_archive = True
    billed = 0

    def link(self, item):
        return f"https://x.com/someone/status/{item}?s=20"

    def answer(self, request):
        if not (found := re.fullmatch(r"/2/tweets/(?:(\d+)|search/(recent|all))", request.path)):
            return None
        if request.headers.get("authorization") != "Bearer x-secret":
            return Reply({"title": "Unauthorized"}, 401)
        fields = request.get(f"{self.noun}.fields")
        if not fields or (self.noun == "post" and ("author_id" in fields or "referenced_posts" in fields)):
            return Reply({"title": "Invalid Request"}, 400)
        if found[2]:
            return self.search(request, found[2] == "all")
        if not (item := self.items.get(int(found[1]))) or item.deleted:
            return Reply({"errors": [{"title": "Not Found"}]})
        return Reply({"data": self.render(item)} | self.expanded(request, [item]))

    def expanded(self, request, items):
        """A user is billed as two posts."""
        wanted, included = request.get("expansions") or "", {}
        if "referenced_posts" in wanted:
            included["posts"] = [self.render(self.items[id]) for id in {item.parent for item in items} - {None}]
        if "author_id" in wanted:
            included["users"] = [{"id": f"id-{name}", "username": name} for name in {item.author for item in items}]
            self.billed += 2 * len(included["users"])
        return {"includes": included} if included else {}

    def search(self, request, archive):
        size, query = int(request.get("max_results", 10)), request.get("query")
        start, end = (request.get(name) for name in ("start_time", "end_time"))
        reach = time.time() - 86_400 * (30 if archive else 7)
        start = datetime.fromisoformat(start).timestamp() if start else reach
        end = datetime.fromisoformat(end).timestamp() if end else time.time()
        if archive and not self.has_archive:
            return Reply({"title": "Client Forbidden"}, 403)
        if not 10 <= size <= (500 if archive else 100) or (start < reach and not archive):
            return Reply({"title": "Invalid Request"}, 400)
        newer, older = int(request.get("since_id", 0)), int(request.get("next_token", 10**9))
        hits = [
            item
            for item in reversed(self.items.values())
            if (query in item.text or (item.parent and query == f"conversation_id:{self.root(item).id}"))
            and start <= item.time < end
            and newer < item.id < older
            and not item.deleted
        ]
        meta = {"result_count": len(hits[:size])} | ({"next_token": str(hits[size - 1].id)} if hits[size:] else {})
        page = {"data": list(map(self.render, hits[:size]))} | self.expanded(request, hits[:size]) if hits else {}
        return Reply({"meta": meta} | page)

    def render(self, item):
        self.billed += 1
        data = {"id": str(item.id), "conversation_id": str(self.root(item).id), "author_id": f"id-{item.author}"}
        data |= {"text": html.escape(item.text[:280], quote=False), "created_at": item.iso_time, "lang": "en"}
        data["public_metrics"] = {"like_count": 2, "reply_count": len(item.kids)}
        if len(item.text) > 280:
            data[f"note_{self.noun}"] = {"text": item.text}
        if parent := self.items.get(item.parent):
            data[f"referenced_{self.noun}s"] = [{"type": "replied_to", "id": str(parent.id)}]
            data["entities"] = {"mentions": [{"id": f"id-{parent.author}", "username": parent.author}]}
        return data


class Bluesky(Site):
    """Stops at ten levels. Deleted replies vanish with their subtrees, but stay in the counts."""

    def link(self, item):
        return f"https://bsky.app/profile/{self.items[item].author}.test/post/{item}"

    def answer(self, request):
        if request.path != "/xrpc/app.bsky.feed.getPostThread":
            return None
        item = self.items.get(int(request.get("uri").rpartition("/")[2]))
        if not item or item.deleted:
            return Reply({"error": "NotFound"}, 400)
        return Reply({"thread": self.node(item, min(10, int(request.get("depth", 6))))})

    def node(self, item, depth):
        record = {"text": item.text, "createdAt": item.iso_time, "langs": ["en"]}
        if item.parent:
            record["reply"] = {"root": self.ref(self.root(item)), "parent": self.ref(self.items[item.parent])}
        author = {"did": f"did:plc:{item.author}", "handle": f"{item.author}.test"}
        post = self.ref(item) | {"author": author, "record": record, "replyCount": len(item.kids)}
        node = {"$type": "app.bsky.feed.defs#threadViewPost", "post": post}
        if depth:
            node["replies"] = [self.node(kid, depth - 1) for kid in map(self.items.get, item.kids) if not kid.deleted]
        return node

    def ref(self, item):
        return {"uri": f"at://did:plc:{item.author}/app.bsky.feed.post/{item.id}"}


class Mastodon(Site):
    """Gives anonymous readers 60 descendants and 20 levels."""

    def link(self, item):
        return f"{self.address}/@{self.items[item].author}/{item}"

    def answer(self, request):
        if not (found := re.fullmatch(r"/api/v1/statuses/(\d+)(/context)?", request.path)):
            return None
        if not (item := self.items.get(int(found[1]))):
            return NOT_FOUND
        if not found[2]:
            return Reply(self.render(item))
        most, deepest = (4096, 4096) if request.headers.get("authorization") else (60, 20)
        below = [self.render(reply) for reply, depth in self.below(item.id) if depth <= deepest][:most]
        return Reply({"ancestors": [self.render(self.root(item))] if item.parent else [], "descendants": below})

    def render(self, item):
        data = {"id": str(item.id), "in_reply_to_id": item.parent and str(item.parent), "created_at": item.iso_time}
        return data | {
            "content": paragraphs(item.text),
            "account": {"acct": item.author},
            "replies_count": len(item.kids),
        }


class Discourse(Site):
    """Gives 20 posts at a time. It holds one topic, and lists no ids once that has `mega` posts."""

    mega = 10_000

    def link(self, item):
        return f"{self.address}/forum/t/a-title/{item}/3"

    def answer(self, request):
        if not (found := re.fullmatch(r"/forum/t/(\d+)(/posts)?\.json", request.path)):
            return None
        if not (topic := self.items.get(int(found[1]))):
            return NOT_FOUND
        stream = list(self.items)
        wanted = list(map(int, request.query.get("post_ids[]", stream)))
        if request.get("post_number") and request.get("asc") == "true":
            wanted = [number for number in stream if number - 1000 > int(request.get("post_number"))]
        page = {"posts": [self.render(self.items[number], topic) for number in wanted[:20]]}
        if found[2]:
            return Reply({"id": topic.id, "post_stream": page})
        page |= {"stream": stream} if len(stream) < self.mega else {"isMegaTopic": True, "lastId": stream[-1]}
        return Reply({"id": topic.id, "title": topic.text, "posts_count": len(stream), "post_stream": page})

    def render(self, item, topic):
        answered = item.parent - 1000 if item.parent not in (None, topic.id) else None
        data = {"id": item.id, "post_number": item.id - 1000, "reply_to_post_number": answered, "topic_id": topic.id}
        return data | {"cooked": paragraphs(item.text), "username": item.author, "created_at": item.iso_time}


class Lobsters(Site):
    def link(self, item):
        return f"https://lobste.rs/s/{item}/a_title"

    def answer(self, request):
        if not (found := re.fullmatch(r"/s/(\d+)\.json", request.path)):
            return None
        if not (story := self.items.get(int(found[1]))):
            return NOT_FOUND
        comments = [
            {"short_id": str(item.id), "parent_comment": str(item.parent) if depth > 1 else None, "depth": depth - 1}
            | {"comment": paragraphs(item.text), "commenting_user": item.author, "is_deleted": item.deleted}
            for item, depth in self.below(story.id)
        ]
        data = {"short_id": str(story.id), "title": story.text, "description": "", "submitter_user": story.author}
        return Reply(data | {"comment_count": len(comments), "comments": comments})


class GitHub(Site):
    """Holds one pull request. A comment with replies is on code, and each reply names only that first comment."""

    kind = "pull"

    def link(self, item):
        return f"https://github.com/town/streets/{self.kind}/{item}"

    def answer(self, request):
        if not (found := re.fullmatch(r"/repos/town/streets/(\w+)/(\d+)(?:/(comments|reviews))?", request.path)):
            return None
        if not (top := self.items.get(int(found[2]))) or (found[1] == "discussions") != (self.kind == "discussions"):
            return NOT_FOUND
        if not found[3]:
            pull = {"pull_request": {"url": "..."}} if self.kind == "pull" else {}
            return Reply(self.render(top, "") | {"title": top.text, "body": None, "number": top.id} | pull)
        listed = [self.comment_in(found[1], item, top) for item in self.items.values() if item.parent]
        if found[3] == "reviews":
            listed = [{"id": 1, "user": {"login": "op"}, "body": "", "state": "COMMENTED"}]
        size = min(int(request.get("per_page", 30)), 100)
        return Reply(list(filter(None, listed))[(int(request.get("page", 1)) - 1) * size :][:size])

    def comment_in(self, list_, item, top):
        first = item
        while first.parent != top.id:
            first = self.items[first.parent]
        above = None if first is item else first.id
        if list_ == "discussions":
            return self.render(item, f"#discussioncomment-{item.id}") | {"parent_id": above}
        if list_ == "pulls" and first.kids:
            return self.render(item, f"#discussion_r{item.id}") | {"in_reply_to_id": above, "diff_hunk": "@@"}
        return self.render(item, f"#issuecomment-{item.id}") if list_ == "issues" and not first.kids else None

    def render(self, item, anchor):
        data = {"id": item.id, "user": {"login": item.author}, "body": item.text, "created_at": item.iso_time}
        return data | {"html_url": self.link(self.root(item).id) + anchor}
