"""What a page should show of a thread right now, and waking those who wait for it to change.

Listeners take the latest state and are sent no queue of changes, so a slow one costs no memory.
"""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rejoinder.export.report import viewer_data, viewer_post
from rejoinder.export.report.data import Data
from rejoinder.thread import Post, Thread


class Feed:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._thread: Thread | None = None
        self._posts: dict[str, Post] = {}
        self._arrived: list[Post] = []
        self._drawing = threading.Lock()
        self._drawn: Thread | None = None
        self._view: Data | None = None

    def show(self, thread: Thread) -> None:
        with self._lock:
            self._thread, self._posts, self._arrived = thread, {post.id: post for post in thread.posts}, []
        self.notify()

    def arrive(self, post: Post) -> None:
        """Show a post's label ahead of the rest of its thread."""
        if post != self._posts.get(post.id):
            with self._lock:
                self._arrived.append(post)
            self.notify()

    def view(self) -> Data | None:
        """The viewer's data, made only when asked for. It is the same object until something changes."""
        with self._drawing:
            with self._lock:
                thread, arrived, self._arrived = self._thread, self._arrived, []
            if thread and thread is not self._drawn:
                self._drawn, self._view = thread, viewer_data(thread)
            if arrived and self._view:
                self._view = _with_posts(self._view, arrived)
            return self._view

    def notify(self) -> None:
        with self._lock:
            for changed, loop in self._listeners.items():
                if not changed.is_set():
                    loop.call_soon_threadsafe(changed.set)

    @contextmanager
    def listening(self) -> Iterator[asyncio.Event]:
        """Yield an event that is set on each change. Clear it before looking at the state."""
        changed = asyncio.Event()
        with self._lock:
            self._listeners[changed] = asyncio.get_running_loop()
        try:
            yield changed
        finally:
            with self._lock:
                del self._listeners[changed]


def _with_posts(view: Data, arrived: list[Post]) -> Data:
    posts = {post["id"]: post for post in view["posts"]}
    for post in arrived:
        old = posts.get(post.id, {})
        units = {"units": old["units"]} if "units" in old and old["text"] == post.text else {}
        posts[post.id] = viewer_post(post) | units
    return view | {"posts": list(posts.values())}
