from django.urls import path

from agents.turns import views

urlpatterns = [
    path("cases/<uuid:case_id>/turns/", views.Claim.as_view()),
    path("turns/<uuid:lease_id>/actions/", views.Actions.as_view()),
    path("turns/<uuid:lease_id>/steps/", views.Steps.as_view()),
    path("turns/<uuid:lease_id>/result/", views.Result.as_view()),
    path("turns/<uuid:lease_id>/renewal/", views.Renewal.as_view()),
    path("turns/<uuid:lease_id>/activity/", views.Activity.as_view()),
    path("turns/<uuid:lease_id>/files/<uuid:file_id>/", views.File.as_view()),
    path("turns/<uuid:lease_id>/ledger/<str:address>/", views.Ledger.as_view()),
]
