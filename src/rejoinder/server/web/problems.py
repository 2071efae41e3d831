"""The failures that have an HTTP status of their own."""

from rejoinder.errors import FetchError, InputError, ModelError, RejoinderError


class NotFound(RejoinderError):
    """There is no such thread or correction."""


class NotReady(RejoinderError):
    """The thread is not in a state that allows this."""


class TooLarge(RejoinderError):
    """A request is past a limit of size."""


class Busy(RejoinderError):
    """The server holds as much work as it may."""


class StoreError(RejoinderError):
    """The library's file cannot be used."""


class Stopped(Exception):
    """Ends work that nobody waits for any more."""


STATUSES: dict[type[RejoinderError], int] = {
    InputError: 400,
    FetchError: 400,
    NotFound: 404,
    NotReady: 409,
    TooLarge: 413,
    Busy: 429,
    ModelError: 503,
    StoreError: 507,
}
