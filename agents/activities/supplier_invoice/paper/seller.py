"""Who the seller is: its name, VAT id, country and accounts, and which supplier on file that makes it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from rapidfuzz import fuzz

from agents.activities.supplier_invoice.paper import evidence, ids, names, parties
from agents.activities.supplier_invoice.paper.document import Document
from agents.activities.supplier_invoice.paper.evidence import Candidate
from agents.activities.supplier_invoice.paper.ids import Identifier
from agents.activities.supplier_invoice.paper.layout import Span, fold
from agents.activities.supplier_invoice.paper.parties import Party
from agents.activities.supplier_invoice.paper.phrases import Phrases
from agents.activities.supplier_invoice.paper.shapes import Company, Found, Supplier
from ledger.finance import identifiers
from ledger.messages import Message, msg
from ledger.text.locale_names import Locale

_SURE, _MARGIN, _ALIKE = 5.0, 2.0, 88
_THEIRS = Phrases(r"""
    your|customer|client\w*|buyer|ihre?|kunden?|\w*empfanger\w*|votre|acheteur|uw|klant|afnemer|su|vs|vostra
""")
_DEBTORS = Phrases(r"""
    your (bank )?account|ihre[ms]? (konto|iban|bankverbindung)|votre compte|uw (rekening\w*|iban)|su cuenta|abgebucht
""")
_US_ADDRESS = re.compile(
    r"[a-z],? +(A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]"
    r"|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]),? +\d{5}\b"
)
_ONLY_ALIKE = msg("The page looks like an earlier one of this supplier, but does not name it.")
_BAD_DIGITS = msg("Its check digits do not hold.")


@dataclass
class Seller:
    """`is_addressed` says that the letterhead is another's, as on an invoice that the buyer writes."""

    fields: dict[str, Found]
    address: str = ""
    supplier: Supplier | None = None
    is_addressed: bool = False

    def value(self, name: str) -> str:
        return str(self.fields[name].value) if name in self.fields else ""


def read(document: Document, company: Company, suppliers: Sequence[Supplier] = (), code: str = "") -> Seller:
    """`code` is that of the supplier whom a person has picked."""
    vat_ids = ids.vat_ids(document)
    by_core: dict[str, list[Supplier]] = {}
    for each in suppliers:
        by_core.setdefault(names.core(each.name), []).append(each)
    found = parties.find(document, company, vat_ids, set(by_core))
    ranked = [party for party in found.values() if not party.is_ours and party.weight > 0]
    best = ranked[0] if ranked else None
    buyer = max((each for each in found.values() if each.is_buyer), key=_as_buyer, default=None)
    fields = {
        "seller_name": _name(document, ranked),
        "seller_vat_id": evidence.choose(_vat_ids(document, vat_ids, company, best, buyer)),
        "bank_accounts": accounts(document, company),
        "buyer": Found(value=buyer.name, place=buyer.span.place) if buyer else None,
    }
    seller = Seller({name: each for name, each in fields.items() if each}, _address(document, best))
    seller.is_addressed = best is not None and best.evidence.isdisjoint({"first", "footer", "return address"})
    picked = next((each for each in suppliers if each.code == code), None)
    seller.supplier = picked or _recognised(document, seller, found, suppliers, by_core)
    if seller.supplier:
        is_shown = bool(picked) or _is_shown(document, seller, seller.supplier, found)
        _name_as_on_file(seller, seller.supplier, found, vat_ids, None if is_shown else _ONLY_ALIKE)
    countries = [each.country for each in vat_ids if each.value == seller.value("seller_vat_id")]
    if country := next(filter(None, [*countries, *_countries(document, seller.address)]), ""):
        seller.fields["seller_country"] = Found(value=country)
    return seller


def accounts(document: Document, company: Company) -> Found | None:
    """Without our own, which a direct debit names."""
    ours = set(map(identifiers.compact, company.bank_accounts))
    printed = {
        each.value: each
        for each in ids.accounts(document)
        if each.value not in ours and not _DEBTORS.search(each.span.row.folded)
    }
    code = document.codes.get("bank_accounts")
    if not printed:
        return code
    doubt = None if all(each.is_valid for each in printed.values()) else _BAD_DIGITS
    if code and code.value not in printed:
        doubt = msg("The QR code pays to %(account)s, which is not printed on the page.", account=code.value)
    return Found(value=", ".join(printed), place=next(iter(printed.values())).span.place, doubt=doubt)


def _as_buyer(party: Party) -> tuple[bool, bool, bool, int]:
    return party.is_ours, "buyer's label" in party.evidence, "legal form" in party.evidence, -party.span.row.index


def _name(document: Document, ranked: list[Party]) -> Found | None:
    if not ranked:
        return document.codes.get("seller_name")
    best, doubt = ranked[0], None
    core = names.core(best.name)
    kin = [each for each in ranked[:5] if core in names.core(each.name) or names.core(each.name) in core]
    rivals = [each for each in ranked[1:6] if each not in kin and _is_rival(each, best)]
    # A logo gives the brand, and the small print the company.
    best = next((each for each in kin if "legal form" in each.evidence), best)
    if rivals:
        doubt = evidence.rivalled(rivals[0].name)
    elif ranked[0].weight < _SURE:
        doubt = msg("Nothing on the page says clearly that this is the seller.")
    elif len(best.spans) == 1 and not evidence.is_legible(best.span):
        doubt = evidence.ILLEGIBLE
    return Found(value=best.name, place=best.span.place, doubt=doubt)


def _is_rival(other: Party, best: Party) -> bool:
    """A marketplace prints its own name all over the invoices of those who sell on it."""
    is_in_full = {"legal form", "address", "register", "another is the buyer"} <= other.evidence
    has_claim = "seller's label" in other.evidence or (is_in_full and "register" not in best.evidence)
    return best.weight - other.weight < _MARGIN or (has_claim and "seller's label" not in best.evidence)


def _vat_ids(
    document: Document, found: list[Identifier], company: Company, seller: Party | None, buyer: Party | None
) -> Iterator[Candidate]:
    def block(party: Party | None) -> set[Span]:
        spans = party.spans[:4] if party else []
        return {cell for span in spans for cell in (span.cell, *document.column(span, 1, 7))}

    sellers, buyers = block(seller), block(buyer)
    # A fapiao prints each id some way under its party's name.
    for party, cells in ((seller, sellers), (buyer, buyers)) if document.language == "zh" else ():
        cells.update(document.column(party.span, 1, 4, reach=3) if party else ())
    for each in found:
        span, before = each.span, document.before(each.span)
        cells = {span.cell, before.cell if before and re.search(r"[a-z号]\W*$", before.folded) else span.cell}
        role = parties.role(document, span)
        is_buyers = role in ("buyer's label", "third party") or (cells & buyers and not cells & sellers)
        is_footer = span.row.top > 0.85 * span.row.page.height
        is_named_theirs = before is not None and _THEIRS.search(before.folded[-30:])
        if not (
            identifiers.same_vat_id(each.value, company.vat_id) or is_named_theirs or (is_buyers and not is_footer)
        ):
            weight = 3.5 + 2 * bool(cells & sellers or role == "seller's label") + 1.5 * is_footer
            yield Candidate(each.value, weight, span, None if each.is_valid else _BAD_DIGITS)
    if code := document.codes.get("seller_vat_id"):
        yield Candidate(str(code.value), 7)


def _recognised(
    document: Document,
    seller: Seller,
    found: dict[str, Party],
    suppliers: Sequence[Supplier],
    by_core: dict[str, list[Supplier]],
) -> Supplier | None:
    """The members of a VAT group share an id, and a factor's clients an account, so the name must not disagree."""
    vat_id, name = seller.value("seller_vat_id"), seller.fields.get("seller_name")
    printed, core = (
        set(identifiers.bank_accounts(seller.value("bank_accounts"))),
        names.core(seller.value("seller_name")),
    )
    hosts, scores = parties.domains(document), []
    for each in suppliers:
        has_id = identifiers.same_vat_id(vat_id, each.vat_id)
        has_account = not printed.isdisjoint(map(identifiers.compact, each.bank_accounts))
        has_domain = any(host in hosts for host in each.hints.domains)
        has_name = each in by_core.get(core, [])
        if not (has_id or has_account or has_domain or has_name or (core and core in each.hints.names)):
            continue
        own = names.core(each.name)
        agrees = has_name or core in each.hints.names or fuzz.partial_ratio(core, own) >= _ALIKE
        is_other_company = vat_id and each.vat_id and not has_id and not seller.fields["seller_vat_id"].doubt
        is_unnamed = (name is None or name.doubt is not None) and (has_id or has_account or has_domain or own in found)
        if (agrees or is_unnamed) and not is_other_company:
            scores.append((2 * has_name + 2 * has_id + has_account + has_domain + agrees, each))
    scores.sort(key=lambda each: -each[0])
    return scores[0][1] if scores and (len(scores) == 1 or scores[0][0] > scores[1][0]) else None


def _is_shown(document: Document, seller: Seller, supplier: Supplier, found: dict[str, Party]) -> bool:
    """Whether the page has the supplier's name, id, account or web address, and not only a name misread before."""
    printed = identifiers.bank_accounts(seller.value("bank_accounts"))
    return (
        not found.keys().isdisjoint(map(names.core, (supplier.name, supplier.hints.constants.get("seller_name", ""))))
        or identifiers.same_vat_id(seller.value("seller_vat_id"), supplier.vat_id)
        or any(identifiers.compact(each) in printed for each in supplier.bank_accounts)
        or any(host in supplier.hints.domains for host in parties.domains(document))
    )


def _name_as_on_file(
    seller: Seller, supplier: Supplier, found: dict[str, Party], vat_ids: list[Identifier], doubt: Message | None
) -> None:
    party = found.get(names.core(supplier.name))
    name = supplier.hints.constants.get("seller_name") or (party.name if party else supplier.name)
    seller.fields["seller_name"] = Found(value=name, place=party.span.place if party else None, doubt=doubt)
    known = supplier.hints.constants.get("seller_vat_id") or supplier.vat_id
    if printed := next((each for each in vat_ids if identifiers.same_vat_id(each.value, known)), None):
        seller.fields["seller_vat_id"] = Found(value=printed.value, place=printed.span.place)
    on_page, on_file = seller.fields.get("bank_accounts"), set(map(identifiers.compact, supplier.bank_accounts))
    if on_page and on_page.doubt == _BAD_DIGITS and on_file.issuperset(identifiers.bank_accounts(str(on_page.value))):
        seller.fields["bank_accounts"] = on_page.model_copy(update={"doubt": None})


def _address(document: Document, party: Party | None) -> str:
    for span in party.spans[:4] if party else []:
        rest = span.row.span(span.end, span.cell.end).trimmed(" ,-–|•·●")
        if names.has_postcode(rest.text):
            return re.sub(r"\s[-–|•·●]\s", ", ", rest.text)
        lines = [each.text for each in document.column(span, 1, 6)]
        towns = [no for no, line in enumerate(lines, 1) if names.has_postcode(line)]
        # A house number of four digits looks like a postcode.
        if towns:
            last = 2 if towns[:2] == [1, 2] else towns[0]
            is_country = last < len(lines) and fold(lines[last]) in _country_names()
            return ", ".join(lines[: last + is_country])
    return ""


def _countries(document: Document, address: str) -> Iterator[str]:
    """For a seller without a VAT id."""
    if code := document.codes.get("seller_country"):
        yield str(code.value)
    yield _country_names().get(fold(address.rpartition(", ")[2]), "") if address else ""
    yield "US" if _US_ADDRESS.search(address) else ""
    yield "CN" if "价税合计" in document.folded else ""


@cache
def _country_names() -> dict[str, str]:
    territories = (Locale(language).territories for language in ("en", "de", "fr", "nl", "es", "it"))
    named = {fold(name): code for each in territories for code, name in each.items() if code.isalpha()}
    return named | {"usa": "US", "uk": "GB", "the netherlands": "NL"}
