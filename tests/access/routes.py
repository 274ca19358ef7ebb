"""Every URL that the product answers, and the row that one without a row needs."""

import re
from urllib.parse import urlsplit

from django.urls import URLResolver, get_resolver, resolve

_STOCK_ADMIN_PAGE = re.compile(r"admin/(\w+)/(\w+)/(add/|<path:object_id>/(history/|change/|delete/)?)?")


def every(patterns=None, before=""):
    """Each pattern, spelt as Django spells the one that a request matched."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = before + str(each.pattern).removeprefix("^") if before else str(each.pattern)
        yield from every(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def of(path):
    return resolve(urlsplit(path).path).route


def row_for(route, method="GET"):
    if stock := _STOCK_ADMIN_PAGE.fullmatch(route):
        return f'tests/access/admin.py: *model("{stock[1]}.{stock[2]}", view=WHO, add=WHO, change=WHO, delete=WHO),'
    path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
    file = {"api": "rest", "admin": "admin"}.get(route.partition("/")[0], "pages")
    body = ', {"field": "value"}' if method == "POST" else ""
    twin = ', twin="operation_id"' if file == "pages" else ""
    return f'tests/access/{file}.py: {method.lower()}("/{path}", WHO{body}{twin}),'


def advice(rows):
    listed = "\n".join(f"    {row}" for row in dict.fromkeys(rows))
    return (
        f"The access table lacks these rows:\n{listed}\n"
        "WHO is the roles that get through, from tests/access/rows.py, as in `TEAM | AUDITOR`. Replace each {name} "
        "with a value from tests/access/scene.py, and add one there if none fits. If the URL takes only POST, write "
        "`post(path, WHO, body)` with a body that works."
    )
