"""A thread of any size on three topics, and a scripted LLM that reads it by its words."""

import json
import re

from rejoinder.insight import analyse
from rejoinder.insight.close_reading import read_closely
from rejoinder.thread import parse
from tests.llm.scripted import says

TOPICS = ("buses", "shops", "pollution")
STATEMENT = "Cars should be banned downtown."
_LINE = re.compile(r'^(\d+)(?:>\d+)? (?:[A-Z]+ )?(".*")$', re.MULTILINE)


def town_hall(replies=30):
    posts = [{"id": "root", "parent": None, "author": "mayor", "text": "The city should ban cars downtown."}]
    for n in range(replies):
        text = f"{'No' if n % 4 == 0 else 'Yes'}, think of the {TOPICS[n % 3]} in street {n}, where I have long lived."
        posts.append({"id": f"p{n}", "parent": f"p{n - 3}" if n % 12 > 2 else "root", "author": f"a{n}", "text": text})
    return parse({"id": "town-hall", "posts": posts})


def read(thread, server, **options):
    llm = server.llm("cascade", whole_thread=True, **options)
    return read_closely(thread if thread.insight else analyse(thread), llm).insight, llm.usage


def asked_for(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})


def posts_in(request):
    return {int(number): json.loads(text) for number, text in _LINE.findall(request["messages"][-1]["content"])}


def reading(request):
    posts, fields = posts_in(request), asked_for(request)
    lists = {word: [n for n in posts if word in posts[n]] for word in (*TOPICS, "Yes", "No")}
    camps = {"for": lists["Yes"], "against": lists["No"]}
    answer = {
        "themes": [{"name": f"About {topic}", "posts": lists[topic]} for topic in TOPICS],
        "proposed": [{"text": STATEMENT, **camps}],
        "sorted": {key: lists[topic] for key, topic in zip("ABC", TOPICS, strict=True)},
        "sides": dict.fromkeys(fields.get("sides", {}).get("required", []), camps),
        "overview": [
            {"posts": lists[topic][:2], "quote": f"think of the {topic}", "text": f"Some speak of {topic}."}
            for topic in TOPICS
        ],
    }
    return {name: answer[name] for name in fields}


def reads(request, **changes):
    if not asked_for(request).keys() & {"themes", "sorted", "overview"}:
        return says(request)
    return says(request, reading(request) | changes)
