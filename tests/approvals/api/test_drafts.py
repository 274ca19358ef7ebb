import pytest

from ledger import releases
from ledger.drafts import Row


def test_a_person_amends_and_withdraws_rows_and_each_cell_shows_its_author(submitted, api):
    draft, first = f"cases/{submitted.case.pk}/draft/", submitted.card
    lines = f"{draft}sales.bom_line/"
    api.post(lines, {"rows": [{"key": {"line_no": 1}, "patch": {"mpn": ""}}]}, 204)
    api.post(f"{lines}withdraw/", {"keys": [{"line_no": 3}], "reason": "Not wanted."}, 204)
    assert api.faults(lines, {"rows": [{"key": {"line_no": 2}, "patch": {"quantity": "few"}}]}) == ["quantity"]

    [row] = api.every(lines, doubtful="true")
    assert {name: row["cells"][name]["author"]["kind"] for name in ("mpn", "quantity")} == {
        "mpn": "person",
        "quantity": "tool",
    }
    assert [each["key"]["line_no"] for each in api.every(lines, search="p-2")] == [2]
    assert {each["address"]: each["rows"] for each in api.get(draft)["tables"]}["sales.bom_line"] == 2
    assert api.get(f"cards/{first.pk}/")["status"] == "void"
    assert api.get(f"{draft}sales.nothing/", 404)["code"] == "unknown_table"


def test_a_submitted_field_is_edited_without_accepting(submitted, api):
    api.post(f"cases/{submitted.case.pk}/fields/", {"values": {"due": "2031-03-04"}}, 204)
    assert (submitted.drafted("sales.inquiry")[0]["due_date"], submitted.case.released) == ("2031-03-04", False)


@pytest.mark.parametrize(
    ("choice", "code"), [({"kind": "existing"}, "ERP"), ({"kind": "cells", "cells": {"code": "draft"}}, "OURS")]
)
def test_a_conflict_is_shown_and_settled(asking, api, sales, choice, code):
    key, conflicts = {"name": "Example Ltd"}, f"cases/{asking.case.pk}/conflicts/"
    asking.answer(sales)
    api.post(f"cases/{asking.case.pk}/draft/crm.company/", {"rows": [{"key": key, "patch": {"code": "OURS"}}]}, 204)
    releases.upsert("crm.company", [Row(key, {"code": "ERP"})], "erp")
    [conflict] = api.every(conflicts)
    assert conflict["cells"] == [{"field": "code", "base": None, "draft": "OURS", "current": "ERP"}]

    api.post(conflicts, {"choices": [{"address": "crm.company", "key": key, **choice}]}, 204)
    assert api.every(conflicts) == []
    assert asking.answer(sales).case.released
    assert api.every("ledger/crm.company/")[0]["values"]["code"] == code
