"""Years of cases, as copies of two real ones. It runs inside an installation on PostgreSQL."""

from django.db import connection, transaction
from django.test import Client

from agents import testing
from approvals.models import Card, Case
from approvals.search.models import Term
from ledger.models import Change, Draft, DraftRow, Release, TrailEntry
from ledger.sales.models import BomLine, Inquiry
from tests.benchmarks.lines import bom
from tests.cluster.inside import CUSTOMER

LINES = 10
OPEN_ONE_IN = 20
PARTS = 50_000

# SQL for the values of copy `n`. Those of its original are under `t`.
_ID = "md5(n::text)::uuid"
_DIGITS = "lpad((n + 100)::text, 6, '0')"
_NUMBER = f"'INQ-' || {_DIGITS}"
_AGO = "now() - n * interval '10 minutes'"
_SERIAL = "n + 100"


def fill(cases):
    """Gives a session of `sales1`, and each page's path with a text that it must show."""
    sales = testing.member("sales1")
    given, files = {"company": CUSTOMER, "build_quantity": 10}, {"bom.csv": bom(LINES)}
    released, waiting = (testing.CaseDriver.open(sales, "inquiry", given, files) for _ in range(2))
    released.answer(sales)
    with transaction.atomic():
        _copy_case(waiting.case, f"generate_series({OPEN_ONE_IN}, {cases}, {OPEN_ONE_IN}) n WHERE true")
        finished = f"generate_series(1, {cases}) n WHERE mod(n, {OPEN_ONE_IN}) > 0"
        _copy_case(released.case, finished)
        _copy_release(released.case, finished)
    _execute("VACUUM ANALYZE")
    _execute("CHECKPOINT")
    assert BomLine.objects.count() >= LINES * cases
    browser = Client()
    browser.force_login(sales)
    return browser.session.session_key, {
        "Inbox": ("/", "INQ-"),
        "Open case": (waiting.case.get_absolute_url(), "RC0603FR-071KL"),
        "Released case": (released.case.get_absolute_url(), released.case.number),
        "Search by a number's start": ("/cases/?q=INQ-00017", "INQ-000177"),
        "Search by part": ("/cases/?q=part771x", "INQ-000177"),
        "Search by a word in every case": ("/cases/?q=example", "INQ-000101"),
    }


def _copy_case(case, copies):
    times, own = {"opened_at": _AGO, "changed_at": _AGO}, f"t.case_id = '{case.pk}'"
    _copy(Draft, copies, f"t.id = '{case.pk}'", id=_ID)
    _copy(DraftRow, copies, f"t.draft_id = '{case.pk}'", draft_id=_ID)
    _copy(Case, copies, f"t.id = '{case.pk}'", id=_ID, draft_id=_ID, number=_NUMBER, first_number=_NUMBER, **times)
    _copy(Card, copies, own, id="gen_random_uuid()", case_id=_ID, sent_at=_AGO)
    _copy(TrailEntry, copies, f"t.chain = '{case.pk}'", chain=f"{_ID}::text")
    _copy(Term, copies, f"{own} AND position('rc0603' IN t.text) = 0 AND position('inq' IN t.text) = 0", case_id=_ID)
    part = f"'part' || mod(n * {LINES} + line, {PARTS}) || 'x'"
    terms = f"CASE line WHEN 0 THEN 'inq' || {_DIGITS} ELSE {part} END"
    _execute(
        f"INSERT INTO {Term._meta.db_table} (case_id, text)"
        f" SELECT {_ID}, convert_to({terms}, 'UTF8') FROM generate_series(0, {LINES}) line, {copies}"
    )


def _copy_release(case, copies):
    release, inquiry = Release.objects.get(draft=case.pk), Inquiry.objects.get()
    _copy(Release, copies, f"t.id = {release.pk}", id=_SERIAL, draft_id=_ID, at=_AGO)
    _copy(Change, copies, f"t.release_id = {release.pk}", release_id=_SERIAL, row_id="n || '-' || t.row_id")
    _copy(Inquiry, copies, f"t.id = {inquiry.pk}", id=_SERIAL, number=_NUMBER)
    # One line more than the case has, to make up for the open cases, which have released none.
    part = f"'PART' || mod(n * {LINES} + t.line_no, {PARTS}) || 'X'"
    _copy(BomLine, copies, f"t.inquiry_id = {inquiry.pk}", inquiry_id=_SERIAL, mpn=part)
    _copy(BomLine, copies, f"t.inquiry_id = {inquiry.pk} AND t.line_no = 1", inquiry_id=_SERIAL, line_no=LINES + 1)


def _copy(model, copies, originals, **changed):
    kept = {field.column: f't."{field.column}"' for field in model._meta.concrete_fields if not field.primary_key}
    values, table = kept | changed, model._meta.db_table
    names, chosen = ", ".join(f'"{name}"' for name in values), ", ".join(map(str, values.values()))
    _execute(f"INSERT INTO {table} ({names}) SELECT {chosen} FROM {table} t, {copies} AND {originals}")


def _execute(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
