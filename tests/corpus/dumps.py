"""Small dumps, and ways to look at the corpus that they make."""

import json
import random
import subprocess
import sys
import time

import duckdb

import rejoinder
from rejoinder.corpus.parquet_tables import STORED

TABLES = tuple(STORED)
NEW_YEAR = 1_704_067_200  # 2024-01-01
DAY = 86_400
# With no layer to predict the model is never run, which suits tests of everything else.
UNMINED = {"layers": ""}

SAYINGS = (
    "Cars should be banned from the centre, because the air there is making children ill.",
    "I disagree. Many people cannot walk far, so a ban is unfair.",
    "You are right, and the buses would be quicker too.",
    "Which street do you mean?",
)


def submission(thread, day=0, subreddit="cities", **more):
    fields = {"id": thread, "title": f"Ban cars in {thread}", "selftext": "", "author": "op", "score": 1}
    return fields | {"subreddit": subreddit, "created_utc": NEW_YEAR + day * DAY} | more


def comment(id, thread, parent=None, day=0, subreddit="cities", **more):
    parent = f"t1_{parent}" if parent else f"t3_{thread}"
    fields = {"id": id, "link_id": f"t3_{thread}", "parent_id": parent, "body": SAYINGS[1], "author": f"u{id}"}
    return fields | {"subreddit": subreddit, "created_utc": NEW_YEAR + day * DAY + 60, "score": 2} | more


def interleaved(threads, replies):
    """Submissions on successive days, and their comments shuffled together."""
    chance = random.Random(1)
    records = [submission(f"s{thread}", thread) for thread in range(threads)]
    for thread in range(threads):
        for reply in range(replies):
            parent = chance.choice([None, *(f"c{thread}x{earlier}" for earlier in range(reply))])
            records.append(comment(f"c{thread}x{reply}", f"s{thread}", parent, thread, body=chance.choice(SAYINGS)))
    chance.shuffle(records)
    return records


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in records))
    return path


def documents(threads):
    return sorted(thread.to_json() for thread in threads)


def ids(folder):
    return sorted(thread.id for thread in rejoinder.read(folder))


def query(folder, sql):
    with duckdb.connect() as database:
        for table in TABLES:
            database.read_parquet(str(folder / table / "*.parquet")).create_view(table)
        return database.execute(sql).fetchall()


def rejects(folder):
    return [json.loads(line) for line in (folder / "rejects.jsonl").read_bytes().splitlines()]


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def balances(ledger):
    return ledger.read + ledger.placeholders == ledger.written + ledger.left_out.total()


def start(*arguments, **options):
    command = [sys.executable, "-m", "rejoinder", "corpus", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
