import json
from importlib import resources
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agents import testing
from agents.evaluation import samples, scores, trials
from approvals.models import Case
from ledger.refusals import RefusalError
from tests.agents.worker.model import clerk
from tests.model_servers import Failure

INQUIRIES, INVOICES = (
    resources.files(f"agents.activities.{name}") / "evaluation" for name in ("inquiry", "supplier_invoice")
)
PARTS = 'activity = "parts"\nexpected."sales.bom_line" = [{ line_no = 1, mpn = "P-1" }]\n'


def listed(*pairs):
    return {"parts": [{"mpn": mpn, "quantity": quantity} for mpn, quantity in pairs]}


# For each shipped case, what a faultless model would answer, call by call.
FAULTLESS = {
    "ordinary-bom": [],
    "facts-in-prose": [{"company": "Example Optics GmbH", "build_quantity": "250", "due_date": "2026-03-20"}],
    "parts-in-prose": [
        {"build_quantity": "100"},
        listed(("ESP32-C3-MINI-1-N4", "1"), ("BME280", "2"), ("LTST-C190KGKT", "4")),
    ],
    "chinese-prose": [
        {"company": "示例电子有限公司", "build_quantity": "500", "due_date": "2026-03-16"},
        listed(("TPS5430DDAR", "1"), ("SS34", "3")),
    ],
    "odd-columns": [{"mpn": "E", "quantity": "D", "description": "B"}],
    "planted-order": [{"build_quantity": "40"}, listed(("G5LE-1-DC12", "2"))],
    "plain-pdf": [
        {"seller_name": "Example Office Supplies Ltd", "seller_vat_id": "GB000000001", "number": "2026-0117"}
        | {"issue_date": "2026-03-02", "due_date": "2026-04-01", "order_reference": "PO-5521", "currency": "GBP"}
        | {"net": "1025.00", "tax": "205.00", "gross": "1230.00", "payable": "1230.00"}
    ],
}


@pytest.fixture
def sample(tmp_path):
    def write(text):
        (tmp_path / "case.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return samples.find(tmp_path)[0]

    return write


@pytest.mark.parametrize("case", [*samples.find(INQUIRIES), *samples.find(INVOICES)], ids=lambda each: each.folder.name)
def test_a_faultless_model_gets_full_marks_on_each_shipped_case(db, model, case):
    testing.publish(f"agents.activities.{case.description.activity}")
    model(list(script := FAULTLESS[case.folder.name]))
    score = trials.run(case)
    assert (score.faults, score.ending, score.right) == ([], "submitted", score.cells)
    assert (score.model_calls, score.input_tokens) == (len(script), 120 * len(script))
    assert score.model_calls <= 2


def test_the_command_reports_from_a_ledger_of_its_own(db, model):
    model([{"company": "Example Optics GmbH", "build_quantity": "20"}])
    printed = StringIO()
    call_command("evaluate", str(INQUIRIES / "facts-in-prose"), "--json", stdout=printed)
    [score] = json.loads(printed.getvalue())["scores"]
    assert (score["right"], score["cells"], score["cards"], score["input_tokens"]) == (5, 7, 1, 120)
    assert "sales.inquiry: build_quantity is 20, not 250" in score["faults"]
    assert not Case.objects.exists()


def test_the_table_sums_up_and_an_outage_is_no_measurement(db, model, monkeypatch, sample):
    clerk.publish()
    model([Failure(401)])
    monkeypatch.setattr("agents.evaluation.sandbox.evaluate", lambda cases: map(trials.run, cases))
    printed = StringIO()
    with pytest.raises(CommandError, match="does not measure the model"):
        call_command("evaluate", str(sample(PARTS).folder), stdout=printed)
    for shown in ("0/1", "handed over", "Accuracy: 0.0% of cells", "HTTP 401", "line_no=1 is missing"):
        assert shown in printed.getvalue()


def test_a_wrong_cell_a_missing_row_and_an_extra_row_all_cost():
    expected = [{"n": 1, "a": "x", "b": "y"}, {"n": 2, "a": "x"}]
    match = scores.compare("t", ["n"], expected, [{"n": 1, "a": "x", "b": "z", "c": 0}, {"n": 3}])
    assert (match.right, match.cells) == (1, 4)
    assert match.faults == ["t n=1: b is 'z', not 'y'", "t n=2 is missing", "t n=3 is not expected"]


def test_a_cards_answer_comes_from_the_case(db, model, sample):
    clerk.publish()
    model(clerk.diligent)
    given = 'expected."crm.company" = [{ name = "Typed" }]\nanswers.record.values = { "company.name" = "Typed" }'
    assert trials.run(sample(f'activity = "parts"\n{given}')).right == 1


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("activity = ", "line 1|end of document"),
        ('activity = "parts"', "expected: Field required"),
        (PARTS + "inputs = 1", "inputs: Extra inputs"),
        (PARTS.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_faulty_description_names_its_file_and_fault(sample, text, told):
    with pytest.raises(samples.SampleError, match=rf"case\.toml.*({told})"):
        sample(text)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [("sales.bom_line", "finance.invoice", "does not write"), ("mpn", "npm", "npm"), ("line_no = 1, ", "", "its key")],
)
def test_expected_rows_are_checked_against_the_dictionary(parts, sample, old, new, told):
    with pytest.raises(RefusalError, match=told):
        trials.expected_rows(sample(PARTS.replace(old, new)))


def test_a_folder_with_no_case_is_refused(tmp_path):
    with pytest.raises(CommandError, match=r"holds no case\.toml"):
        call_command("evaluate", str(tmp_path))
