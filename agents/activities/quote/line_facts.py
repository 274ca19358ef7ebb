"""What a BOM's line says of its part beyond the number: whether it is a chip passive, and who supplies it."""

import re

from approvals.shapes import Values
from ledger.text import spellings

_SIZES = "01005|0201|0402|0603|0805|1206|1210|1812|2010|2512"
_INCHES = re.compile(rf"(?<![\d.])({_SIZES})(?![\d.]|[\s_-]?metric)", re.I)
_METRIC = re.compile(r"(?:resc|capc|indc)(\d{4})|(\d{4})[\s_-]?metric", re.I)
_IN_INCHES = {"0402": "01005", "0603": "0201", "1005": "0402", "1608": "0603", "2012": "0805", "3216": "1206"}
# The series of chip passives whose numbers hold the size.
_SERIES = re.compile(rf"(?:(RC|RT|AC|CRCW|CR|RMCF)|(CC|C|VJ))({_SIZES})", re.I)
_CAPACITOR_SERIES = {
    "0201": ("GRM03", "GCM03", "CL03"),
    "0402": ("GRM15", "GCM15", "CL05"),
    "0603": ("GRM18", "GCM18", "CL10"),
    "0805": ("GRM21", "GCM21", "CL21"),
    "1206": ("GRM31", "GCM31", "CL31"),
}
_BY_DESIGNATOR = {"R": "resistor", "C": "capacitor", "L": "inductor", "FB": "inductor"}
_BY_WORD = {
    "resistor": re.compile(r"\bres(istor)?\b|\br_\d|resc\d|widerstand|电阻", re.I),
    "capacitor": re.compile(r"\bcap(acitor)?\b|\bc_\d|capc\d|mlcc|kondensator|电容", re.I),
    "inductor": re.compile(r"\bind(uctor)?\b|\bl_\d|indc\d|ferrite|电感|磁珠", re.I),
}
_SUPPLIED = re.compile(
    r"(?:customer|client)[ -](?:supplied|provided|furnished|supplies|provides|(?:to|will) (?:supply|provide))"
    r"|(?:supplied|provided|furnished) by (?:the )?(?:customer|client)|\bconsign(?:ed|ment)\b|free[ -]issued?"
    r"|\bwe (?:will )?(?:supply|provide)\b|(?:supplied|provided) by us\b"
    r"|beistell|beigestellt|客供|(?:客户|我司|我方)(?:提供|自供|自备)|甲供"
)
# What a customer supplies for a part that we still have to buy.
_NO_PART = re.compile(
    r"\b(?:firmware|software|hex|binary|image|program|drawing|spec|artwork|design|file|data|gerber|code|key|test|sample"
    r"|forecast|detail|info|number|footprint|model|price|pricing)|固件|程序|软件|图|文件|资料|规格|型号|样品|价"
)
_NOT_TO_BUY = re.compile(
    r"\b(?:do not|don['’]t|no need to|not to) (?:buy|purchase|order|quote|source|procure)\b"
    r"|(?:不需要?|无需|不用|不必|不)(?:采购|购买|报价|计价)|\bno (?:cost|charge)\b"
)
_HEDGED = re.compile(r"\b(?:not?|non|if|may|unless|nicht|keine?)\b|[非不否?]")
_WHO_SUPPLIES = re.compile(
    r"(?:supplied|provided|sourced) by|source|sourcing|supplier|supply|vendor|供料方式?|供应商|来源"
)
_WORDED = ("remark", "description", "value", "mpn", "manufacturer", "supplier_part")
_YES = frozenset({"yes", "y", "x", "true", "1", "ja", "是", "√", "✓"})


def passive(line: Values) -> tuple[str, str]:
    """Its kind, and its chip size in inches if it is a resistor, capacitor or inductor that has one."""
    text = " ; ".join((line["footprint"], line["description"], line["value"]))
    letters = re.match(r"\s*([A-Z]*)", line["designators"].upper())
    series = _SERIES.match(line["mpn"])
    if letters and letters[1]:
        kind = _BY_DESIGNATOR.get(letters[1], "")
    else:
        by_series = ("resistor" if series[1] else "capacitor") if series else ""
        kind = next((name for name, words in _BY_WORD.items() if words.search(text)), by_series)
    if not kind:
        return "other", ""
    # A spreadsheet drops the zero of 0603.
    inches = _INCHES.search(line["footprint"].zfill(4)) or _INCHES.search(text)
    metric = _METRIC.search(text)
    size = inches[1] if inches else _IN_INCHES.get(metric[1] or metric[2], "") if metric else ""
    coded = (each for each, starts in _CAPACITOR_SERIES.items() if line["mpn"].upper().startswith(starts))
    return kind, size or (series[3] if series else next(coded, ""))


def is_supplied(line: Values) -> bool:
    """Only a plain statement counts, since the part then costs nothing."""
    columns = {spellings.name(header): spellings.name(str(cell)) for header, cell in line["other_columns"].items()}
    texts = [*(spellings.name(line[name]) for name in _WORDED if line[name]), *columns.values()]
    return any(map(says_supplied, texts)) or any(
        (cell in _YES and says_supplied(header.rstrip("?").removeprefix("是否")))
        or (cell in ("customer", "client", "kunde", "客户") and _WHO_SUPPLIES.fullmatch(header))
        for header, cell in columns.items()
    )


def says_supplied(text: str) -> bool:
    """The text is as `spellings.name` gives it."""
    clauses = re.split(r"[;,.。]", _NOT_TO_BUY.sub("", text)) if _SUPPLIED.search(text) else []
    return any(_SUPPLIED.search(each) and not (_HEDGED.search(each) or _NO_PART.search(each)) for each in clauses)
