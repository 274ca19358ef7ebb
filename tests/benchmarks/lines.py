"""The BOM lines that both sides of a comparison write."""

import csv
import io

LINES = 50
PER_TURN = 10


def line(number):
    return {
        "line_no": number,
        "mpn": f"RC0603FR-07{number}KL",
        "manufacturer": "Example Components",
        "description": f"Resistor {number} k, 1%, 0603",
        "quantity": str(number % 7 + 1),
    }


def next_lines(done):
    return [line(number) for number in range(done + 1, done + PER_TURN + 1)]


def bom(lines):
    text = io.StringIO()
    header = ["Item", "MPN", "Manufacturer", "Description", "Quantity"]
    csv.writer(text).writerows([header, *(line(number).values() for number in range(1, lines + 1))])
    return text.getvalue().encode()
