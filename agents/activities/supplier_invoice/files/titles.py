"""Whether a file without invoice data is an invoice, going by its name and the words on its page."""

import re
from pathlib import PurePath
from typing import NamedTuple

from ledger.finance import kinds

_CREDIT = r"credit ?(note|memo)|gutschrift|storno|\bavoir\b|creditnota|nota di credito|红字"
_INVOICE = re.compile(
    rf"invoice|rechnung|fa[ck]tuu?r|fattur|receipt|quittung|(?<![a-z])(inv|bill)(?![a-z])|发票|發票|請求書|{_CREDIT}"
)
_OTHER = (
    r"((general|standard) )?(terms|conditions)|t&cs?|agbs?|cgv|(allgemeine )?\w*bedingungen|(algemene )?voorwaarden"
    r"|delivery ?note|packing ?(list|slip)|lieferschein|bon de livraison|pakbon|time ?sheet|stundenzettel"
    r"|leistungsnachweis|(payment )?reminder|mahnung|zahlungserinnerung|statement( of account)?|kontoauszug"
    r"|order confirmation|auftragsbest\w+|purchase order|quotation|angebot|price ?list|preisliste|privacy"
    r"|datenschutz\w*|条款|送货单|装箱单|对账单"
)
_OTHER_NAME = re.compile(rf"(?<![a-z])({_OTHER})(?![a-z])")
# An invoice names its terms and its delivery note too, but as a label: "Terms: 30 days", "Lieferschein-Nr".
_OTHER_TITLE = re.compile(rf"^ *({_OTHER})(?![a-z-])[^:\n]{{0,40}}$", re.MULTILINE)
_INVOICE_TITLE = re.compile(rf"^ *({_INVOICE.pattern})", re.MULTILINE)
# These list invoices by their nature.
_QUOTES_INVOICES = re.compile(r"reminder|mahnung|erinnerung|statement|kontoauszug|对账单")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[€$£¥] ?\d|\d ?[€£元円]")
_BILL = r"(invoice|rechnung|facture|factuur)"
_KINDS = {
    kinds.PRO_FORMA: rf"({_BILL}\W+)?pro\W?forma\W*{_BILL}?|形式发票",
    kinds.CREDIT_NOTE: r"credit ?(note|memo|nota)|(rechnungs)?gutschrift|storno(\W?rechnung)?|(facture d.)?avoir"
    r"|creditfactuur|红字\w*发票",
    kinds.DEPOSIT_INVOICE: r"(deposit|advance( payment)?|down\W?payment|prepayment) invoice|facture d.acompte"
    r"|(anzahlungs|abschlags|vorauszahlungs)\W?rechnung|(voorschot|aanbetalings)factuur|预付款发票",
    kinds.INVOICE: rf"(final |tax |schluss|end|eind)?{_BILL}(?! (to|address|date|an)\b)|发票",
}
# A title begins its line, or ends one that it shares with the letterhead.
_TITLES = {code: re.compile(rf"^(\d+\. ?)?({words})(?![a-z])|(?<= )({words})$") for code, words in _KINDS.items()}


class Guess(NamedTuple):
    is_invoice: bool
    is_sure: bool


def guess(name: str, text: str) -> Guess:
    """A scan has no text. Where name and text are silent or disagree, it leans to an invoice, which a person sees."""
    text = text.casefold()
    by_name, by_text = by_its_name(name), _first_title(text)
    may_bill = not text or bool(_AMOUNT.search(text))
    votes = {by_name, by_text} - {None}
    if votes == {True}:
        return Guess(is_invoice=True, is_sure=may_bill)
    if _has_both_titles(text):
        return Guess(is_invoice=True, is_sure=False)
    if votes == {False}:
        reads_like_one = may_bill and bool(_INVOICE.search(text))
        return Guess(is_invoice=False, is_sure=by_name is by_text or not reads_like_one)
    return Guess(is_invoice=may_bill, is_sure=not (votes or may_bill))


def by_its_name(name: str) -> bool | None:
    """None where the name says nothing, or says both, as `invoice-terms.pdf` does."""
    words = re.sub(r"[_.-]", " ", PurePath(name).stem.casefold())
    is_invoice, is_other = bool(_INVOICE.search(words)), bool(_OTHER_NAME.search(words))
    return None if is_invoice == is_other else is_invoice


def speaks_of_credit(text: str) -> bool:
    return bool(re.search(_CREDIT, text.casefold()))


def _has_both_titles(text: str) -> bool:
    """As a delivery note has that is the invoice too: in one line, or in two if it states an amount."""
    other = _OTHER_TITLE.search(text)
    if other is None or _QUOTES_INVOICES.search(other[0]):
        return False
    return bool(_INVOICE.search(other[0]) or (_INVOICE_TITLE.search(text) and _AMOUNT.search(text)))


def is_ordinary_fapiao(text: str) -> bool:
    """As against a special one (专用发票). The first of the two names is the title."""
    found = re.search("(普通|专用)发票", "".join(text.split()))
    return found is not None and found[1] == "普通"


def type_code(text: str) -> str | None:
    """The kind of document that the page's title gives. Later lines may name others, such as deposits."""
    titled = [
        (code, line, found[0])
        for line in (" ".join(each.split()) for each in text.casefold().splitlines())
        for code, title in _TITLES.items()
        if (found := title.search(line)) and not _AMOUNT.search(line)
    ]
    if not titled:
        return None
    # A label such as "Invoice no: 7" may come before the title.
    alone = (code for code, line, words in titled if line == words and ":" in titled[0][1])
    return next(alone, titled[0][0])


def _first_title(text: str) -> bool | None:
    invoice, other = _INVOICE.search(text), _OTHER_TITLE.search(text)
    if invoice and other:
        return invoice.start() < other.start()
    return True if invoice else False if other else None
