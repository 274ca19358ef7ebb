"""A supplier's price list, rearranged for the import: one row for each break, with the price of one part.

Each column stays in its place and each row keeps its number, so the preview can point into the file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from ledger.messages import Text, msg, number
from ledger.sales import price_cells as cells
from ledger.sales.models.fields import PRICE_PLACES
from ledger.spreadsheets import Row, Sheet, Struck
from ledger.spreadsheets.sheets import Arrangement

_SEARCHED_ROWS = 30
_NUMBER = "(number|no|nr|nummer|code|pn)"
_PART = f"(part{_NUMBER}?|{_NUMBER}|teilenummer|artikel{_NUMBER})"
# By meaning, the headers as they are once only their letters and digits are left.
_HEADERS = {
    "mpn": f"mpn|(manufacturer|mfr|mfg|hersteller)s?{_PART}"
    "|(制造商|厂家|厂商|原厂|规格|产品|物料|商品)?型号(规格)?|(制造商|厂家|厂商|原厂)?料号|零件号",
    "part": f"part{_NUMBER}?|pn|teilenummer",
    "supplier_part": (
        f"sku|(distributor|supplier|vendor|our|digikey|mouser|farnell|lcsc)s?{_PART}"
        f"|(order|item|article|art|artikel|bestell|stock){_NUMBER}|(商品|分销商|供应商)(编号|料号)"
    ),
    "source": "source|(supplier|vendor|distributor)(name)?|lieferant|供应商|来源",
    "quantity": "(from|break|pricebreak)?(qty|quantity)(from|break)?|minquantity|(price)?break|from"
    "|(ab|staffel)?menge(ab)?|staffel|ab|(阶梯|起始)?数量|阶梯",
    "moq": "moq|min(imum)?(order)?(qty|quantity)|minimumorder|mindest(bestell)?menge"
    "|(最[小低])?起订(数?量)?|最[小低]订[购货]数?量",
    "multiple": "(order|pack)?multiples?|mult|spq|mpq|(pack|reel)(size|qty|quantity)|vpe|verpackungseinheit"
    "|(最小|标准)?包装数?量|(最小|标准)包装|倍数",
    "price": "(unit|net|your|list)?(price|cost)(each|net|perunit|perpiece)?|(einzel|netto|stück)?preis|单价|价格?|报价",
    "tax": "(vat|tax|mwst|ust)(rate|satz)?|税率|税点",
    "per": "per|price(unit|per|basis)|preiseinheit|pe|计价数量",
    "currency": "currency|curr?|ccy|währung|币种|币别|货币",
    "unit": "unit|uom|(mengen)?einheit|单位",
    "lead_days": "(lead(time)?|lt|lieferzeit|交货?期|货期|交货周期)(in)?"
    "((working|business)?days?|weeks?|wks?|tagen?|wochen|天|周|工作日)?",
    "valid_from": "validfrom|gültigab|生效日期",
    "valid_until": "valid(until|to|till|through)|expir(y|es)(date)?|gültigbis|有效期至?",
}
_PRICE_WORDS = re.compile(r"(unit |net )?price|(einzel)?preis|单价|价格|\b(at|for|in)\b|[()\[\]:_/]", re.I)
_VALIDITY = re.compile(
    r"(?:valid (?:until|to|till|through)|gültig bis|有效期至):? ?"
    r"(\d{1,4}[-./年]\d{1,2}[-./月]\d{1,4}|\d{1,2} \w+ \d{4})",
    re.I,
)
# These go into a price or its quantity, and into no field of their own.
_FOLDED_IN = {
    "per": msg("How many parts the price is for"),
    "moq": msg("The least order"),
    "tax": msg("The VAT rate"),
}
_WITH_TAX = msg(
    "These prices include VAT, and the sheet gives no rate. As they are, quotes would count the VAT as a cost."
    " To have it taken out, add the rate to the price's header, such as 13%, and upload the file again."
)
# A list that names a part only once leaves these empty beside its further breaks.
_CARRIED = (
    "mpn",
    "supplier_part",
    "source",
    "currency",
    "per",
    "tax",
    "unit",
    "lead_days",
    "valid_from",
    "valid_until",
)


class _Break(NamedTuple):
    """A column of prices. Its quantity is in the header, in another column, or neither."""

    column: int
    quantity: int | None = None
    quantity_column: int | None = None


@dataclass
class _Header:
    row: Row
    columns: dict[str, int] = field(default_factory=dict)
    breaks: list[_Break] = field(default_factory=list)

    def add_price(self, column: int, text: str) -> None:
        """Of two prices for one quantity, a net one outranks the other. Otherwise the first is read."""
        quantity = self.columns.pop("quantity", None)
        if quantity is not None or not self.breaks or self.breaks[-1].quantity:
            self.breaks.append(_Break(column, quantity_column=quantity))
        elif re.match("net|your", text, re.I) or cells.includes_tax(text) is False:
            self.breaks[-1] = self.breaks[-1]._replace(column=column)

    @property
    def score(self) -> int:
        return len(self.columns) + len(self.breaks) if "mpn" in self.columns and self.breaks else 0


def arrange(sheet: Sheet) -> Sheet:
    """One in which no price list is recognised stays as it is."""
    header = max(
        (_header(sheet, row) for row in sheet.rows[:_SEARCHED_ROWS]), key=lambda each: each.score, default=None
    )
    return _List(sheet, header).arranged() if header and header.score else sheet


def _meaning(text: str) -> str:
    bare = re.sub(r"[\W_]", "", text.casefold())
    return next((name for name, pattern in _HEADERS.items() if re.fullmatch(pattern, bare)), "")


def _header(sheet: Sheet, row: Row) -> _Header:
    header = _Header(row)
    shown = enumerate(sheet.without_struck(row).cells)
    texts = {at: cells.plain(text) for at, text in shown if text and at not in sheet.hidden_columns}
    bare = {at: cells.without_currency(cells.without_per(cells.without_tax(text))) for at, text in texts.items()}
    quantities, prices = (_numbered(bare, meaning) for meaning in ("quantity", "price"))
    paired = {prices[digit]: quantities[digit] for digit in prices.keys() & quantities.keys()}
    for at, text in texts.items():
        meaning = _meaning(text) or ("price" if _meaning(bare[at] or "price") == "price" else "")
        if at in paired:
            header.breaks.append(_Break(at, quantity_column=paired[at]))
        elif meaning == "price":
            header.add_price(at, text)
        elif meaning:
            header.columns.setdefault(meaning, at)
        elif at not in paired.values() and (quantity := cells.quantity(_PRICE_WORDS.sub(" ", bare[at]))):
            header.breaks.append(_Break(at, quantity))
    if header.breaks and header.breaks[0] == _Break(header.breaks[0].column) and "quantity" in header.columns:
        header.breaks[0] = header.breaks[0]._replace(quantity_column=header.columns.pop("quantity"))
    _settle_part_numbers(header.columns)
    return header


def _numbered(texts: dict[int, str], meaning: str) -> dict[str, int]:
    """By its digit, each column such as `Qty 2` or `Price 2`."""
    found = {at: re.fullmatch(r"(\D+)(\d)\W*", text) for at, text in texts.items()}
    return {each[2]: at for at, each in found.items() if each and _meaning(each[1]) == meaning}


def _settle_part_numbers(columns: dict[str, int]) -> None:
    """Beside the manufacturer's number, a plain "Part no." is the distributor's."""
    if "part" in columns:
        columns.setdefault("supplier_part" if "mpn" in columns else "mpn", columns.pop("part"))
    if "mpn" not in columns and "supplier_part" in columns:
        columns["mpn"] = columns.pop("supplier_part")


class _List:
    def __init__(self, sheet: Sheet, header: _Header) -> None:
        self._sheet, self._header, self._width = sheet, header, len(header.row.cells)
        self._above = [row for row in sheet.rows if row.number < header.row.number]
        self._body = [row for row in sheet.rows if row.number > header.row.number]
        self._title = cells.plain(" ".join(text for row in self._above for text in row.cells if text))
        prices = [row.cell(each.column) for row in self._body for each in header.breaks]
        self._mark = cells.decimal_mark(map(cells.figure, prices))
        self._headings = [header.row.cells[each.column] for each in header.breaks]
        self._title_currency = cells.currency(self._title, is_prose=True)
        self._validity = found[1] if (found := _VALIDITY.search(self._title)) else ""
        has_currency = self._title_currency or any(map(cells.currency, (*self._headings, *prices)))
        added = ["min_quantity", *["currency"] * bool(has_currency), *["valid_until"] * bool(self._validity)]
        self._added = [name for name in added if name not in header.columns]
        self._lacks_tax_rate = False
        self._origins: dict[tuple[int, str, str], int] = {}

    def arranged(self) -> Sheet:
        names = {name: name for name in self._header.columns if name not in (*_FOLDED_IN, "quantity")}
        head = self._placed(self._header.row, names | {name: name for name in self._added}, "unit_price")
        rows: list[Row] = []
        before: dict[str, str] = {}
        raised: dict[tuple[str, ...], int] = {}
        skipped: dict[int, Text] = {}
        for written in self._body:
            row = self._sheet.without_struck(written)
            if written.cells == self._header.row.cells:
                rows.append(head._replace(number=row.number))
                continue
            values = {name: row.cell(at) for name, at in self._header.columns.items()}
            if not (written.cell(self._header.columns["mpn"]) or values.get("supplier_part")) and self._goes_on(row):
                values |= {name: before[name] for name in _CARRIED if name in before and not values[name]}
            before = values
            breaks = [*self._breaks(row, values)]
            if not breaks:
                rows.append(self._placed(row, dict.fromkeys(values, ""), ""))
                name = values["mpn"] or next(filter(None, written.cells), "")
                skipped[row.number] = msg("“%(part)s” has no price.", part=cells.plain(name)[:80])
            for own, price, was_raised in breaks:
                place = (own.get("source", ""), own["mpn"], own["min_quantity"])
                # Of the breaks up to the least order, only the last can be had.
                if place in raised:
                    rows[raised.pop(place)] = Row(row.number, [])
                if was_raised:
                    raised[place] = len(rows)
                rows.append(self._placed(row, own, price))
        warnings: list[Text] = [_WITH_TAX] if self._lacks_tax_rate else []
        return replace(
            self._sheet,
            rows=[*self._above, head, *(row for row in rows if row.cells)],
            struck=self._struck(),
            arrangement=Arrangement(self._header.row, self._uses(), skipped, warnings, self._origins),
        )

    def _uses(self) -> dict[int, Text]:
        uses: dict[int, Text] = {
            at: _FOLDED_IN[name] for name, at in self._header.columns.items() if name in _FOLDED_IN
        }
        for each in self._header.breaks:
            if each.quantity_column is not None:
                uses[each.quantity_column] = msg("The quantity from which a price holds")
            if len(self._header.breaks) > 1:
                start = msg("The price from %(quantity)s", quantity=number(each.quantity or 1))
                uses[each.column] = start if each.quantity else msg("The price of one break")
        return uses

    def _goes_on(self, row: Row) -> bool:
        quantities = (each.quantity_column for each in self._header.breaks if each.quantity_column is not None)
        return any(cells.quantity(row.cell(at)) for at in quantities) and not any(
            re.match(r"(sub|grand )?total|sum|合计", text, re.I) for text in row.cells
        )

    def _struck(self) -> dict[int, dict[int, Struck]]:
        """A struck price is left out here, and must not take the row's other breaks with it."""
        prices = {each.column for each in self._header.breaks}
        return {
            number: {at: each._replace(whole=each.whole and at not in prices) for at, each in struck.items()}
            for number, struck in self._sheet.struck.items()
        }

    def _breaks(self, row: Row, given: dict[str, str]) -> Iterator[tuple[dict[str, str], str, bool]]:
        """For each, its values, its price, and whether the least order has raised its quantity."""
        values, least = self._tidied(given), cells.quantity(given.get("moq", "")) or 1
        for each, heading in zip(self._header.breaks, self._headings, strict=True):
            if not (figure := cells.figure(text := row.cell(each.column))):
                continue
            stated = "" if each.quantity_column is None else row.cell(each.quantity_column)
            quantity = each.quantity or cells.quantity(stated or "1")
            currency = cells.currency(text) or values.get("currency") or cells.currency(heading)
            own = values | {
                "min_quantity": str(max(quantity, least)) if quantity else stated,
                "currency": currency or self._title_currency,
            }
            price = self._price(figure, text, heading, given)
            self._origins.setdefault((row.number, "unit_price", price), each.column)
            if each.quantity_column is not None:
                self._origins.setdefault((row.number, "min_quantity", own["min_quantity"]), each.quantity_column)
            yield own, price, bool(quantity and quantity < least)

    def _tidied(self, given: dict[str, str]) -> dict[str, str]:
        values = given | {"mpn": given["mpn"] or given.get("supplier_part", "")}
        values["valid_until"] = given.get("valid_until") or self._validity
        if text := given.get("currency"):
            values["currency"] = cells.currency(text) or text
        if text := given.get("multiple"):
            values["multiple"] = str(cells.quantity(text) or text)
        if text := given.get("lead_days"):
            values["lead_days"] = cells.lead_days(text, self._header.row.cells[self._header.columns["lead_days"]])
        if cells.quantity(given.get("unit", "")):
            values["unit"] = ""
        return values

    def _price(self, figure: str, text: str, heading: str, given: dict[str, str]) -> str:
        """What cannot be read stays as text, for the import to name."""
        stated = given.get("per", "")
        per = cells.per(text) or cells.quantity(stated) or cells.per(stated) or cells.quantity(given.get("unit", ""))
        if stated and not per and not re.fullmatch(r"(?i)ea|each|pcs?|piece|stk?\.?|stück", stated):
            return f"{text} / {stated}"
        per = per or (1 if stated else cells.per(heading) or cells.per(self._title) or 1)
        if (amount := cells.amount(figure, self._mark)) is None or amount.adjusted() > PRICE_PLACES:
            return text if per == 1 else f"{figure} / {per}"
        net = amount * 100 / (per * (100 + self._tax_percent(heading, given)))
        return f"{net.quantize(Decimal(1).scaleb(-PRICE_PLACES), ROUND_HALF_UP).normalize():f}"

    def _tax_percent(self, heading: str, given: dict[str, str]) -> Decimal:
        """How much VAT a price has in it."""
        said = cells.includes_tax(heading)
        if not (cells.includes_tax(self._title) if said is None else said):
            return Decimal(0)
        rates = map(cells.tax_percent, (given.get("tax", ""), heading if said else "", self._title))
        rate = next((each for each in rates if each is not None), None)
        self._lacks_tax_rate |= rate is None
        return rate or Decimal(0)

    def _placed(self, row: Row, values: dict[str, str], price: str) -> Row:
        own = [row.cell(at) for at in range(self._width)]
        for name, at in self._header.columns.items():
            own[at] = own[at] if name == "quantity" else "" if name in _FOLDED_IN else values.get(name, "")
        for each in self._header.breaks:
            own[each.column] = ""
            if each.quantity_column is not None:
                own[each.quantity_column] = ""
        own[self._header.breaks[0].column] = price
        return Row(row.number, [*own, *(values.get(name, "") for name in self._added), *row.cells[self._width :]])
