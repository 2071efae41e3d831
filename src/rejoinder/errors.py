"""The failures that a user can act on. Each message is one line that names the cause and the next step.

RejoinderError
├── InputError       a file, document or option is wrong, or past a limit
├── TooManyPosts     a file holds more posts than its reader allows
├── FetchError       a platform refused or could not be reached
├── ModelError       a model or an LLM server cannot be used
└── MissingExtra     an optional dependency is not installed
"""


class RejoinderError(Exception):
    """The base of every expected failure."""


class InputError(RejoinderError):
    """A file, document or option is wrong, or past a limit."""


class TooManyPosts(RejoinderError):
    """A file holds more posts than its reader allows. Unlike a broken record, this ends the file."""


class FetchError(RejoinderError):
    """A platform refused or could not be reached."""


class ModelError(RejoinderError):
    """A model or an LLM server cannot be used."""


class MissingExtra(RejoinderError):
    """An optional dependency is not installed."""
