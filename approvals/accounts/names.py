"""What people are called on a page or in a mail."""

import re

from django.contrib.auth.models import User

# Han characters, kana and Hangul.
_EAST_ASIAN = re.compile(r"[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af]+")


def name_of(user: User) -> str:
    """A Chinese, Japanese or Korean name has the family name first, and no space. Without a name, the username."""
    joined = user.last_name.strip() + user.first_name.strip()
    return joined if _EAST_ASIAN.fullmatch(joined) else user.get_full_name() or user.username


def greeted(user: User) -> str:
    """The given name, which alone would be too familiar in East Asia."""
    name = name_of(user)
    return name if _EAST_ASIAN.fullmatch(name) else user.get_short_name() or name
