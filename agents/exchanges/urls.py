from django.urls import path

from agents.exchanges import views

urlpatterns = [
    path("turns/<uuid:lease_id>/exchanges/", views.Exchanges.as_view(), name="api_exchanges"),
    path("turns/<uuid:lease_id>/exchanges/<uuid:exchange_id>/reply/", views.Reply.as_view(), name="api_exchange_reply"),
    path("turns/<uuid:lease_id>/past-turns/", views.Past.as_view(), name="api_past_turns"),
    path("turns/<uuid:lease_id>/narration/", views.Narrating.as_view(), name="api_narration"),
    path("turns/<uuid:lease_id>/flow-runs/", views.FlowRuns.as_view(), name="api_flow_runs"),
    path("turns/<uuid:lease_id>/membership/", views.Members.as_view(), name="api_membership"),
]
