"""The exceptions that services raise when a rule says no. Pages, REST and turns each show them their own way."""

from collections.abc import Mapping

from ledger.messages import Text

__all__ = ["ForbiddenError", "RefusalError", "StaleError"]


class RefusalError(Exception):
    """Says what failed, with which values, and what would mend it. `fields` puts messages beside their inputs."""

    code = "refused"

    def __init__(self, message: Text, *, code: str | None = None, fields: Mapping[str, Text] | None = None) -> None:
        super().__init__(str(message))
        self.message = message
        self.code = code or self.code
        self.fields = dict(fields or {})


class ForbiddenError(RefusalError):
    """The actor may not do this."""

    code = "forbidden"


class StaleError(RefusalError):
    """What the actor saw no longer holds: the card is answered, the lease has expired, the case has moved on."""

    code = "stale"
