"""Amounts, dates, names and marks as the reader writes them. These are built in, so a template need not load them."""

from datetime import datetime

from django import template

from approvals.accounts.names import name_of
from ledger.text import formats

register = template.Library()
register.filter("amount", formats.money)
register.filter(formats.day)
register.filter(formats.figure)
register.filter(formats.moment)
register.filter(formats.number)
register.filter(formats.percent)
register.filter(formats.series)
register.filter(name_of)
register.simple_tag(formats.colon)


@register.filter
def exact_moment(value: datetime) -> str:
    return formats.moment(value, seconds=True)
