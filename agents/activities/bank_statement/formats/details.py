"""Field 86 of MT940: German numbered parts, SWIFT's /CODES/, or free text."""

import re
from decimal import Decimal
from typing import Any

from agents.activities.bank_statement.formats import codes

_LINE_LENGTH = 65
_NUMBERED = re.compile(r"(\d{3}|)([?>~<^@])\d\d")
_SEPA_TAG = re.compile(r"(EREF|KREF|MREF|CRED|DEBT|COAM|OAMT|SVWZ|ABWA|ABWE|IBAN|BIC|PURP|SQTP|MDAT)\+")
_SWIFT_CODE = re.compile(
    r"/(EREF|PREF|MARF|CSID|CNTP|REMI|NAME|IBAN|BIC|RTRN|TRTP|BENM|ORDP|ADDR|ISDT|PURP|ULTC|ULTD|OCMT|CHGS|EXCH)/"
)


def read(field: str, supplement: str, currency: str) -> dict[str, Any]:
    """The fields of a `Transaction`. `supplement` is the second line of field 61."""
    lines = field.splitlines()
    joined = "".join(lines)
    told: dict[str, Any] = {"references": []}
    if numbered := _NUMBERED.match(joined):
        told |= _german(numbered[1], joined[numbered.end(1) :], numbered[2])
    elif _SWIFT_CODE.match(joined):
        told |= _coded(joined)
    else:
        # Only a full line may have been cut within a word.
        words = "".join(each if len(each) == _LINE_LENGTH else f"{each} " for each in lines)
        told["text"] = f"{words} {supplement}"
    if not told.get("party_account") and re.fullmatch(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}", supplement.strip()):
        told["party_account"] = supplement
    for code, stated, amount in re.findall(r"/(OCMT|CHGS)/([A-Z]{3}) ?(\d{1,13},\d{0,3})", f"{supplement} {joined}"):
        if code == "OCMT" and stated != currency:
            told |= {"instructed": Decimal(amount.replace(",", ".")), "instructed_currency": stated}
        elif code == "CHGS" and stated == currency:
            told["charges"] = Decimal(amount.replace(",", "."))
    return told


def _german(code: str, text: str, separator: str) -> dict[str, Any]:
    parts = _tagged(re.compile(re.escape(separator) + r"(\d\d)"), text)
    # Parts are cut at 27 characters, and only a shorter one ends a word.
    own = (parts[key] for key in sorted(parts) if key[:1] in ("2", "6"))
    purpose = _tagged(_SEPA_TAG, "".join(each if len(each) >= 27 else f"{each} " for each in own))
    words = (purpose.get(tag, "") for tag in ("", "SVWZ", "ABWA", "ABWE"))
    return {
        "references": [purpose.get("EREF"), purpose.get("KREF")],
        "mandate": purpose.get("MREF", ""),
        "party": parts.get("32", "") + parts.get("33", ""),
        "party_account": parts.get("31") or purpose.get("IBAN", ""),
        "text": " ".join([*words, parts.get("00", "")]),
        **codes.read([code]),
    }


def _coded(text: str) -> dict[str, Any]:
    parts = {code: value.removesuffix("/") for code, value in _tagged(_SWIFT_CODE, text).items()}
    account, _bank, name, *_ = [*parts.get("CNTP", "").split("/"), "", ""]
    remittance = re.sub(r"^(USTD/|STRD/\w*)/", "", parts.get("REMI", ""))
    return {
        "references": [parts.get("EREF"), parts.get("PREF")],
        "mandate": parts.get("MARF", ""),
        "party": parts.get("NAME", name),
        "party_account": parts.get("IBAN", account),
        "text": f"{remittance} {parts.get('TRTP', '')}",
        "is_batch": "PREF" in parts and "EREF" not in parts,
        "is_return": "RTRN" in parts,
        "reason": parts.get("RTRN", ""),
    }


def _tagged(tag: re.Pattern[str], text: str) -> dict[str, str]:
    """What follows each tag. What precedes the first is under the empty one."""
    first, *rest = tag.split(text)
    found = {"": first}
    for name, value in zip(rest[::2], rest[1::2], strict=True):
        found[name] = found.get(name, "") + value
    return found
