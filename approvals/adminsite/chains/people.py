"""Managers, limits, absences and holidays."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from approvals.cases import due_times, roster
from approvals.models import Absence, Holiday, Position
from approvals.services import absences
from ledger.text import formats


class _OfPeople(admin.ModelAdmin):  # type: ignore[type-arg]
    search_fields = ["person__username", "person__first_name", "person__last_name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["person"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        offered = absences.deputies() if db_field.name == "deputy" else roster.people().order_by("username")
        return super().formfield_for_foreignkey(db_field, request, **kwargs, queryset=offered)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if isinstance(field, forms.ModelChoiceField):
            # Without the buttons that add, change and delete an account.
            field.widget = getattr(field.widget, "widget", field.widget)
        return field


@admin.register(Position)
class PositionAdmin(_OfPeople):
    fields = ["person", "manager", "limit"]
    list_display = ["person", "manager", "shown_limit"]
    list_select_related = ["person", "manager"]
    ordering = ["person__username"]

    @admin.display(description=_("approval limit"), ordering="limit")
    def shown_limit(self, position: Position) -> str:
        return str(_("No limit")) if position.limit is None else formats.number(position.limit)


@admin.register(Absence)
class AbsenceAdmin(_OfPeople):
    fields = ["person", "first_day", "last_day", "deputy"]
    list_display = ["person", "first_day", "last_day", "deputy", "phase"]
    list_filter = ["phase"]
    list_select_related = ["person", "deputy"]
    ordering = ["-first_day"]


@admin.register(Holiday)
class HolidayAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "first_day", "last_day"]
    fields = ["name", "first_day", "last_day"]
    ordering = ["-first_day"]

    def save_model(self, request: HttpRequest, obj: Holiday, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        transaction.on_commit(due_times.allow_for_holidays)
