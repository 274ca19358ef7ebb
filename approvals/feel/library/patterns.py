"""`matches`, `replace` and `split`, whose patterns are XPath's regular expressions."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import regex

from approvals.feel.errors import FeelLimitError
from approvals.feel.evaluation import MAX_PATTERN_SECONDS, check_string, current, reserve_string, spend
from approvals.feel.library.registry import built_in

MAX_PATTERN_LENGTH = 2_000
# The regex package writes counted repeats out in full as it compiles, and its timeout does not cover that.
MAX_PATTERN_EXPANSION = 20_000

_MATCH_STEPS = 10
# A quick match is paid for in steps alone, so that one for each row of a long list does not use up the allowance.
_QUICK_SECONDS = 25e-6
_ELEMENT = re.compile(r"\\[pP]\{[^}]*\}|\\.|-\[|\[\^?|\(\?(?:[:=!]|<[=!]|[ims]+\))?|\{\d*(?:,\d*)?\}|.", re.DOTALL)
_NAME_START, _NAME_PART = r"\p{L}_:", r"\p{L}\p{Nd}\p{M}_:.\-"
_ESCAPES = {
    r"\i": f"[{_NAME_START}]",
    r"\I": f"[^{_NAME_START}]",
    r"\c": f"[{_NAME_PART}]",
    r"\C": f"[^{_NAME_PART}]",
}
_IN_CLASS = {"-[": "--[", "&": r"\&", "|": r"\|", "~": r"\~"}
_FLAGS = {"i": regex.IGNORECASE, "s": regex.DOTALL, "m": regex.MULTILINE, "x": 0, "q": 0}


@built_in("matches(input: string, pattern: string)", "matches(input: string, pattern: string, flags: string?)")
def matches(text: str, pattern: str, flags: str | None = None) -> bool:
    with _time_limit() as seconds:
        return _compile(pattern, flags or "").search(text, timeout=seconds) is not None


@built_in(
    "replace(input: string, pattern: string, replacement: string)",
    "replace(input: string, pattern: string, replacement: string, flags: string?)",
)
def replace(text: str, pattern: str, replacement: str, flags: str | None = None) -> str:
    length = len(text)

    def substitute(match: regex.Match[str]) -> str:
        nonlocal length
        spend(_MATCH_STEPS + len(template))
        parts = [part if isinstance(part, str) else match[part] or "" for part in template]
        length += sum(map(len, parts)) - len(match[0])
        check_string(length)
        return "".join(parts)

    with _time_limit() as seconds:
        compiled = _consuming(pattern, flags or "", seconds)
        template: list[str | int] = (
            [replacement] if "q" in (flags or "") else list(_template(replacement, compiled.groups))
        )
        result = compiled.sub(substitute, text, timeout=seconds)
    reserve_string(len(result))
    return result


@built_in("split(string: string, delimiter: string)")
def split(text: str, delimiter: str) -> list[str]:
    parts, start = [], 0
    with _time_limit() as seconds:
        for match in _consuming(delimiter, "", seconds).finditer(text, timeout=seconds):
            spend(_MATCH_STEPS)
            parts.append(text[start : match.start()])
            start = match.end()
    return [*parts, text[start:]]


@contextmanager
def _time_limit() -> Iterator[float]:
    """All the patterns of one evaluation share one allowance, so a loop cannot multiply it."""
    evaluation, started = current(), time.thread_time()
    spend(2 * _MATCH_STEPS)
    try:
        if evaluation.pattern_seconds <= 0:
            raise TimeoutError
        yield evaluation.pattern_seconds
    except TimeoutError:
        raise FeelLimitError(f"Matching patterns takes more than {MAX_PATTERN_SECONDS:g} second.") from None
    finally:
        evaluation.pattern_seconds -= max(time.thread_time() - started - _QUICK_SECONDS, 0)


def _consuming(pattern: str, flags: str, seconds: float) -> regex.Pattern[str]:
    compiled = _compile(pattern, flags)
    if compiled.search("", timeout=seconds):
        raise ValueError("the pattern matches the empty string")
    return compiled


def _template(replacement: str, groups: int) -> Iterator[str | int]:
    """A replacement's literal parts and group numbers."""
    for escaped, digits, literal in re.findall(r"\\([\\$])|\$([0-9]{1,3})|([^\\$]+|.)", replacement):
        if literal in ("\\", "$"):
            raise ValueError(f"a stray {literal} in the replacement")
        if not digits:
            yield escaped or literal
            continue
        number = digits
        while len(number) > 1 and int(number) > groups:
            number = number[:-1]
        yield int(number) if int(number) <= groups else ""
        yield digits[len(number) :]


@lru_cache(256)
def _compile(pattern: str, flags: str) -> regex.Pattern[str]:
    if not set(flags) <= _FLAGS.keys():
        raise ValueError(f"unknown flags {flags}")
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise FeelLimitError(f"A pattern is longer than {MAX_PATTERN_LENGTH:,} characters.")
    source = regex.escape(pattern) if "q" in flags else "".join(_translate(pattern, flags))
    options = regex.VERSION1 | sum(_FLAGS[flag] for flag in set(flags))
    try:
        return regex.compile(f"(?-f){source}", options, cache_pattern=False)
    except regex.error as error:
        raise ValueError(str(error)) from error


def _translate(pattern: str, flags: str) -> Iterator[str]:
    """XPath's dialect in that of the regex package."""
    outside = {".": "." if "s" in flags else r"[^\n\r]", "$": "$" if "m" in flags else r"\Z"}
    classes, expansion = 0, _Expansion()
    for element in _ELEMENT.findall(_without_spaces(pattern) if "x" in flags else pattern):
        if element.startswith((r"\p{Is", r"\P{Is")):
            yield f"{element[:3]}Block={element[5:]}"
        elif classes:
            if element[0] == "\\" and element[1:].isdigit():
                raise ValueError("a back-reference in a character class")
            yield _ESCAPES.get(element) or _IN_CLASS.get(element, element)
        else:
            if element == "(?":
                raise ValueError("only plain groups, look-arounds and the flags i, m and s are supported")
            yield _ESCAPES.get(element) or outside.get(element, element)
        if not classes:
            expansion.read(element)
        classes += (element in ("[", "[^", "-[")) - (element == "]" and classes > 0)


def _without_spaces(pattern: str) -> str:
    return re.sub(r"(\\\S|\[(?:\\.|[^\]\\])*\])|[ \t\n\r]", lambda match: match[1] or "", pattern)


class _Expansion:
    """How large a pattern becomes once its counted repeats are written out."""

    def __init__(self) -> None:
        self._groups = [0]
        self._last = 0

    def read(self, element: str) -> None:
        if element[0] == "(" and element[-1] != ")":
            self._groups.append(0)
            return
        if element == ")" and len(self._groups) > 1:
            self._last = added = self._groups.pop()
        elif counted := re.match(r"\{(\d+)|\+", element):
            added = self._last * int(counted[1] or 1)
            self._last += added
        else:
            self._last = added = 1
        self._groups[-1] += added
        if self._groups[-1] > MAX_PATTERN_EXPANSION:
            raise FeelLimitError(f"A pattern's repeats come to more than {MAX_PATTERN_EXPANSION:,} elements.")
