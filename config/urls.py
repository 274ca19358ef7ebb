from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("approvals.api.urls")),
    path("api/v1/", include("agents.turns.urls")),
    path("", include("approvals.pages.urls")),
]
