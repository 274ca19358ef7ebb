"""What the engine raises."""


class CmmnError(Exception):
    """The base of this package's errors."""


class CmmnParseError(CmmnError):
    """The file holds no case model that can be read. Lesser faults are diagnostics."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(f"line {line}: {message}")
        self.message = message
        self.line = line


class IllegalTransitionError(CmmnError):
    """The step is not permitted in the present state."""


class RunawayError(CmmnError):
    """The model keeps moving by itself and never comes to rest."""
