"""A turn's sentence for people, read while the turn is still being generated."""

from pydantic_core import from_json


def say_text(partial: str) -> str:
    """The value of `say.text` so far in the beginning of a JSON object, or "" where there is none yet."""
    # A model that is only shown the schema may put a Markdown fence around the object.
    _, brace, rest = partial.partition("{")
    try:
        turn = from_json(brace + rest, allow_partial="trailing-strings")
    except ValueError:
        return ""
    match turn:
        case {"say": {"text": str(text)}}:
            return text
    return ""
