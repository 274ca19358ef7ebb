"""Pages and routes of an activity's own, such as a download or a report, from the `web` module in its package.

The module may define `urlpatterns`, `api_urlpatterns`, `menu(user)` and `case_links(case, user)`.
"""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import URLPattern, URLResolver

from approvals.activities import versions
from approvals.models import Case

__all__ = ["Link"]


class Link(NamedTuple):
    label: str
    url: str


def urlpatterns(name: str = "urlpatterns") -> list[URLPattern | URLResolver]:
    return [pattern for patterns in _provided(name, settings.ACTIVITIES) for pattern in patterns]


def menu(user: User) -> list[Link]:
    return [link for links in _provided("menu", settings.ACTIVITIES) for link in links(user)]


def case_links(case: Case, user: User) -> list[Link]:
    own = {versions.activity(case.version_id).bundle.package}.intersection(settings.ACTIVITIES)
    return [link for links in _provided("case_links", list(own)) for link in links(case, user)]


def _provided(name: str, packages: list[str]) -> Iterator[Any]:
    for package in packages:
        if find_spec(f"{package}.web") and (found := getattr(import_module(f"{package}.web"), name, None)):
            yield found
