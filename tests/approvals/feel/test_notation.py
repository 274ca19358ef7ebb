import json
from decimal import Decimal

import pytest

from approvals import feel

EVERY_KIND = """{
    z: [null, true, "P1D", 1.50, {}], "$feel1": "number", a: [1..2), b: < @"2026-01-31",
    times: [@"-0044-03-15", @"10:00:00.123456789+05:30", @"2026-01-31T10:00:00@Asia/Tokyo", @"P0M", @"PT0S"]
}"""


def test_a_dump_reads_back_exactly_even_if_keys_are_reordered():
    value = feel.evaluate(EVERY_KIND, {})
    loaded = feel.load(json.loads(json.dumps(feel.dump(value), sort_keys=True)))
    assert len(loaded) == 5
    assert loaded == value
    assert list(loaded) == list(value)
    assert str(loaded["z"][3]) == "1.50"


@pytest.mark.parametrize("data", [1, {"a": 1}, {"$feel2": "number", "value": "1"}, {"$feel1": "number", "value": "x"}])
def test_load_refuses_what_dump_did_not_write(data):
    with pytest.raises(ValueError, match="not a stored FEEL value"):
        feel.load(data)


def test_a_function_cannot_be_stored():
    with pytest.raises(ValueError, match="function"):
        feel.dump(feel.evaluate("function() 1", {}))


def test_display_json_has_strings_for_numbers_and_times():
    value = {"n": Decimal("1E+3"), "price": Decimal("1.50"), "more": feel.evaluate('[@"P1D", [1..2], true]', {})}
    assert feel.to_json(value) == {"n": "1000", "price": "1.50", "more": ["P1D", "[1..2]", True]}
