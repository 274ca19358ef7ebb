"""The two ways in which an expression is refused. Any other fault makes its value null."""


class FeelError(Exception):
    """An expression was refused."""


class FeelSyntaxError(FeelError):
    """The text is not an expression."""


class FeelLimitError(FeelError):
    """The expression, or its evaluation, went past a cap."""


class OversizedExpressionError(FeelSyntaxError, FeelLimitError):
    """The text itself is past a cap: a syntax error to whoever compiles it, a limit to whoever evaluates it."""
