from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.decorators.cache import cache_page
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

from config import errors, health, metrics

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error

api_reference = TemplateView.as_view(template_name="layout/api_reference.html")

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("metrics", metrics.metrics, name="metrics"),
    path("accounts/", include("approvals.accounts.urls")),
    path("admin/", admin.site.urls),
    # Open to all, since it holds no data; cached, since it is slow to make.
    path("api/v1/schema/", cache_page(600)(SpectacularJSONAPIView.as_view()), name="schema"),
    path("api/v1/docs/", login_not_required(api_reference), name="api_reference"),
    path("api/v1/", include("approvals.api.urls")),
    path("api/v1/", include("agents.turns.urls")),
    path("api/v1/", include("agents.exchanges.urls")),
    path("", include("approvals.mail.urls")),
    path("", include("approvals.pages.urls")),
]
