from django.urls import include, path

from approvals.pages.case import answering, bulk, conflicts, documents, page, rows, steering

_of_case = [
    path("", page.case, name="case"),
    path("notes/", steering.note, name="case_note"),
    path("steps/", steering.step, name="case_step"),
    path("steer/<slug:name>/", steering.steer, name="case_steer"),
    path("conflicts/", conflicts.settle, name="case_conflicts"),
    path("files/<uuid:file_id>/", documents.download, name="case_file"),
    path("files/<uuid:file_id>/view/", documents.view, name="case_file_view"),
    path("rows/<int:row_id>/", rows.row, name="case_row"),
    path("tables/<address>/new/", rows.new_row, name="case_new_row"),
    path("tables/<address>/many/", bulk.many_rows, name="case_many_rows"),
    path("tables/<address>/suggestions/", rows.suggestions, name="case_suggestions"),
]
_of_card = [
    path("", answering.open_card, name="card"),
    path("answer/", answering.answer, name="card_answer"),
    path("assign/", answering.assign, name="card_assign"),
    path("snooze/", answering.snooze, name="card_snooze"),
]

urlpatterns = [
    path("cases/<uuid:case_id>/", include(_of_case)),
    path("cards/<uuid:card_id>/", include(_of_card)),
]
