from decimal import Decimal

from agents.activities.inquiry import bom

RESISTOR = {"line_no": 1, "designators": "R1-R3", "value": "10k", "footprint": "0603", "quantity": Decimal(3)}
TIMER = {"line_no": 2, "designators": "U1", "mpn": "NE555DR", "quantity": Decimal(1)}
SCREW = {"line_no": 3, "description": "M3 screw", "quantity": Decimal(4)}


def test_order_and_spelling_are_no_change():
    respelled = RESISTOR | {"line_no": 9, "designators": "R3, R2, R1", "quantity": "3.000", "mpn": None}

    comparison = bom.compare([RESISTOR, TIMER], [TIMER, respelled])

    assert [(each.old, each.new) for each in comparison.unchanged] == [(TIMER, TIMER), (RESISTOR, respelled)]
    assert comparison.added == comparison.removed == comparison.changed == []


def test_a_new_part_on_an_old_line_number_is_added():
    diode = {"line_no": 2, "designators": "D1", "mpn": "1N4148W", "quantity": 1}

    comparison = bom.compare([RESISTOR, TIMER], [RESISTOR, diode])

    assert (comparison.added, comparison.removed) == ([diode], [TIMER])


def test_a_change_names_its_fields():
    new = [SCREW | {"quantity": 6}, TIMER | {"mpn": "TLC555CDR"}, RESISTOR | {"designators": "R1-R4", "quantity": 4}]

    comparison = bom.compare([RESISTOR, TIMER, SCREW], new)

    assert [(each.old, each.fields) for each in comparison.changed] == [
        (SCREW, ["quantity"]),
        (TIMER, ["mpn"]),
        (RESISTOR, ["designators", "quantity"]),
    ]


def test_lines_follow_their_part_when_designators_are_renumbered():
    other = TIMER | {"designators": "U2", "mpn": "LM358DR"}

    comparison = bom.compare([TIMER, other], [TIMER | {"designators": "U2"}, other | {"designators": "U1"}])

    assert [(each.old["mpn"], each.new["mpn"]) for each in comparison.changed] == [("NE555DR",) * 2, ("LM358DR",) * 2]


def test_each_line_of_a_repeated_part_is_matched_once():
    second = TIMER | {"designators": "U2"}

    comparison = bom.compare([TIMER, second], [second])

    assert comparison.removed == [TIMER]
    assert [each.old for each in comparison.unchanged] == [second]
