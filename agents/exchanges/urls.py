from django.urls import path

from agents.exchanges import views

urlpatterns = [
    path("turns/<uuid:lease_id>/exchanges/", views.Exchanges.as_view()),
    path("turns/<uuid:lease_id>/exchanges/<uuid:exchange_id>/reply/", views.Reply.as_view()),
    path("turns/<uuid:lease_id>/flow-runs/", views.FlowRuns.as_view()),
    path("turns/<uuid:lease_id>/membership/", views.Members.as_view()),
]
