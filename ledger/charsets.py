"""Turns a text table's bytes into text."""

import re

import charset_normalizer

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NARROW = ["cp1252", "gb18030", "cp1251"]


def decode(content: bytes) -> str | None:
    best = charset_normalizer.from_bytes(content, cp_isolation=_candidates(content), threshold=1.0).best()
    return None if best is None else str(best)


def _candidates(content: bytes) -> list[str]:
    """The detector goes by prose, and part numbers are none: left to itself, it reads `10µF` as Chinese."""
    if b"\0" in content[:4096].rstrip(b"\0"):
        return _WIDE + _NARROW
    if content.decode(errors="ignore").encode() == content:
        return ["utf_8"]
    # Western letters stand alone. So do the first bytes of Japanese kana, which are no Western letters.
    runs = re.findall(rb"[\x80-\xff]+", content)
    if sum(len(run) == 1 and run not in b"\x81\x82\x83" for run in runs) > len(runs) / 2:
        return ["cp1252"]
    # Simplified Chinese comes in pairs, and its signs (Ω, μ, ±) start with these bytes. Big5 mixes in ASCII.
    if all(len(run) % 2 == 0 and min(run) > 0xA0 for run in runs):
        return ["gb18030"] if any(run[0] in b"\xa1\xa6" for run in runs) else _NARROW
    return [*_NARROW, "cp950", "cp932"]
