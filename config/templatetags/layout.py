"""`{% load layout %}`: what the pages need to draw icons, form controls, times and stored sentences."""

from collections.abc import Mapping
from datetime import date, datetime

from django import forms, template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from django.utils.translation import gettext

from approvals.activities import versions
from approvals.models import Case
from ledger.messages import Message, Text
from ledger.text import formats

register = template.Library()


@register.simple_tag
def icon(name: str, classes: str = "") -> SafeString:
    """A decorative icon from templates/static/icons.svg."""
    svg = '<svg class="icon {}" aria-hidden="true"><use href="{}#{}"></use></svg>'
    return format_html(svg, classes, static("icons.svg"), name)


@register.filter
def control(field: forms.BoundField) -> str:
    """The field's widget with Tabler's classes."""
    kind = {"checkbox": "form-check-input", "select": "form-select"}.get(field.widget_type, "form-control")
    return field.as_widget(attrs={"class": f"{kind} is-invalid" if field.errors else kind})


@register.filter
def worded(text: Text | float) -> str:
    """A stored sentence in the reader's language."""
    return formats.said(text) if isinstance(text, str | Message) else str(text)


@register.filter
def correct_label(case: Case) -> str:
    own = versions.activity(case.version_id).manifest.correct_label
    return gettext(own) if own else gettext("Correct this")


@register.filter
def activity_label(case: Case) -> str:
    return gettext(versions.activity(case.version_id).manifest.label)


@register.filter
def declined(case: Case) -> str:
    """The status of a released case whose outcome says no, such as "Declined"."""
    status = versions.activity(case.version_id).manifest.declined(case.ports) if case.released else ""
    return gettext(status) if status else ""


@register.filter
def age(moment: datetime) -> str:
    return gettext("Just now") if (timezone.now() - moment).total_seconds() < 60 else timesince(moment, depth=1)


@register.filter
def days_left(day: date) -> int:
    return (day - timezone.localdate()).days


@register.filter
def capped(number: int) -> str:
    return str(number) if number < 100 else "99+"


@register.filter
def under(values: Mapping[object, object], key: object) -> object:
    return values.get(key)
