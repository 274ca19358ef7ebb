"""ISO 20022 CAMT.053. Its versions differ only in where a few elements stand, so each is looked for in all places."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any, TypeAlias

from lxml import etree
from pydantic import ValidationError

from agents.activities.bank_statement.formats import codes, statements
from agents.activities.bank_statement.formats.statements import Entry, Statement, Transaction
from ledger.finance.currencies import ZERO
from ledger.messages import msg
from ledger.refusals import RefusalError

Node: TypeAlias = Any

# North American banks name the balances by the codes of BAI2.
_OPENINGS, _CLOSINGS = ("OPBD", "PRCD", "010"), ("015", "CLBD")
_AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/CntrValAmt/Amt", "AmtDtls/InstdAmt/Amt")
_TEXTS = (
    "RmtInf/Strd/CdtrRefInf/Ref",
    "RmtInf/Strd/RfrdDocInf/Nb",
    "RmtInf/Ustrd",
    "RmtInf/Strd/AddtlRmtInf",
    "AddtlTxInf",
)


def read(text: str) -> list[Statement]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(re.sub(r"^<\?xml.*?\?>", "", text, flags=re.DOTALL), parser)
    except etree.XMLSyntaxError as error:
        problem = msg("The XML is damaged at line %(line)s. Download it from the bank again.", line=error.lineno)
        raise RefusalError(problem, code="file_damaged") from error
    for node in root.iter(etree.Element):
        node.tag = etree.QName(node).localname
    if next(root.iter("BkToCstmrAcctRpt", "BkToCstmrDbtCdtNtfctn"), None) is not None:
        raise RefusalError(msg("This is an interim report or a notice. Download the day's statement, CAMT.053."))
    booked = filter(_is_booked, root.iter("Ntry"))
    if sum(len(each.findall("NtryDtls/TxDtls")) or 1 for each in booked) > statements.MOST_TRANSACTIONS:
        raise statements.too_many()
    return [_statement(each) for each in root.iter("Stmt")]


def _statement(node: Node) -> Statement:
    name, account = _text(node, "Id"), _text(node, "Acct/Id/IBAN", "Acct/Id/Othr/Id")
    # A long statement comes in pages, with interim balances between them.
    openings, closings = _balances(node, *_OPENINGS, "ITBD"), _balances(node, "ITBD", *_CLOSINGS)
    if not (account and openings and closings) or openings[0] is closings[-1]:
        raise statements.no_balances(name)
    entries = node.findall("Ntry")
    booked = [*filter(_is_booked, entries)]
    try:
        closing, last_day = _signed(closings[-1]), _day(closings[-1], "Dt")
        currency = closings[-1].find("Amt").get("Ccy") or _text(node, "Acct/Ccy")
        for each in (openings[0], *booked):
            if (stated := each.find("Amt")) is not None and stated.get("Ccy", currency) != currency:
                raise ValueError(f"{_place(stated)} {stated.get('Ccy')}")
        if last_day is None:
            raise statements.no_balances(name)
        return Statement(
            format="camt053",
            name=name,
            account=account,
            currency=currency,
            opening=_signed(openings[0]),
            closing=closing,
            last_day=last_day,
            entries=[_entry(each, account, currency, last_day) for each in booked],
            pending=len(entries) - len(booked),
        )
    except ValidationError as error:
        raise statements.damaged(name, error.errors()[0]["input"]) from error
    except ValueError as error:
        raise statements.damaged(name, error) from error


def _is_booked(entry: Node) -> bool:
    return _text(entry, "Sts/Cd", "Sts").upper() in ("BOOK", "")


def _balances(statement: Node, *kinds: str) -> list[Node]:
    found = statement.findall("Bal")
    return [each for kind in kinds for each in found if _text(each, "Tp/CdOrPrtry/*", "Tp/Cd") == kind]


def _entry(node: Node, account: str, currency: str, last_day: date) -> Entry:
    amount, day = _signed(node), _day(node, "BookgDt") or _day(node, "ValDt") or last_day
    return Entry(
        day=day,
        value_day=_day(node, "ValDt") or day,
        amount=amount,
        bank_reference="".join(statements.references(_text(node, "AcctSvcrRef"))),
        transactions=_split(node, amount, account, currency) or [_whole(node, amount, account, currency)],
    )


def _split(entry: Node, amount: Decimal, account: str, currency: str) -> list[Transaction]:
    """A batch's transactions, if their amounts explain the entry's."""
    details, found = entry.findall("NtryDtls/TxDtls"), []
    for each in details if len(details) > 1 else ():
        stated = next((own for own in _all(each, _AMOUNTS) if own.get("Ccy", currency) == currency), None)
        if stated is None:
            return []
        is_debit = (_text(each, "CdtDbtInd") or _text(entry, "CdtDbtInd")) == "DBIT"
        part = _transaction(entry, [each], -_number(stated) if is_debit else _number(stated), account, currency)
        found.append(part.model_copy(update={"is_batch": False}))
    rest = amount - sum(each.amount for each in found)
    if found and rest and -rest in (_charges([entry], currency), sum(each.charges for each in found)):
        net = [each.model_copy(update={"charges": ZERO}) for each in found]
        return [*net, Transaction(amount=rest, is_fee=True, text=_text(entry, "AddtlNtryInf"))]
    return [] if rest else found


def _whole(entry: Node, amount: Decimal, account: str, currency: str) -> Transaction:
    details = entry.findall("NtryDtls/TxDtls")
    found = _transaction(entry, details, amount, account, currency)
    found.charges = found.charges or _charges([entry], currency)
    found.is_batch |= len(details) > 1 or _text(entry, "NtryDtls/Btch/NbOfTxs") not in ("", "1")
    # If the bank has moved just what was ordered, it books its charges apart.
    ordered = _all(entry, ("AmtDtls/InstdAmt/Amt", "NtryDtls/TxDtls/AmtDtls/InstdAmt/Amt")) if found.charges else []
    if found.charges == -amount != 0:
        found.is_fee, found.charges = True, ZERO
    elif any(each.get("Ccy", currency) == currency and _number(each) == abs(amount) for each in ordered):
        found.charges = found.charges if _says_included(entry) else ZERO
    if found.instructed is None:
        found.instructed, found.instructed_currency = _instructed(entry, currency)
    return found


def _transaction(entry: Node, details: list[Node], amount: Decimal, account: str, currency: str) -> Transaction:
    def texts(*paths: str) -> list[str]:
        return list(
            dict.fromkeys(filter(None, ((own.text or "").strip() for each in details for own in _all(each, paths))))
        )

    kind = codes.read(_codes([*details[:1], entry]))
    kind["is_return"] |= _text(entry, "RvslInd") in ("true", "1") or bool(texts("RtrInf//*"))
    batch = (each.text for each in _all(entry, ("NtryDtls/Btch/PmtInfId", "NtryDtls/Btch/MsgId")))
    only = details[0] if len(details) == 1 else etree.Element("TxDtls")
    party, party_account = _party(only, account, is_debit=amount < 0, is_return=kind["is_return"])
    instructed, instructed_currency = _instructed(only, currency)
    return Transaction(
        amount=amount,
        references=statements.references(*texts("Refs/EndToEndId", "Refs/PmtInfId", "Refs/MsgId"), *batch),
        mandate=_text(only, "Refs/MndtId"),
        party=party,
        party_account=party_account,
        text=" ".join(dict.fromkeys([*texts(*_TEXTS), _text(entry, "AddtlNtryInf")])),
        charges=_charges(details, currency),
        instructed=instructed,
        instructed_currency=instructed_currency,
        **kind,
        reason=" ".join(texts("RtrInf/Rsn/*", "RtrInf/AddtlInf")),
    )


def _codes(nodes: list[Node]) -> list[str]:
    """The first of each sort. A bank's own is understood only in the form `NTRF+166` or `NCHG`."""
    family, own = (
        next(filter(None, (_text(each, path) for each in nodes)), "")
        for path in ("BkTxCd/Domn/Fmly/SubFmlyCd", "BkTxCd/Prtry/Cd")
    )
    return [family, *(own.split("+")[:2] if re.match(r"[NFS][A-Z]{3}(\+|$)", own) else ())]


def _party(details: Node, account: str, *, is_debit: bool, is_return: bool) -> tuple[str, str]:
    """In a return, most banks keep the roles of the original transfer, and some swap them."""
    usual, other = (
        (
            _text(details, f"RltdPties/{role}//Nm", f"RltdPties/Ultmt{role}//Nm"),
            _text(details, f"RltdPties/{role}Acct/Id/IBAN", f"RltdPties/{role}Acct/Id/Othr/Id"),
        )
        for role in (("Cdtr", "Dbtr") if is_debit != is_return else ("Dbtr", "Cdtr"))
    )
    if usual[1] == account or (is_return and not any(usual)):
        return ("", "") if other[1] == account else other
    return usual


def _instructed(node: Node, currency: str) -> tuple[Decimal | None, str]:
    stated = _all(node, ("AmtDtls/InstdAmt/Amt", "AmtDtls/TxAmt/Amt", "Amt"))
    other = next((each for each in stated if each.get("Ccy", currency) != currency), None)
    return (None, "") if other is None else (_number(other), other.get("Ccy"))


def _charges(nodes: list[Node], currency: str) -> Decimal:
    total = ZERO
    for charges in (own for each in nodes for own in each.iterfind("Chrgs")):
        for record in charges.findall("Rcrd") or [charges]:
            stated = next(iter(_all(record, ("Amt", "TtlChrgsAndTaxAmt"))), None)
            is_included = _text(record, "ChrgInclInd") not in ("false", "0")
            if stated is not None and stated.get("Ccy", currency) == currency and is_included:
                total += _number(stated)
    return total


def _says_included(entry: Node) -> bool:
    return _text(entry, ".//ChrgInclInd") in ("true", "1")


def _signed(node: Node) -> Decimal:
    stated, side = node.find("Amt"), _text(node, "CdtDbtInd")
    if stated is None or side not in ("CRDT", "DBIT"):
        raise ValueError(_place(node))
    return -_number(stated) if side == "DBIT" else _number(stated)


def _number(node: Node) -> Decimal:
    if not re.fullmatch(r"[+-]?(\d{1,13}(\.\d{0,9})?|\.\d{1,9})", text := (node.text or "").strip()):
        raise ValueError(_place(node))
    return abs(Decimal(text))


def _day(node: Node, name: str) -> date | None:
    """As the bank writes it, whatever its time zone."""
    text = _text(node, f"{name}/Dt", f"{name}/DtTm")
    try:
        return date.fromisoformat(text[:10]) if text else None
    except ValueError:
        raise ValueError(_place(node.find(f"{name}/*"))) from None


def _place(node: Node) -> str:
    return f"{node.sourceline}: <{node.tag}>{node.text or ''}"


def _all(node: Node, paths: Iterable[str]) -> list[Node]:
    return [each for path in paths for each in node.iterfind(path)]


def _text(node: Node, *paths: str) -> str:
    return next(filter(None, ((node.findtext(path) or "").strip() for path in paths)), "")
