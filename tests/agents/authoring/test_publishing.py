from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agents.authoring import publisher
from agents.authoring.faults import AutomaticOnWorldTouchingError, PublishError
from approvals.activities import versions
from approvals.models import ActivityVersion
from tests.activities import variants

PACKAGE = "tests.activities.parts"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('prefix = "PRT"', "prefix = PRT", "Invalid value"),
        ("doubtful = ", "doubtfull = ", "Extra inputs"),
        ('tools = ["list_parts"]', 'tools = ["list_prats"]', "Did you mean `list_parts`"),
        ("[items.notify]", "[items.notfy]", "no item"),
        ('[tables."crm.contact"]', '[tables."crm.contacts"]', "no table"),
        ('copied = ["supplier_part"]', 'copied = ["suplier_part"]', "no field"),
        ('check = "record_rows = line_total"', 'check = "record_rows = = 1"', "criteria.count.check"),
        ('check = "record_rows = line_total"', 'check = "record_row = 1"', "Did you mean `record_rows`"),
        ('record_rows = "size.bom_line"', 'record_rows = "record_rows + 1"', "read each other"),
        (".code:collect", ".code:gather", "cannot be imported"),
        ("bound = { about", "bound = { abuot", "no input field"),
        ('flow = "order"', 'flow = "ordre"', "Did you mean `order`"),
        ("formats = { lines", "formats = { liens", "no input field"),
        ('counts = ["sales.bom_line"]', 'counts = ["sales.bom_line", "sales.lines"]', "no table"),
        ('mended_by = ["collect", "settle"]', 'mended_by = ["colect"]', "Did you mean `collect`"),
        ('label = "Quote"', 'label = "Quote"\nwhen = "size.bom_line >"', "ports.quote.when"),
        ("lines?: number", "lines?: nubmer", "number"),
        ('<task id="settle_task" name="Settle the count"/>', "<task id=settle/>", "XML"),
    ],
)
def test_a_fault_is_named_by_file_and_line(old, new, cause):
    bundle = variants.bundle((old, new))
    with pytest.raises(PublishError) as error:
        publisher.check(bundle)
    [fault] = error.value.faults
    assert new.splitlines()[-1] in bundle.files[fault.file].splitlines()[fault.line - 1]
    assert cause in fault.message


@pytest.mark.parametrize(
    "rule", ["", "<manualActivationRule><condition>size.bom_line > 1</condition></manualActivationRule>"]
)
def test_an_item_that_touches_the_world_must_always_be_started_by_hand(rule):
    with pytest.raises(AutomaticOnWorldTouchingError, match="notify"):
        publisher.check(variants.bundle(("<manualActivationRule/>", rule)))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("constant = { active = true }", 'constant = { active = "perhaps" }', "`active` cannot be 'perhaps'"),
        ('copied = ["supplier_part"]', 'copied = ["active"]', "`active` has two owners"),
        ("[measures]", '[measures]\ninquiry = "1"', "already the name"),
        ('function = ".code:send"', 'function = ".code:send"\nflow = "order"', "either a function or a flow"),
        (".code:send", ".code:identify", "pydantic model"),
    ],
)
def test_parts_that_do_not_fit_each_other_are_named(old, new, cause):
    with pytest.raises(PublishError, match=cause):
        publisher.check(variants.bundle((old, new)))


def test_a_decision_file_that_is_no_xml_is_named():
    with pytest.raises(PublishError, match=r"size\.dmn:2"):
        publisher.check(variants.bundle(size_dmn="<definitions>\n<oops"))


def test_a_case_task_that_names_no_case_blocks_publishing():
    with pytest.raises(PublishError, match=r"plan\.cmmn"):
        publisher.check(variants.bundle(('<task id="settle_task"', '<caseTask id="settle_task"')))


def test_publishing_stores_a_version_only_when_something_changed(db):
    versions.activity.cache_clear()  # An earlier test's version may have had the same id.
    output = StringIO()
    call_command("publish", PACKAGE, "--check", stdout=output)
    assert not ActivityVersion.objects.exists()
    for _ in range(2):
        call_command("publish", PACKAGE, stdout=output)
    assert output.getvalue().splitlines() == ["parts is sound.", "Published parts v1.", "parts v1 is current."]


def test_the_command_reports_a_package_that_is_no_activity(db):
    errors = StringIO()
    with pytest.raises(CommandError):
        call_command("publish", "tests.activities", stderr=errors)
    assert "tests/activities/activity.toml:1: This file is missing." in errors.getvalue()


def test_an_admins_table_survives_publishing_the_folder_again(db, monkeypatch):
    one, two = (variants.table("Size", ["line_total"], [["-", answer]]) for answer in "12")
    bundle = variants.bundle(size_dmn=one)
    monkeypatch.setattr(publisher.folders, "read", lambda _package: bundle)
    variants.testing.publish(PACKAGE)
    publisher.publish_edit("parts", "size.dmn", two, publisher="admin")
    for keep_edits, expected in ((True, two), (False, one)):
        version, _ = publisher.publish(PACKAGE, keep_edits=keep_edits)
        assert versions.activity(version.pk).bundle.files["size.dmn"] == expected
