"""Files that follow no platform's schema."""

import json

import pytest

import rejoinder
from tests.sources.exports import EXPORTS


def shape(thread):
    """The tree on one line, as "author: text (reply, reply)"."""
    tree = rejoinder.Tree(thread)

    def of(post):
        said = f"{post.author}: " * bool(post.author) + (post.text.replace("\n\n", " / ") or "-")
        return said + (f" ({', '.join(map(of, tree.replies[post.id]))})" if tree.replies[post.id] else "")

    return of(tree.root)


def save(folder, content):
    is_several = isinstance(content, dict) and all(name.endswith((".csv", ".json")) for name in content)
    suffix = "json" if not isinstance(content, str) else "xml" if content.startswith("<") else "csv"
    files = content if is_several else {f"export.{suffix}": content}
    for name, data in files.items():
        (folder / name).write_text(data if isinstance(data, str) else json.dumps(data, indent=1), encoding="utf-8")
    return [folder / name for name in files]


@pytest.mark.parametrize("name", EXPORTS)
def test_every_text_keeps_its_author_and_its_place(tmp_path, name):
    content, expected = EXPORTS[name]
    paths = save(tmp_path, content)
    for source in (paths, paths[::-1], tmp_path) if len(paths) > 1 else (paths,):
        assert sorted(map(shape, rejoinder.read(source))) == sorted(expected)
