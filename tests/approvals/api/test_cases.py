import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents.testing import CaseDriver, member
from approvals.models import Case
from tests.activities import variants
from tests.approvals.api.callers import Caller


def of(driver, rest=""):
    return f"cases/{driver.case.pk}/{rest}"


def test_a_case_goes_from_upload_to_release_over_rest_alone(parts, api):
    [activity] = api.every("activities/")
    assert api.get("activities/parts/") == activity
    assert (activity["can_open"], "lines" in activity["input_schema"]["properties"]) == (True, True)

    form = {"activity": "parts", "input": '{"lines": 2}', "files": [SimpleUploadedFile("list.csv", b"R1")]}
    opened = api.post("cases/", form, 201, format="multipart")
    driver = CaseDriver(Case.objects.get(pk=opened["id"])).run()
    [entry] = api.every("inbox/")
    assert api.get(f"cards/{entry['id']}/") == entry
    assert api.post(f"cards/{entry['id']}/answer/", {"values": {}})["status"] == "answered"
    api.post(f"cards/{entry['id']}/answer/", {"values": {}}, 409)

    [card] = api.every(of(driver.run(), "cards/"), status="open")
    api.post(f"cards/{card['id']}/answer/", {"verdict": "accept", "digest": card["digest"]})
    case = api.get(of(driver))
    assert (case["status"], case["released"], case["ports"], case["title"]) == ("finished", True, ["quote"], "list.csv")
    assert [phase["label"] for phase in case["phase"]["phases"]] == ["Customer", "Lines", "Acceptance"]
    lines = api.every("ledger/sales.bom_line/", released_by=case["id"], limit=1)
    assert [(each["values"]["mpn"], each["values"]["quantity"]) for each in lines] == [("P-1", "2"), ("P-2", "2")]
    assert api.get(of(driver, "plan/"))["navigation"] is None
    trail = api.every(of(driver, "trail/"), limit=7)
    assert [row["seq"] for row in trail] == list(range(1, len(trail) + 1))


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "activity"),
        ({"activity": "nothing"}, "activity"),
        ({"activity": "parts", "titel": "x"}, "titel"),
        ({"activity": "parts", "title": 7}, "title"),
        ({"activity": "parts", "driver": "me"}, "driver"),
        ({"activity": "parts", "input": {"lines": "many"}}, "input.lines"),
        ({"activity": "parts", "input": {"company": "a\0b"}}, "input.company"),
        ([], ""),
    ],
)
def test_a_bad_body_is_refused_by_its_field(parts, api, body, field):
    assert api.faults("cases/", body) == [field]
    assert not Case.objects.exists()


def test_a_bad_form_is_refused_by_its_field(parts, api):
    for field, value in [("input", "{oops"), ("files", "list.csv"), ("file", SimpleUploadedFile("a.csv", b"1"))]:
        assert api.faults("cases/", {"activity": "parts", field: value}, format="multipart") == [field]


def test_a_number_that_no_float_holds_is_refused(asking, api):
    body = '{"type": "data", "payload": {"sizes": [1, 1e999]}}'
    assert api.faults(of(asking, "events/"), body, content_type="application/json") == ["payload.sizes.1"]


def test_cases_are_filtered_and_paged_newest_first(released, api, sales):
    since = timezone.now()
    waiting = CaseDriver.open(member("sales2", "sales"), "parts").case.number
    external = variants.Agent(sales).case.number

    def numbers(**query):
        return [each["number"] for each in api.every("cases/", limit=1, **query)]

    assert numbers() == [external, waiting, released.case.number]
    assert numbers(released="true") == numbers(status="finished") == [released.case.number]
    assert numbers(owner="sales2") == numbers(number=waiting) == [waiting]
    assert (
        numbers(status="open") == numbers(status="open", opened_from=timezone.localdate(since)) == [external, waiting]
    )
    assert numbers(opened_until="2000-01-01") == numbers(search="nobody") == []
    assert numbers(search="exam p-2") == [released.case.number]
    assert numbers(driver="external") == [external]
    assert numbers(changed_since=since.isoformat()) == [external, waiting]
    for name, value in [("status", "odd"), ("statsu", "running"), ("limit", 0), ("owner", ["a", "b"])]:
        assert api.get("cases/", 400, **{name: value})["errors"][0]["field"] == name


@pytest.mark.parametrize("path", ["cases/", "inbox/"])
def test_a_longer_list_takes_no_more_queries(asking, api, sales, path):
    def queries():
        with CaptureQueriesContext(connection) as made:
            api.get(path)
        return len(made)

    queries()
    few = queries()
    CaseDriver.open(sales, "parts"), CaseDriver.open(sales, "parts")
    assert queries() == few


def test_notes_events_and_their_files_reach_the_trail(asking, api):
    api.post(of(asking, "notes/"), {"text": "They rang."}, 204)
    assert api.faults(of(asking, "notes/"), {"text": " "}) == ["text"]
    event = {"type": "data", "payload": '{"id": 1, "params": 2}', "files": [SimpleUploadedFile("b.csv", b"R2")]}
    api.post(of(asking, "events/"), event, 202, format="multipart")
    note, event = (row["entry"] for row in api.every(of(asking, "trail/"), kind="note,event"))
    assert (note["text"], event["payload"]) == ("They rang.", {"id": 1, "params": 2})
    assert [each["name"] for each in api.every(of(asking, "files/"))] == ["list.csv", "b.csv"]


def test_the_owner_adds_only_the_budget_that_is_named_and_ends_the_case(asking, api):
    before = api.get(of(asking))["budget"]
    assert api.post(of(asking, "budget/"), {"turns": 5})["budget"] == before | {"turns": before["turns"] + 5}
    assert api.post(of(asking, "resume/"))["blocked_reason"] is None
    Caller(member("sales2", "sales")).post(of(asking, "terminate/"), {"reason": "No."}, 403)
    ended = api.post(of(asking, "terminate/"), {"reason": "Withdrawn."})
    assert (ended["status"], ended["released"], ended["ended_reason"]) == ("finished", False, "Withdrawn.")
    api.post(of(asking, "terminate/"), {"reason": "Again."}, 409)


def test_a_person_steers_the_plan_and_submits_by_hand(parts, api, sales):
    agent = variants.Agent(sales).reach("settle")

    def states():
        return {item["id"]: item["state"] for item in api.get(of(agent, "plan/"))["items"]}

    api.post(of(agent, "steps/"), {"item": "settle", "step": "suspend"})
    assert states()["settle"] == "suspended"
    api.post(of(agent, "steps/"), {"item": "settle", "step": "resume"})
    api.post(of(agent, "redo/"), {"items": ["collect"], "comment": "Once more."})
    assert states()["collect"] == "active"
    api.post(of(agent, "submit/"), {"rationale": "Too early."}, 400)

    api.post(of(agent, "take-over/"), {"item": "collect"})
    [order] = api.every("inbox/", kind="execution")
    answer = {"answer": '{"note": "Checked."}', "files": [SimpleUploadedFile("proof.txt", b"ok")]}
    assert len(api.post(f"cards/{order['id']}/answer/", answer, format="multipart")["answer"]["files"]) == 1
    assert api.post(of(agent, "submit/"), {"rationale": "Complete."})["status"] == "submitted"


def test_a_correction_is_a_linked_case(released, api):
    correction = api.post(of(released, "correct/"), status=201)
    assert [each["id"] for each in api.every("cases/", corrects=released.case.pk)] == [correction["id"]]
    api.post(f"cases/{correction['id']}/correct/", status=400)


def test_the_auditors_export_holds_the_files_and_a_verified_trail(released):
    archive = ZipFile(BytesIO(Caller(member("auditor", "auditors")).get(of(released, "export/")).getvalue()))
    summary = json.loads(archive.read("case.json"))
    assert (summary["trail"]["verified"], archive.read(summary["files"][0]["path"])) == (True, b"R1,2")


def test_the_same_key_opens_one_case(parts, api):
    key = {"headers": {"Idempotency-Key": "crm-4711"}}
    first, again = (api.post("cases/", {"activity": "parts"}, 201, **key) for _ in range(2))
    api.post("cases/", {"activity": "parts", "title": "Another"}, 422, **key)
    assert (first, Case.objects.count()) == (again, 1)


def test_a_token_does_only_what_its_scopes_allow(asking, sales):
    reader, opener = Caller(sales, "read"), Caller(sales, "cases")
    assert reader.get("me/")["scopes"] == ["read"]
    assert reader.post("cases/", {"activity": "parts"}, 403)["code"] == "missing_scope"
    opener.post("cases/", {"activity": "parts"}, 201)
    opener.get("cases/", 403)
    opener.post(f"cards/{asking.card.pk}/answer/", {}, 403)
