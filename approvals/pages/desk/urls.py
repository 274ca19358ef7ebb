from django.urls import path

from approvals.pages.desk import cases, handing, inbox, opening, preferences, records

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("inbox/count/", inbox.count, name="inbox_count"),
    path("inbox/next/", inbox.next_card, name="inbox_next"),
    path("inbox/reassign/", handing.reassign, name="reassign"),
    path("inbox/<uuid:card_id>/claim/", inbox.claim, name="inbox_claim"),
    path("inbox/<uuid:card_id>/snooze/", inbox.snooze, name="inbox_snooze"),
    path("inbox/<uuid:card_id>/hand-over/", handing.hand_over, name="inbox_hand_over"),
    path("inbox/cases/<uuid:case_id>/claim/", inbox.claim_case, name="inbox_claim_case"),
    path("cases/", cases.cases, name="cases"),
    path("cases/new/", opening.choose, name="new_case"),
    path("cases/new/<slug:name>/", opening.open_case, name="open_case"),
    path("cases/new/<slug:name>/suggestions/<str:field>/", opening.suggestions, name="suggestions"),
    path("cases/<uuid:case_id>/correct/", opening.correct, name="correct_case"),
    path("cases/<uuid:case_id>/export/", cases.export, name="case_export"),
    path("records/", records.tables, name="records"),
    path("records/<str:address>/", records.table, name="table"),
    path("records/<str:address>/export.<slug:ending>", records.export, name="table_export"),
    path("records/<str:address>/<path:pk>/", records.record, name="record"),
    path("language/", preferences.switch_language, name="switch_language"),
]
