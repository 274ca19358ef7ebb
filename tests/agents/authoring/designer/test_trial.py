from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from agents import testing
from agents.authoring.designer.trial import moves, scene
from agents.testing import CaseDriver
from approvals import signals
from approvals.integrations.webhooks.models import Endpoint
from ledger import dictionary, documents, releases
from ledger.drafts import Row
from ledger.finance.models import JournalEntry
from ledger.releases import trail
from tests.agents.authoring.designer.designing import (
    NAME,
    REQUEST,
    TOTAL,
    Desk,
    Trial,
    admin,
    condition,
    request_for,
    rows,
    text,
)
from tests.agents.steps.test_expense_claim import receipt
from tests.company import set_up_books, set_up_company


def filled(desk, price="120.50", **opening):
    return Trial(desk).fill(opening, Subject="Chairs", Item=["Chair"], Quantity=["2"], Price=[price])


def everything(settings):
    rows = {
        each._meta.label: list(each._base_manager.order_by("pk").values())
        for each in apps.get_models(True)
        if each._meta.managed
    }
    return rows, sorted(settings.MEDIA_ROOT.glob("*/*"))


@pytest.mark.django_db(transaction=True)
def test_a_trial_runs_to_release_and_leaves_nothing_behind(settings, mailoutbox, tmp_path):
    testing.publish()
    set_up_company()
    desk = Desk(admin()).build()
    desk.add_step(
        "document", "Write the order", {"name.text": "Order", "heading.text": "Order", "text.text": "For {Subject}"}
    )
    letter = {"to.left": "#text", "to.left_text": "shop@example.com", "subject.text": "Order", "text.text": "{Total}"}
    desk.add_step("mail", "Send it", letter)
    desk.add_step("wait", "Give them time", {"until.left": 'duration("P3D")'})
    Endpoint.objects.create(url="https://erp.example/hook")
    before, rung = everything(settings), []

    def ring(**given):
        rung.append(given)

    signals.worker_wanted.connect(ring)
    trial = filled(desk, files=SimpleUploadedFile("quote.txt", b"Two chairs"))
    assert "shop@example.com" in trial.text
    assert not connection.in_atomic_block
    page = trial.reply
    assert trial.steer("file 0").reply.content.startswith(b"%PDF")
    trial.reply = page
    assert "You are now trial.approver1" in trial.send({"verdict": "approve"}).steer("wait").text
    assert "You are now trial.approver2" in trial.accept().text
    assert "would now be released" in trial.accept().text
    assert "241.00" in trial.text

    assert everything(settings) == before
    assert (mailoutbox, rung, dictionary.find(REQUEST)) == ([], [], None)
    desk.publish()
    assert CaseDriver.open(User.objects.get(username="buyer"), NAME).case.number == "PR-000001"


def test_a_trial_of_changes_does_not_touch_the_published_process(built):
    built.publish()
    built.limit("100")
    assert "Within the limit" in filled(built).text
    assert "You are now trial.approver" not in filled(built).text
    buyer = User.objects.get(username="buyer")
    assert CaseDriver.open(buyer, NAME, request_for("120.50")).card.kind == "acceptance"


def test_a_refused_answer_comes_back_as_typed_and_a_step_can_be_taken_back(built):
    trial = filled(built, price="a lot")
    assert 'value="a lot"' in trial.reply.content.decode()
    assert "trial.approver1" in trial.fill(Price=["3"]).text
    assert "Open the case" in trial.steer("back").text


def test_a_trial_goes_on_from_where_the_design_has_changed(built):
    trial = filled(built)
    built.add_step("ask", "Explain", rows("questions", {"label": "Why", "type": "text"}))
    assert "The process has changed" in trial.accept().text
    assert "trial.approver1" in trial.fill(Why="They broke").text


def test_a_child_case_is_played_too(built):
    Desk(built.user).start("Site visit").publish()
    built.add_step("case_task", "Visit them", {"activity": "site_visit"})
    trial = filled(built).fill(Subject="The shop").accept()
    assert "“Site visit” would now be released" in trial.text
    assert "“Purchase request” would now be released" in trial.accept().accept().text


def test_the_plan_shows_which_steps_were_not_needed(built):
    built.add_step(
        "ask",
        "Explain",
        rows("questions", {"label": "Why", "type": "text"}) | condition("when", (TOTAL, "more", "500")),
    )
    assert "Add up done If Total is more than 500 Explain not needed" in filled(built).text


def test_a_template_reads_a_receipt_before_the_transaction_and_posts_in_it(desk, monkeypatch):
    set_up_books()
    desk.start("Travel", "expense_claim")
    depths, read_pages = [], documents.read_pages

    def read(*given):
        depths.append(len(connection.savepoint_ids))
        return read_pages(*given)

    monkeypatch.setattr(documents, "read_pages", read)
    cache.clear()
    trial = Trial(desk).send({"files": SimpleUploadedFile("taxi.pdf", receipt())})
    if "Purpose" not in text(trial.reply, "//article//label"):
        trial.send()
    assert "would now be released" in trial.fill(Purpose="Fair").accept().text
    assert "Journal line" in trial.text
    assert depths == [len(connection.savepoint_ids)]
    assert not JournalEntry.objects.exists()


def test_no_model_is_asked(built, settings):
    settings.MODEL, settings.MODEL_URL = "openai-chat:none", ""
    built.add_step("task", "Think it over", {"documentation": "Ponder."})
    with pytest.MonkeyPatch.context() as patch:
        asked = []
        patch.setattr("agents.worker.model.decide", lambda *given: asked.append(given))
        assert "Ponder." in filled(built).text
    assert asked == []


def test_too_large_a_trial_is_refused_and_a_forged_one_too(built, monkeypatch):
    monkeypatch.setattr(moves, "MOST_BYTES", 5)
    assert "A trial takes" in Trial(built).send({"files": SimpleUploadedFile("a.txt", b"123456")}).text
    assert built.send("trial/", {"script": '{"moves": 5}'}).status_code == 400


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_real_work_goes_on_while_a_trial_is_played(monkeypatch):
    testing.publish()
    set_up_company()
    desk = Desk(admin()).build()
    desk.publish()
    desk.add_fields(("Remark", "text"))
    trial, gather = filled(desk).accept(), scene.of
    buyer, *approvers = (User.objects.get(username=name) for name in ("buyer", "approver1", "approver2"))

    def real_work():
        with closing(connection):
            connection.cursor().execute("SET lock_timeout = '10s'")
            releases.upsert("crm.company", [Row({"name": "Acme"}, {})], "erp")
            case = CaseDriver.open(buyer, NAME, request_for("5")).answer(approvers[0]).answer(approvers[1]).case
            return case.number, case.released

    def meanwhile(request, stage):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(real_work).result() == ("PR-000001", True)
        return gather(request, stage)

    monkeypatch.setattr(scene, "of", meanwhile)
    assert "would now be released" in trial.accept().text
    assert [*dictionary.table(REQUEST).released.values_list("number", flat=True)] == ["PR-000001"]
    assert trail.verify(trail.LEDGER_CHAIN) is None
