"""What purchasing systems call the columns of their orders and receipts."""

import re

from ledger.sales import price_cells
from ledger.spreadsheets import Row, Sheet

_SEARCHED_ROWS = 30
_NO = "(number|no|nr|nummer|code|id)"
_ORDER = "(po|(purchase)?order|purchasingdoc(ument)?)"
# By field, the headers as they are once only their letters and digits are left. Those after a space are a last resort.
_BOTH = {
    "order": f"{_ORDER}{_NO}?|bestell(ung|nr|nummer)|einkaufsbeleg|(采购)?订单(编?号)?|采购单号",
    "line": f"{_ORDER}(line(item)?{_NO}?|item)|bestellpos(ition)?|(采购)?订单行号?"
    f" line(item)?{_NO}?|pos(ition)?s?{_NO}?|(分录)?行号?|行项目",
    "item_code": f"(our)?(item|material|article|artikel|part){_NO}|material|sku|(物料|存货|商品)(编?号|编码|代码)|料号",
    "description": "(item|material)?description|shorttext|(artikel)?bezeichnung|kurztext"
    "|(物料|存货|商品)?(描述|名称)|品名",
    "unit": "unit(ofmeasure)?|uom|orderunit|(mengen)?einheit|me|(计量|采购|库存|主)?单位",
}
ORDERS = _BOTH | {
    "supplier": f"(supplier|vendor|lieferanten|kreditor(en)?){_NO}|供应商(编号|编码|代码)"
    " (supplier|vendor)(name)?|lieferant|kreditor|供应商(名称)?",
    "buyer": "buyer|orderedby|purchaser|einkäufer(in)?|besteller|采购员",
    "ordered_on": f"orderedon|({_ORDER}|document)date|(bestell|beleg)datum|(订单|采购)日期 date|datum|日期",
    "supplier_item_code": f"(supplier|vendor|lieferanten)s?(item|material|article|artikel|part){_NO}?|供应商料号",
    "quantity": "order(ed)?(qty|quantity)|(qty|quantity)ordered|bestellmenge|(订购|采购)数量 qty|quantity|menge|数量",
    "unit_price": "(net)?(unit|net)?(price|cost)(each|net)?|(einzel|netto|stück)?preis"
    "|(不含|未|无)税单价元? (采购)?单价元?",
    "price_per": "per|price(unit|per|basis)|preiseinheit|pe|计价数量",
    "currency": "currency|curr?|crcy|ccy|währung|币[种别]|货币",
    "account": f"(gl|expense)?(account|acct){_NO}?|(sach)?konto|科目",
    "cost_centres": f"costcent(re|er)s?{_NO}?|kostenstelle|成本中心",
    "needs_receipt": "needsa?receipt|(goods)?receiptrequired|gr(ind(icator)?|required)|需要收货",
    "is_closed": f"(is)?closed|已关闭 {_ORDER}?status|状态",
}
RECEIPTS = _BOTH | {
    "number": f"(goods)?receipt{_NO}?|grn?{_NO}?|materialdoc(ument)?|(wareneingangs?|we){_NO}?|(收货|入库)单(编?号)?"
    f" number|deliverynote{_NO}?|lieferschein{_NO}?|送货单号?",
    "received_on": "receivedon|(receipt|received|posting|gr)date|datereceived|(buchungs|eingangs)datum|(收货|入库)日期"
    " (delivery)?date|datum|日期",
    "quantity": "accepted(qty|quantity)|(qty|quantity)accepted|合格数量"
    " (received|delivered)(qty|quantity)|(qty|quantity)(received|delivered)|(收货|入库|实收|到货)数量"
    " qty|quantity|menge|数量",
    "status": "((goods)?receipt|grn?)?status|状态",
    "movement": "(movement|transaction)(type)?|mvt|type|bewegungsart|类型",
}


def find(sheet: Sheet, known: dict[str, str]) -> tuple[Row, dict[str, int]] | None:
    """The header, and each field's column. It names at least an order and a quantity."""
    rows = ((row, _columns(sheet, row, known)) for row in sheet.rows[:_SEARCHED_ROWS])
    fitting = (each for each in rows if each[1].keys() >= {"order", "quantity"})
    return max(fitting, key=lambda each: len(each[1]), default=None)


def _columns(sheet: Sheet, row: Row, known: dict[str, str]) -> dict[str, int]:
    texts = {at: _bare(text) for at, text in enumerate(row.cells) if text and at not in sheet.hidden_columns}
    columns: dict[str, int] = {}
    for name, patterns in known.items():
        fitting = (at for each in patterns.split() for at, text in texts.items() if re.fullmatch(each, text))
        if (at := next(fitting, None)) is not None:
            columns[name] = at
            del texts[at]
    if (at := next((at for at, text in texts.items() if text == "item"), None)) is not None:
        columns.setdefault(_meaning_of_item(sheet, row, at, columns), at)
    return columns


def _meaning_of_item(sheet: Sheet, header: Row, at: int, columns: dict[str, int]) -> str:
    """A plain "Item" heads the line's number if its cells are short numbers, and else what was bought."""
    below = [row.cells[at] for row in sheet.rows[:200] if row.number > header.number and row.cells[at : at + 1]]
    if "line" not in columns and all(re.fullmatch(r"0*\d{0,3}|item", each, re.I) for each in below):
        return "line"
    return "item_code" if "description" in columns else "description"


def _bare(text: str) -> str:
    without_price_terms = price_cells.without_currency(price_cells.without_per(text))
    return re.sub(r"[\W_]", "", (without_price_terms or text).casefold())
