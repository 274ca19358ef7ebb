"""A master's template: `{name}` is a slot, and `{{` and `}}` are braces. Nothing else has a meaning."""

import re
from collections.abc import Mapping

_MARK = re.compile(r"\{\{|\}\}|\{(?P<slot>\w+)\}|(?P<stray>[{}])")


def slots(template: str) -> list[str]:
    return list(dict.fromkeys(mark["slot"] for mark in _MARK.finditer(template) if mark["slot"]))


def has_stray_brace(template: str) -> bool:
    return any(mark["stray"] for mark in _MARK.finditer(template))


def fill(template: str, values: Mapping[str, str]) -> str:
    """One pass, so braces in a value are only text. An absent value leaves its slot empty."""
    return _MARK.sub(lambda mark: values.get(mark["slot"], "") if mark["slot"] else mark[0][0], template)
