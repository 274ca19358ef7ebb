"""Orders and receipts as purchasing systems export them, put into the form that the import reads.

Each column stays in its place and each row keeps its number, so the preview can point into the file.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeAlias

from django.contrib.auth.models import User

from ledger.db import stored
from ledger.messages import Text, msg
from ledger.purchasing import carriage, headings, numbers
from ledger.purchasing.models import GoodsReceipt, OrderLine
from ledger.sales import price_cells
from ledger.spreadsheets import Row, Sheet
from ledger.spreadsheets.sheets import Arrangement
from ledger.text import spellings

Cells: TypeAlias = dict[str, str]

# A list that gives these only on the first line of each order or delivery leaves them empty below.
_CARRIED = ("number", "received_on", "order", "supplier", "buyer", "ordered_on", "currency")
_TOTAL = re.compile(r"((grand |sub|order )?totals?|(zwischen)?summe|gesamt|sum|合计|总计|小计)(\W|$)", re.I)
_CLOSED = re.compile(
    r"closed|completed?|cancell?ed|deleted|geschlossen|abgeschlossen|erledigt|storniert|已?(关闭|完成|取消)"
)
_OPEN = re.compile(
    r"open|released|approved|ordered|sent|confirmed|partial.*|(fully )?(received|delivered)|offen|未关闭"
)
_RETURN = re.compile(r".*(return|reversal|retoure|rück(lieferung|sendung)|storno|退).*|102|122|161")
_VOID = re.compile(r"cancell?ed|void(ed)?|deleted|rejected|draft|storniert|gelöscht|entwurf|已?(取消|作废)|草稿")
_NO_LINE: Text = msg("It is a total or a heading, and no line.")
_TIME = re.compile(r"[T ]\d\d?:\d\d.*")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_QUANTITY = re.compile(r"([-−(])? ?(\d[\d.,' ]*?) ?([-)])? ?([^\W\d]\w*\.?)?")


def orders(sheet: Sheet) -> Sheet:
    return _arranged(sheet, headings.ORDERS, ["line", "unit", "currency", "price_per", "needs_receipt"], _tidy_orders)


def receipts(sheet: Sheet) -> Sheet:
    return _arranged(sheet, headings.RECEIPTS, ["line", "unit"], _tidy_receipts)


def _arranged(sheet: Sheet, known: dict[str, str], added: list[str], tidy: Callable[[list[Cells]], None]) -> Sheet:
    """One in which no such list is recognised stays as it is. A column of `added` is there if a row needs it."""
    if (found := headings.find(sheet, known)) is None:
        return sheet
    header, columns = found
    body = [row for row in sheet.rows if row.number > header.number and row.cells != header.cells]
    read = _read(sheet, body, columns)
    _tidy_figures([*read.values()], header.cells[columns["unit_price"]] if "unit_price" in columns else "", sheet)
    tidy([*read.values()])
    width = len(header.cells)
    added = [name for name in added if name not in columns and any(each.get(name) for each in read.values())]

    def placed(row: Row, cells: Cells) -> Row:
        own = [*row.cells[:width], *[""] * (width - len(row.cells))]
        for name, at in columns.items():
            own[at] = cells.get(name, "")
        return Row(row.number, [*own, *(cells.get(name, "") for name in added), *row.cells[width:]])

    names = {name: name for name in (*columns, *added)}
    rows = [
        placed(row, names if row.cells == header.cells else read.get(row.number, {}))
        if row.number >= header.number
        else row
        for row in sheet.rows
    ]
    skipped = {row.number: _NO_LINE for row in body if row.number not in read}
    return replace(sheet, rows=rows, arrangement=Arrangement(header, {}, skipped, []))


def _read(sheet: Sheet, body: list[Row], columns: dict[str, int]) -> dict[int, Cells]:
    """By row number. A total, or a row that only heads an order, is left out, and so shows as skipped."""
    read: dict[int, Cells] = {}
    above: Cells = {}
    for row in body:
        cells = {name: price_cells.plain(row.cells[at]) if at < len(row.cells) else "" for name, at in columns.items()}
        if _is_total(row, cells):
            continue
        if cells.get("description"):
            cells["description"] = " ".join(row.cells[columns["description"]].split())
        cells |= {name: _TIME.sub("", cells[name]) for name in ("ordered_on", "received_on") if name in cells}
        if cells["order"] in ("", above.get("order")):
            is_new_receipt = cells.get("number", "") not in ("", above.get("number"))
            carried = [name for name in _CARRIED if not (is_new_receipt and name == "received_on")]
            # A receipt's number is taken over only by a row that does not start afresh with its order's.
            carried = [name for name in carried if name != "number" or not cells["order"]]
            cells |= {name: above[name] for name in carried if name in above and not cells[name]}
        above = cells
        if any(cells.get(name) for name in ("line", "quantity", "unit_price", "item_code")):
            read[row.number] = dict(cells)
    return read


def _is_total(row: Row, cells: Cells) -> bool:
    """A spreadsheet's total may add up line numbers and prices too."""
    if any(_TOTAL.fullmatch(cells.get(name, "")) for name in ("number", "order")):
        return True
    is_bare = not any(cells.get(name) for name in ("line", "unit_price"))
    return is_bare and any(map(_TOTAL.match, row.cells))


def _tidy_figures(rows: list[Cells], price_heading: str, sheet: Sheet) -> None:
    """`1.000` is what the sheet's other figures show it to be."""
    for cells in rows:
        if found := _QUANTITY.fullmatch(cells["quantity"]):
            cells |= {"quantity": found[2], "sign": "-" if found[1] or found[3] else ""}
            cells["unit"] = cells.get("unit") or found[4] or ""
        if price := cells.get("unit_price"):
            cells["unit_price"] = price_cells.without_currency(price_cells.without_per(price))
            stated = cells.get("currency", "")
            named = (price_cells.currency(stated), stated, *map(price_cells.currency, (price, price_heading)))
            cells["currency"] = next(filter(None, named), "")
            per = cells.get("price_per", "")
            per_count = price_cells.quantity(per) if per else price_cells.per(price) or price_cells.per(price_heading)
            cells["price_per"] = str(per_count or per)
    figures = [(cells, name) for cells in rows for name in ("quantity", "unit_price") if cells.get(name)]
    mark = price_cells.decimal_mark(cells[name] for cells, name in figures)
    for cells, name in figures:
        text = cells[name]
        # A workbook's number has no trailing zero, and only text leaves the point in doubt.
        if not mark and _TWO_WAYS.fullmatch(text) and (text.endswith("0") or not sheet.name):
            cells[name] = text.replace(".", ",")  # which the import refuses as ambiguous
        elif (amount := price_cells.amount(text, mark)) is not None:
            cells[name] = f"{amount.normalize():f}"
    for cells in rows:
        cells["quantity"] = cells.pop("sign", "") + cells["quantity"]


def _tidy_orders(rows: list[Cells]) -> None:
    on_file, people = _on_file(rows), _usernames({each["buyer"] for each in rows if each.get("buyer")})
    last = {key: max(line.line for line in lines) for key, lines in on_file.items()}
    seen: Counter[tuple[str, ...]] = Counter()
    by_item = _by_item(on_file)
    present = {(key, str(line.line)): line for key, lines in on_file.items() for line in lines}
    is_numbered = any(each.get("line") for each in rows)
    for cells in rows:
        key = numbers.key(cells["order"])
        if not is_numbered:
            # Imported again, an item keeps its line, even if the sheet is sorted or filtered otherwise.
            item = (key, numbers.key(cells.get("item_code") or cells.get("description") or ""))
            if known := by_item.get(item, [])[seen[item] :]:
                cells["line"] = str(known[0])
            else:
                last[key] = last.get(key, 0) + 1
                cells["line"] = str(last[key])
            seen[item] += 1
        if before := present.get((key, cells["line"].lstrip("0"))):
            cells["price_per"] = cells.get("price_per") or ("1" if _is_now_for_one(cells, before) else "")
        elif carriage.is_carriage(cells.get("description", "")):
            cells["needs_receipt"] = cells.get("needs_receipt") or "no"
        if buyer := cells.get("buyer"):
            cells["buyer"] = people.get(buyer, buyer)
        if status := spellings.name(cells.get("is_closed", "")):
            cells["is_closed"] = "yes" if _CLOSED.fullmatch(status) else "no" if _OPEN.fullmatch(status) else status


def _is_now_for_one(cells: Cells, before: OrderLine) -> bool:
    """A blank cell keeps a record's value, but 0.13 is not per 100 because 12.50 was."""
    price = price_cells.amount(cells.get("unit_price", ""), ".")
    return before.price_per > 1 and price is not None and price * price < before.price * before.unit_price


def _tidy_receipts(rows: list[Cells]) -> None:
    on_file = _on_file(rows)
    by_item = _by_item(on_file)
    spelt: dict[tuple[str, str, str], GoodsReceipt] = {}
    for batch in stored.batches(on_file):
        known = GoodsReceipt.objects.filter(order_line__order_key__in=batch)
        spelt |= {(each.number_key, numbers.key(each.order), str(each.line)): each for each in known}
    for cells in rows:
        key = numbers.key(cells["order"])
        items = [(key, numbers.key(cells[name])) for name in ("item_code", "description") if cells.get(name)]
        lines = next(filter(None, map(by_item.get, items)), []) if items else [e.line for e in on_file.get(key, [])]
        # A delivery note numbers its own lines, so an item that is plainly another line's goes there.
        if not cells.get("line") or (items and len(lines) == 1):
            # With any line, an order that is not on file is refused as that.
            cells["line"] = str(lines[0]) if len(lines) == 1 else "" if key in on_file else "1"
        if earlier := spelt.get((numbers.key(cells.get("number", "")), key, cells["line"].lstrip("0"))):
            cells |= {"number": earlier.number, "order": earlier.order}
        if _RETURN.fullmatch(spellings.name(cells.get("movement", ""))) and cells["quantity"]:
            cells["quantity"] = "-" + cells["quantity"].removeprefix("-")
        if _VOID.fullmatch(spellings.name(cells.get("status", ""))):
            cells["quantity"] = "0"


def _on_file(rows: list[Cells]) -> dict[str, list[OrderLine]]:
    """The lines of the orders that the rows name. Each row takes its order's spelling."""
    found: dict[str, list[OrderLine]] = defaultdict(list)
    for batch in stored.batches({numbers.key(each["order"]) for each in rows}):
        for line in OrderLine.objects.filter(order_key__in=batch):
            found[line.order_key].append(line)
    spelling = {key: lines[0].order for key, lines in found.items()}
    for cells in rows:
        cells["order"] = spelling.setdefault(numbers.key(cells["order"]), cells["order"])
    return dict(found)


def _by_item(on_file: dict[str, list[OrderLine]]) -> dict[tuple[str, ...], list[int]]:
    found: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for key, lines in on_file.items():
        for line in lines:
            for item in {numbers.key(each) for each in (line.item_code, line.supplier_item_code, line.description)}:
                found[key, item].append(line.line)
    return found


def _usernames(names: Iterable[str]) -> dict[str, str]:
    """A buyer may go by a full name or a mail address that only one person has."""
    people: dict[frozenset[str], set[str]] = defaultdict(set)
    for user in User.objects.filter(is_active=True):
        for name in (user.username, user.email, user.get_full_name(), user.last_name + user.first_name):
            people[_words(name)].add(user.username)
    return {name: min(found) for name in names if len(found := people[_words(name)]) == 1}


def _words(name: str) -> frozenset[str]:
    return frozenset(spellings.name(name).replace(",", " ").split())
