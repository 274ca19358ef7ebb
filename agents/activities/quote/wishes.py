"""What the customer wrote beside the BOM, as far as it bears on the price."""

import re

from agents.activities.quote import line_facts
from approvals.models import Case, CaseMessage
from ledger.sales.models import Inquiry
from ledger.text import currency_codes, spellings

_LONGEST_TEXT, _LONGEST_SENTENCE = 20_000, 200
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；\n]")
# A bare "dollars" names no currency, as several are called that.
_NAMES = {
    "USD": r"us[ -]?dollars?|us\$|美[元金]",
    "EUR": r"euros?|€|欧元",
    "GBP": r"(?:british )?pounds?(?: sterling)?|sterling|£|英镑",
    "CNY": r"rmb|renminbi|人民币",
    "CHF": r"swiss francs?|瑞士法郎",
    "JPY": r"(?:japanese )?yen|日元",
    "HKD": r"hk\$|港[币元]",
}
_CURRENCY = rf"(?<![a-z])({'|'.join(_NAMES.values())}|(?-i:[A-Z]{{3}}))(?![a-z])"
_REQUESTS = [
    re.compile(each, re.I)
    for each in (
        rf"\b(?:quote|quotation|offer|prices|pricing|angebot|preise)\b(?: [\w']+){{0,4}}? in {_CURRENCY}",
        rf"^\W*(?:quot(?:e|ation) )?(?:currency|währung|(?:报价)?币种) ?[:：] ?{_CURRENCY}",
        rf"{_CURRENCY} ?(?:进行|含税|未税)?报价",
    )
]
_DENIED = re.compile(r"\b(?:not|no|last|previous|nicht|keine?)\b|n['’]t\b|[不勿别]|上次", re.I)


def sentences(inquiry: Inquiry) -> list[str]:
    """Those of its subject, its pasted text and its mails, oldest first."""
    cases = Case.objects.filter(first_number=inquiry.number, released=True)
    written = CaseMessage.objects.filter(case__in=cases, origin=CaseMessage.Origin.OUTSIDE)
    texts = [
        inquiry.subject,
        *(str(given.get("text") or "") for given in cases.values_list("input", flat=True)[:1]),
        *(each.text for each in written),
    ]
    found = (" ".join(each.split()) for text in texts for each in _SENTENCE_END.split(text[:_LONGEST_TEXT]))
    return [*dict.fromkeys(each[:_LONGEST_SENTENCE] for each in found if each)]


def currency(written: list[str]) -> str:
    """The one that the customer plainly asks to be quoted in, if there is just one."""
    plain = (each for each in written if not _DENIED.search(each))
    codes = {_code(name) for each in plain for request in _REQUESTS for name in request.findall(each)} - {""}
    return codes.pop() if len(codes) == 1 else ""


def about_supply(written: list[str]) -> list[str]:
    """The sentences which say that the customer supplies something. Only a person can tell which part is meant."""
    return [each for each in written if line_facts.says_supplied(spellings.name(each))]


def _code(name: str) -> str:
    if code := next((code for code, names in _NAMES.items() if re.fullmatch(names, name, re.I)), ""):
        return code
    # In a subject that is all capitals, these are words.
    return name if name in currency_codes.in_use() and name not in ("ALL", "TOP", "TRY") else ""
