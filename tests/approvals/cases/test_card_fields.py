"""What a person is told about values that a card cannot take."""

import pytest

from approvals.cards import fields
from approvals.cards.bodies import CardField
from ledger import dictionary
from ledger.refusals import RefusalError


def test_a_refusal_tells_rows_apart_and_names_each_cause():
    price = dictionary.table("sales.quote_part").columns["own_price"]
    card = [CardField(key=part, label="Price", type="decimal", group=part.upper()) for part in ("r1", "c1")]
    with pytest.raises(RefusalError) as refused:
        fields.clean(card, {"r1": "0", "c1": "€0.40"}, {"r1": price, "c1": price})
    assert str(refused.value.message) == "Please check: Price (R1), Price (C1)."
    assert [*map(str, refused.value.fields.values())] == [
        "Give more than 0.",
        "Give a number without the currency's sign, such as 12.50.",
    ]
