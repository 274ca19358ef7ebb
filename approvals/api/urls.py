from django.urls import path

from approvals.activities import extensions
from approvals.api import views

urlpatterns = [
    path("cases/", views.Cases.as_view()),
    path("cases/<uuid:case_id>/", views.OneCase.as_view()),
    path("cases/<uuid:case_id>/events/", views.Events.as_view()),
    path("cases/<uuid:case_id>/terminate/", views.Termination.as_view()),
    path("cases/<uuid:case_id>/cards/", views.CardsOfCase.as_view()),
    path("cards/<uuid:card_id>/answer/", views.Answer.as_view()),
    path("ledger/<str:address>/", views.Ledger.as_view()),
    *extensions.urlpatterns("api_urlpatterns"),
]
