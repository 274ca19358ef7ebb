"""A changed definition loses no stored value, and makes none invalid."""

import pytest

from ledger import dictionary, drafts, releases
from ledger.drafts import overlay
from ledger.models import TrailEntry
from ledger.records import types
from ledger.refusals import RefusalError
from ledger.releases import trail
from ledger.rows import Row
from tests.ledger.drafting import new_draft, put
from tests.ledger.records.samples import IBAN, LINE, PROJECT, REQUEST, change, changed, project, request, values

pytestmark = pytest.mark.usefixtures("defined")

TIGHTER = [
    ("total", {"max": "10"}, "50.00"),
    ("purpose", {"max_length": 3}, "Tables"),
    ("purpose", {"pattern": "[A-Z]+"}, "Tables"),
    ("urgency", {"choices": ["normal"]}, "high"),
]


@pytest.mark.parametrize(("field", "options", "value"), TIGHTER)
def test_a_tighter_rule_binds_only_new_values_and_later_cases(draft, field, options, value):
    request(**{field: value})
    change(field, **options)
    assert request(**{field: value}, notes="More").updated == 1
    later = new_draft()
    put(later, REQUEST, {"number": "PR-1"}, **values() | {"notes": "Corrected"})
    releases.release(later, "approver")
    put(draft, REQUEST, {"number": "PR-2"}, **{"purpose": "X", field: value})
    releases.release(draft, "approver")
    assert len(overlay.read(None, REQUEST, where={field: value}).records) == 2
    with pytest.raises(RefusalError) as refusal:
        put(new_draft(), REQUEST, {"number": "PR-3"}, **{field: value})
    assert refusal.value.fields.keys() == {field}
    with pytest.raises(RefusalError):
        request("PR-3", **{"purpose": "X", field: value})


def test_a_key_that_breaks_a_new_rule_can_still_be_changed_and_named():
    project("old code")
    change("code", of="project", pattern="P[0-9]+")
    assert project("old code", name="Roof").updated == request(project="old code").created == 1
    with pytest.raises(RefusalError, match="must have the form"):
        project("new code")


def test_a_new_required_field_spares_records_and_open_drafts(draft):
    request()
    put(draft, REQUEST, {"number": "PR-2"}, purpose="Desks")
    change("room", required=True)
    releases.release(draft, "approver")
    assert request(notes="More").updated == 1
    assert values()["room"] == values("PR-2")["room"] == ""
    later = new_draft()
    put(later, REQUEST, {"number": "PR-3"}, purpose="Desks", room="")
    with pytest.raises(RefusalError, match="needs these too: Room"):
        releases.release(later, "approver")


def test_a_new_default_does_not_change_what_an_approver_saw(draft):
    put(draft, REQUEST, {"number": "PR-1"}, purpose="Desks")
    seen = values(draft=draft)
    change("urgency", default="high")
    change("notes", default="None")
    releases.release(draft, "approver")
    assert values() == seen


def test_a_removed_field_keeps_its_values_and_gives_its_slot_to_no_other(draft):
    request(account=IBAN)
    put(draft, REQUEST, {"number": "PR-2"}, purpose="Desks", account=IBAN)
    put(draft, LINE, {"parent": "PR-2", "line_no": 1}, item="Desk")
    for field in ("account", "purpose", "lines"):
        change(field)
    change("room", label="Room")
    releases.release(draft, "approver")
    assert [(values(each)["account"], values(each)["room"]) for each in ("PR-1", "PR-2")] == [(IBAN, "")] * 2
    assert len(overlay.read(None, LINE).records) == 1
    assert releases.upsert(REQUEST, [Row({"number": "PR-3"}, {})], "erp").created == 1
    change("account", type="iban")
    assert not dictionary.table(REQUEST).columns["account"].retired
    assert values()["account"] == IBAN


@pytest.mark.parametrize("is_released", [True, False])
@pytest.mark.parametrize(
    ("field", "value", "options"),
    [
        ("purpose", "Chairs", {"type": "integer"}),
        ("purpose", "Chairs", {"type": "choice", "choices": ["Desks"]}),
        ("notes", "x" * 600, {"type": "text"}),
        ("total", "0", {"type": "text"}),
        ("total", "5", {"currency": "USD"}),
        ("project", "P1", {"target": "crm.company"}),
    ],
)
def test_a_change_that_would_alter_a_value_is_refused(draft, is_released, field, value, options):
    project()
    put(draft, REQUEST, {"number": "PR-1"}, **{"purpose": "X", field: value})
    if is_released:
        releases.release(draft, "approver")
        draft.rows.all().delete()
    with pytest.raises(RefusalError, match="would lose or alter"):
        change(field, **options)


def test_a_type_changes_where_every_value_fits():
    request(notes="Short", urgency="high")
    before = values()
    change("purpose", type="long_text")
    change("notes", type="text")
    change("urgency", type="text")
    change("account", type="date")
    change("needed_by", type="boolean")
    change("room", label="Room")
    assert values() == before | {"account": None, "needed_by": False, "room": ""}


def test_a_key_changes_only_while_nothing_uses_it(draft):
    def rekey(*key):
        return types.save([types.current("project").model_copy(update={"key": [*key]})], "root")

    assert rekey("code", "name") == rekey("code") == [PROJECT]
    put(draft, REQUEST, {"number": "PR-1"}, project="P1")
    with pytest.raises(RefusalError, match="cannot change"):
        rekey("name")
    draft.rows.all().delete()
    drafts.revise(draft, [REQUEST])
    project()
    with pytest.raises(RefusalError, match="cannot change"):
        rekey("name")


def test_no_table_and_no_column_goes():
    with pytest.raises(RefusalError, match="must stay"):
        change("lines", table="other_line")
    with pytest.raises(RefusalError, match="cannot become child rows"):
        change("notes", type="rows", fields=[{"name": "text"}])


def test_a_change_is_on_the_trail_and_can_be_told():
    old, new = types.current("purchase_request"), changed("urgency", choices=["normal"], required=True)
    types.save([new], "admin2")
    entry = TrailEntry.objects.latest("pk")
    assert (entry.kind, entry.actor, entry.data["before"]) == ("record_type", "admin2", old.stored())
    assert trail.verify(trail.LEDGER_CHAIN) is None
    assert [str(each) for each in types.compare(old, new)] == [
        "Purchase request › Urgency: “Required” was No, and is now Yes.",
        "Purchase request › Urgency: “Choices” was normal, Very urgent, and is now normal.",
    ]


def test_only_its_owner_changes_a_type():
    assert types.save([types.current("project")], "publish", "some_activity") == []
    assert "defined in admin" in str(types.faults([changed("room", of="project", label="Room")], "some_activity"))
