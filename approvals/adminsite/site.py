"""The admin site: who gets in, the order of its sections, and the pages that belong to no model."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext, gettext_noop

from approvals.adminsite.change_log import Recorded

# Apps that are not named here hold master data, and follow the first.
_SECTIONS = ["auth", "", "designer", "approvals", "mail", "webhooks", "exchanges", "ledger"]
_PEOPLE = ("auth", "adminsite", "accounts", "sso")
# Django's own Chinese catalogue lacks these headings of its first page. Marked here, they get into ours.
_UNTRANSLATED = (gettext_noop("Model name"), gettext_noop("Add link"), gettext_noop("Change or view list link"))
# It lacks the first of these too, and words the others as no Chinese speaker would.
_REWORDED = (
    *(gettext_noop("Error:"), gettext_noop("Add"), gettext_noop("Add %s"), gettext_noop("Add %(name)s")),
    *(gettext_noop("Select %s to change"), gettext_noop("Select %s to view"), gettext_noop(" By %(filter_title)s ")),
)


class Site(admin.AdminSite):
    """It is built while apps still load, so whatever needs a model is imported where it is used."""

    def register(
        self,
        model_or_iterable: type[Model] | Iterable[type[Model]],
        admin_class: "type[admin.ModelAdmin[Any]] | None" = None,
        **options: Any,
    ) -> None:
        """Every admin is made to write to the trail, so that none can forget to."""
        base = admin_class or admin.ModelAdmin
        recorded = type(base.__name__, (Recorded, base), {"__module__": base.__module__})
        super().register(model_or_iterable, recorded, **options)

    def has_permission(self, request: HttpRequest) -> bool:
        from approvals.adminsite.auditors import audits

        return super().has_permission(request) or audits(request.user)

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """The product has one sign-in page."""
        if not request.user.is_authenticated:
            return redirect(reverse("sign_in", query={"next": request.GET.get("next") or reverse("admin:index")}))
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("admin:index")

    def get_urls(self) -> list[URLResolver | URLPattern]:
        from approvals.adminsite import dashboard, moves
        from approvals.adminsite.chains import views as chains
        from approvals.adminsite.imports import views

        return [
            path("dashboard/", self.admin_view(dashboard.page), name="dashboard"),
            path("moves/<slug:activity>/", self.admin_view(moves.page), name="move_cases"),
            path("chains/", self.admin_view(chains.overview), name="approval_chains"),
            path("chains/<activity>/", self.admin_view(chains.editor), name="approval_chain"),
            path("import/", self.admin_view(views.start), name="import"),
            path("import/<uuid:upload_id>/", self.admin_view(views.preview), name="import_preview"),
            path("import/<target>/template/", self.admin_view(views.template), name="import_template"),
            *super().get_urls(),
        ]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        from approvals.adminsite.imports import catalogue

        return super().each_context(request) | {"importable": catalogue.to_link(request.user)}

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        from approvals.adminsite import checklist

        own = {"checklist": checklist.current()} if request.user.is_superuser else {}
        return super().index(request, own | (extra_context or {}))

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """Users, teams and tokens are several apps, and one section."""
        apps = {app["app_label"]: app for app in super().get_app_list(request)}
        if people := [apps.pop(label) for label in _PEOPLE if label in apps]:
            models = [model for app in people for model in app["models"]]
            apps["auth"] = people[0] | {"name": gettext("People and access"), "models": models}
        if app_label:
            return [app for label, app in apps.items() if label == ("auth" if app_label in _PEOPLE else app_label)]
        return [apps[label] for label in sorted(apps, key=_rank)]


def _rank(label: str) -> int:
    return _SECTIONS.index(label if label in _SECTIONS else "")
