"""A customer's mail: who wrote it, what it says and what it carries."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from email.message import EmailMessage, MIMEPart
from email.utils import parseaddr, parsedate_to_datetime

from approvals.mail import decoding
from ledger.messages import msg
from ledger.refusals import RefusalError

_FORWARDED = re.compile(r"\s*(?:fwd?|wg|转发)\s*[:：]", re.I)
_QUOTED_SENDER = re.compile(
    r"^[> *]*(?:From|Von|发件人)\**\s*[:：]\**(.{0,200}?)[<\[ ]?(?:mailto:)?([\w.+-]{1,64}@[\w.-]+)", re.M
)


@dataclass(frozen=True)
class Mail:
    name: str
    address: str
    subject: str
    sent_on: date | None
    text: str
    attachments: list[tuple[str, bytes]]


def is_mail(name: str) -> bool:
    return name.lower().endswith((".eml", ".msg"))


def read(name: str, content: bytes) -> Mail:
    """Of a forwarded mail, the sender is the one whom it quotes or carries."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        message = msg("%(file)s is in Outlook's own format. Save the mail as .eml, or add its attachment.", file=name)
        raise RefusalError(message, code="mail_unreadable")
    try:
        mail = _read(decoding.parse(content))
    except Exception as error:  # The standard parser has no one error for a malformed header.
        raise _unreadable(name) from error
    if not (mail.address or mail.text or mail.attachments):
        raise _unreadable(name)
    return mail


def pasted(text: str) -> Mail:
    """Text copied from a mail program, which may begin with the sender."""
    quoted = _QUOTED_SENDER.search(text)
    name, address = (quoted[1].strip('" '), quoted[2]) if quoted else ("", "")
    return Mail(name, address, "", None, text.strip(), [])


def _unreadable(name: str) -> RefusalError:
    message = msg("%(file)s is empty, or is not a mail. Save it again as .eml, or add its attachment.", file=name)
    return RefusalError(message, code="mail_unreadable")


def _read(outer: EmailMessage) -> Mail:
    subject = decoding.header(outer, "Subject")
    forwarded = bool(_FORWARDED.match(subject))
    carried = [part for part in outer.walk() if isinstance(part, EmailMessage) and part["From"]]
    message = carried[-1] if forwarded and carried else outer
    body = message.get_body(("html", "plain") if _has_table(message) else ("plain", "html"))
    text = decoding.text(body)
    name, address = parseaddr(decoding.one_line(str(message["Reply-To"] or message["From"] or "")))
    if forwarded and message is outer and (quoted := pasted(text)).address:
        name, address = quoted.name, quoted.address
    sent_on = None
    with suppress(ValueError):
        sent_on = parsedate_to_datetime(str(message["Date"])).date()
    files = [
        (decoding.one_line(part.get_filename() or ""), content)
        for part in outer.walk()
        if part.get_filename()
        and not _is_decoration(part)
        and isinstance(content := part.get_payload(decode=True), bytes)
    ]
    return Mail(name, address, subject, sent_on, text, files)


def _has_table(message: EmailMessage) -> bool:
    """The plain copy of a mail often runs a table's cells together."""
    page = message.get_body(("html",))
    return page is not None and b"<table" in decoding.content(page).lower()


def _is_decoration(part: MIMEPart) -> bool:
    """A logo in the signature, or the signature of a signed mail."""
    inline_picture = part.get_content_maintype() == "image" and not part.is_attachment()
    return inline_picture or part.get_content_subtype().endswith("-signature")
