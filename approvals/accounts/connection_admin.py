"""The admin base for a record that names another server."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

_SAVED = "saved_connection"


class ConnectionAdmin(admin.ModelAdmin[Any]):
    """Saving an active record tests it."""

    def try_out(self, request: HttpRequest, obj: Any, /) -> None:
        """Connect, and tell the user how it went."""
        raise NotImplementedError

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        setattr(request, _SAVED, obj)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().changeform_view(request, *args, **kwargs)
        # Only now, since a slow server must not hold the save's transaction open.
        if (saved := getattr(request, _SAVED, None)) and saved.active:
            self.try_out(request, saved)
        return response
