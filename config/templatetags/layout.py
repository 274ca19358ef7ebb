"""`{% load layout %}`: what the pages need to draw Tabler's icons and form controls."""

from django import forms, template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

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
