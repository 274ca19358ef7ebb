from django.urls import include, path

from approvals.activities import extensions

urlpatterns = [
    path("", include("approvals.pages.desk.urls")),
    path("", include("approvals.pages.case.urls")),
    *extensions.urlpatterns(),
]
