from django.urls import path

from approvals.mail import views

urlpatterns = [
    path("triage/", views.listing, name="triage"),
    path("triage/<uuid:mail_id>/", views.detail, name="triage_mail"),
    path("triage/<uuid:mail_id>/original/", views.original, name="triage_original"),
]
