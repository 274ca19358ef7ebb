"""The text of a file that does not say its encoding."""

import chardet

# Part numbers are no prose to go by. With Big5 among these, a Western `10µF` is read as Chinese.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "cp1251", "gb18030", "cp932"]


def decode(content: bytes) -> str:
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1, compat_names=False)
    return content.decode(found["encoding"] or "utf-8", errors="replace")
