"""Bounds that keep compiling quick and within the stack, whatever the source."""

MAX_SOURCE_LENGTH = 100_000
MAX_DEPTH = 64
MAX_DIGITS = 30
# Named types are inlined, so a short source can describe an enormous schema.
MAX_TYPE_SIZE = 10_000
