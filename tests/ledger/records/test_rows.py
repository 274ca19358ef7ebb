"""A record type's rows go through the ledger like a model's."""

import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from ledger import dictionary, releases
from ledger.crm.models import Company
from ledger.drafts import overlay
from ledger.records import search
from ledger.records.models import Record
from ledger.refusals import RefusalError
from ledger.releases import change_feed, renames
from ledger.rows import Row
from tests.ledger.drafting import COMPANY, CONTACT, new_draft, put
from tests.ledger.records import samples
from tests.ledger.records.samples import IBAN, LINE, PROJECT, REQUEST, change, project, request, values

pytestmark = pytest.mark.usefixtures("defined")


def found(draft=None, address=REQUEST, **asked):
    table = dictionary.table(address)
    return [table.key_label(each.key) for each in overlay.read(draft, address, **asked).records]


def test_a_draft_with_every_type_of_field_is_released_whole(draft):
    User.objects.create(username="anna")
    put(draft, LINE, {"parent": "PR-1", "line_no": 1}, item="Chair", quantity="2,5", amount="1.234,5")
    given = {
        "purpose": "Chairs",
        "notes": "One\nTwo",
        "requester": "anna",
        "company": "Acme",
        "contact": {"company": "Acme", "name": "Buyer"},
        "project": "P1",
        "needed_by": "2026-01-31",
        "is_asset": True,
    }
    put(draft, REQUEST, {"number": "PR-1"}, **given, account="de89 3704 0044 0532 0130 00", total="12,5")
    put(draft, PROJECT, {"code": "P1"})
    put(draft, CONTACT, {"company": "Acme", "name": "Buyer"})
    put(draft, COMPANY, {"name": "Acme"})
    drafted = values(draft=draft)
    releases.release(draft, "approver")
    others = {"number": "PR-1", "account": IBAN, "total": "12.50", "offer": "", "active": True}
    assert values() == drafted == given | others | {"urgency": "normal", "currency": "EUR"}
    [line] = overlay.read(None, LINE, where={"parent": "PR-1"}).records
    assert (line.values["quantity"], line.values["amount"]) == ("2.5", "1234.50")
    assert [each.after for each in change_feed.feed() if each.address == REQUEST] == [drafted]
    assert overlay.released_by(draft.pk, LINE).count() == 1


def test_defining_and_writing_changes_no_schema():
    with CaptureQueriesContext(connection) as queries:
        change("room", label="Room")
        request(room="12")
    assert not [each for each in queries if each["sql"].startswith(("CREATE", "ALTER", "DROP"))]
    assert values()["room"] == "12"


def test_a_change_keeps_the_other_cells_and_is_in_the_history():
    request(total="5")
    assert request(total="6").updated == request(total="6").unchanged == 1
    table = dictionary.table(REQUEST)
    history = change_feed.history(table, table.released.get().pk)
    assert [(each.after["total"], each.after["urgency"]) for each in history] == [
        ("6.00", "normal"),
        ("5.00", "normal"),
    ]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ({"purpose": ""}, "needs these too: Purpose"),
        ({"total": "-1"}, "Give 0.00 or more"),
        ({"total": "1.5", "currency": "jpy"}, "at most 0 decimals"),
        ({"currency": "EUROS"}, "currency's code"),
        ({"needed_by": "2019-12-31"}, "or later"),
        ({"urgency": "soon"}, "Choose one of"),
        ({"account": IBAN[:-1] + "1"}, "no valid IBAN"),
        ({"requester": "nobody"}, "No active account"),
        ({"project": "P9"}, "neither released nor in the draft"),
        ({"offer": "../../secret"}, "Choose a file"),
        ({"purpose": "x" * 501}, "at most 500"),
    ],
)
def test_a_faulty_value_is_refused_with_its_cause(patch, cause):
    with pytest.raises(RefusalError, match=cause):
        request(**patch)
    assert not Record.objects.exists()


def test_a_draft_refuses_a_broken_rule_at_once(draft):
    with pytest.raises(RefusalError) as refusal:
        put(draft, REQUEST, {"number": "PR-1"}, total="-1", requester="nobody")
    assert refusal.value.fields.keys() == {"total", "requester"}


def test_required_rows_are_needed_at_release():
    change("lines", required=True)
    draft = new_draft()
    put(draft, REQUEST, {"number": "PR-1"}, purpose="Chairs")
    with pytest.raises(RefusalError, match="at least one row"):
        releases.dry_run(draft)
    put(draft, LINE, {"parent": "PR-1", "line_no": 1}, item="Chair")
    releases.release(draft, "approver")


def test_a_key_is_unique_in_its_own_table_only():
    project("Alpha 1")
    request("Alpha 1")
    with pytest.raises(RefusalError, match="exists already"):
        project("ALPHA  1")
    with pytest.raises(IntegrityError), transaction.atomic():
        dictionary.table(PROJECT).model(code="alpha 1").save()
    assert found(address=PROJECT) == found() == ["Alpha 1"]


def test_a_reference_to_a_deactivated_record_stays_and_no_new_one_is_made(draft):
    project()
    request(project="P1")
    put(draft, REQUEST, {"number": "PR-2"}, purpose="Desks", project="P1")
    project(active=False)
    assert request(project="P1", total="3").updated == 1
    with pytest.raises(RefusalError, match="no longer active"):
        releases.release(draft, "approver")


def test_a_record_follows_the_rename_of_what_it_points_to():
    releases.upsert(COMPANY, [Row({"name": "Acme"}, {})], "erp")
    releases.upsert(CONTACT, [Row({"company": "Acme", "name": "Buyer"}, {})], "erp")
    request(contact={"company": "Acme", "name": "Buyer"})
    Company.objects.update(name="Zenith")
    renames.record(dictionary.table(COMPANY), Company.objects.get().pk, {"name": "Acme"}, {"name": "Zenith"}, "root")
    assert values()["contact"] == {"company": "Zenith", "name": "Buyer"}
    assert (found(search="zen"), found(search="acme")) == (["PR-1"], [])


def test_what_a_record_points_to_cannot_be_deleted():
    releases.upsert(COMPANY, [Row({"name": "Acme"}, {}), Row({"name": "Other"}, {})], "erp")
    request(company="Acme")
    with pytest.raises(RefusalError, match="point to it"), transaction.atomic():
        Company.objects.all().delete()
    Company.objects.get(name="Other").delete()
    assert values()["company"] == "Acme"


def test_a_reference_may_point_to_its_own_table_and_to_one_with_uuids(shop):
    change("category", type="reference", target="shop.category")
    change("follows", type="reference", target=REQUEST)
    releases.upsert("shop.category", [Row({"code": "C1"}, {})], "erp")
    rows = [
        Row({"number": "B"}, {"purpose": "x", "follows": "A"}),
        Row({"number": "A"}, {"purpose": "x", "category": "C1"}),
    ]
    releases.upsert(REQUEST, rows, "erp")
    assert (found(where={"category": "C1"}), found(where={"follows": "A"})) == (["A"], ["B"])


@pytest.mark.parametrize("few", [0, 100])
@pytest.mark.parametrize(
    ("asked", "hits"),
    [
        ({"search": "cafe stüh"}, ["PR-1"]),
        ({"search": "椅子"}, ["PR-2"]),
        ({"search": "pr-2"}, ["PR-2"]),
        ({"search": "%"}, []),
        ({"where": {"total__gte": "10"}}, ["PR-2"]),
        ({"where": {"needed_by__isnull": True, "urgency": "Very urgent"}}, ["PR-2"]),
        ({"where": {"is_asset": False, "account": ""}}, ["PR-1", "PR-2"]),
    ],
)
def test_drafted_and_released_rows_are_found_alike(draft, monkeypatch, few, asked, hits):
    monkeypatch.setattr(search, "_FEW", few)
    project("Cafe Stühle")
    put(draft, REQUEST, {"number": "PR-1"}, purpose="Stühle, Café", total="9", needed_by="2026-01-01")
    put(draft, REQUEST, {"number": "PR-2"}, purpose="办公椅子", total="10", urgency="high")
    assert found(draft, **asked) == hits
    releases.release(draft, "approver")
    assert found(**asked) == hits


def test_saving_the_same_definitions_again_changes_nothing():
    assert samples.define() == []
