from concurrent.futures import CancelledError
from threading import Event

import pytest

from agents import outputs
from agents.outputs import Item
from tests.agents.outputs.samples import CONTEXT, LETTER, catalog, found


def raising(error):
    def provider(call):
        raise error

    return provider


def test_a_master_is_filled_by_all_four_owners_and_traced():
    composed = catalog().compose("letter", LETTER, CONTEXT)
    assert composed.value == "Dear buyer, Thanks. Cheers {Sales}"
    assert composed.trace == (
        outputs.Step(("contact",), "bound", "contact", None),
        outputs.Step(("opening",), "generated", None, None),
        outputs.Step(("closing",), "semantic", "closing", "warm"),
        outputs.Step(("footer",), "constant", None, None),
    )


def test_values_are_never_templates():
    composed = catalog().compose("letter", LETTER | {"opening": r"{footer} {{ \1"}, {"contact": "{opening}"})
    assert composed.value == r"Dear {opening}, {footer} {{ \1 Cheers {Sales}"


def test_a_record_leaves_out_what_is_absent_and_is_frozen():
    composed = catalog().compose("sales.line", {"quantity": 3, "note": None})
    assert composed.value == {"quantity": 3, "total": 6, "tags": ("new",)}
    with pytest.raises(TypeError):
        composed.value["total"] = 0


def test_a_group_composes_in_order_and_providers_know_their_item():
    calls = []
    items = [Item("z", "subject", {"line": "Hi"}), Item("a", "sales.line", {"quantity": 1})]
    composed = catalog(discount=calls.append).compose("batch", [Item("p", "pack", items)], CONTEXT)
    assert list(composed.as_json()["p"].items()) == [("z", "Hi"), ("a", {"quantity": 1, "total": 2, "tags": ["new"]})]
    assert calls == [outputs.ProviderCall(CONTEXT, "sales.line", "discount", "a", None, {"quantity": 1})]


def test_bad_values_reach_no_provider():
    calls = []
    with pytest.raises(outputs.OutputError) as raised:
        catalog(total=calls.append).compose("sales.line", {"quantity": 1, "total": 5})
    assert (found(raised.value), calls) == ([("OUTPUT_FOREIGN_FIELD", "total")], [])


@pytest.mark.parametrize(
    ("provider", "code"),
    [(lambda call: None, "OUTPUT_MISSING"), (lambda call: 5, "OUTPUT_VALUE"), (raising(KeyError()), "OUTPUT_VALUE")],
)
def test_providers_are_checked_too(provider, code):
    with pytest.raises(outputs.OutputError) as raised:
        catalog(contact=provider, closing=provider).compose("letter", LETTER)
    assert found(raised.value) == [(code, "contact"), (code, "closing")]


@pytest.mark.parametrize("error", [CancelledError, TimeoutError])
def test_cancellation_and_timeouts_pass_through(error):
    seen = []
    with pytest.raises(error):
        catalog(seen.append, contact=raising(error)).compose("letter", LETTER)
    assert seen == []


def test_no_provider_runs_after_cancellation():
    cancel, calls = Event(), []
    with pytest.raises(CancelledError):
        catalog(contact=lambda call: cancel.set(), closing=calls.append).compose("letter", LETTER, cancel=cancel)
    assert calls == []


def test_the_observer_sees_each_result():
    seen = []
    made = catalog(seen.append)
    results = [made.check("subject", {}), made.compose("subject", {"line": "Hi"})]
    with pytest.raises(outputs.OutputError):
        made.compose("subject", {})
    assert seen == [*results, results[0]]


def test_a_failing_observer_changes_nothing(caplog):
    def observer(result):
        result.values.clear()
        raise RuntimeError

    assert catalog(observer).check("letter", LETTER).values == LETTER
    assert catalog(observer).compose("subject", {"line": "Hi"}).value == "Hi"
    assert "The observer failed" in caplog.text
