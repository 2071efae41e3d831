import pytest

from rejoinder.text.language import foreign_language
from rejoinder.thread import Post


@pytest.mark.parametrize(
    ("text", "tag", "expected"),
    [
        ("Das ist doch Unsinn, und das weisst du auch ganz genau.", None, "de"),
        ("No estoy de acuerdo, porque así nadie podrá llegar al trabajo.", None, "es"),
        ("Я совершенно не согласен с этим решением.", None, "ru"),
        ("Ich bin nicht deiner Meinung.", "de-AT", "de"),
        ("Nonsense, and you know it.", "de", None),
        ("Bald spot needs a hat", None, None),
        ("ACK 3fa9cde01b77aa4cc2e19fdb0a", None, None),
        ("```\nder Wert ist nicht größer als null und wird gelöscht\n```\nFails.", None, None),
        ("\0\x1b 42", None, None),
    ],
)
def test_only_what_is_surely_not_english_is_foreign(text, tag, expected):
    assert foreign_language(Post(id="1", parent=None, text=text, language=tag)) == expected
