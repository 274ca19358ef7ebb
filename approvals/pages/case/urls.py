from django.urls import path

from approvals.pages.case import views

urlpatterns = [
    path("cases/<uuid:case_id>/", views.case, name="case"),
    path("cards/<uuid:card_id>/", views.card, name="card"),
]
