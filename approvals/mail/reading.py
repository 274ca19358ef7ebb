"""What a mail says, and what kind of mail it is. Pure Python."""

import hashlib
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import parseaddr
from typing import Literal, NamedTuple, TypeAlias, cast

from approvals.mail import decoding
from approvals.mail.decoding import header, raw_header
from ledger.messages import msg
from ledger.refusals import RefusalError

Kind: TypeAlias = Literal["personal", "automatic", "auto_reply", "bounce"]

MAX_TEXT = 50_000
MAX_PARTS = 500
_MAX_IDS = 100
_ID = re.compile(r"<[^<>\s]{1,500}>")
_REPLY = re.compile(r"(re|aw|sv|antw|回复|答复|回覆)\s*[:：]", re.IGNORECASE)
_AWAY = re.compile(
    r"(auto(matic)?[ -]?(reply|response)|out of (the )?office( autoreply)?|automatische antwort|自动[回答]复)\s*[:：]",
    re.IGNORECASE,
)
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


class Attachment(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True)
class Content:
    """`thread` has the ids that the mail answers, nearest first. `fingerprint` is the same by any route."""

    message_id: str = ""
    sender: str = ""
    subject: str = ""
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    thread: tuple[str, ...] = ()
    kind: Kind = "personal"
    fingerprint: str = ""

    @property
    def is_reply(self) -> bool:
        return bool(self.thread or _REPLY.match(self.subject))


def read(raw: bytes) -> Content:
    try:
        return _content(decoding.parse(raw))
    except RefusalError:
        raise
    except Exception as error:  # The parser has no one exception for what it cannot follow.
        raise RefusalError(msg("The mail is damaged. Open it in a mail program."), code="mail_damaged") from error


def _content(message: EmailMessage) -> Content:
    if sum(1 for _ in message.walk()) > MAX_PARTS:
        problem = msg("The mail has more than %(limit)s parts. Open it in a mail program.", limit=MAX_PARTS)
        raise RefusalError(problem, code="mail_too_many_parts")
    body = cast(EmailMessage | None, message.get_body(("plain", "html")))
    sender, subject = header(message, "from"), header(message, "subject")
    text = decoding.text(body, most_html=20 * MAX_TEXT).strip()[:MAX_TEXT]
    attachments = tuple(_attachments(message, body))
    thread = [
        *_ID.findall(raw_header(message, "in-reply-to")),
        *reversed(_ID.findall(raw_header(message, "references"))),
    ]
    kind = _kind(message, sender, subject, answers=bool(thread))
    if kind == "bounce":
        # The letter that came back is quoted or enclosed.
        thread += _ID.findall("\n".join([text, *(each.content[:MAX_TEXT].decode("latin-1") for each in attachments)]))
    files = (hashlib.sha256(each.content).hexdigest() for each in attachments)
    said = "\n".join([sender, subject, raw_header(message, "date"), *text.split(), *files])
    own_id = raw_header(message, "message-id")
    return Content(
        message_id=next(iter(_ID.findall(own_id) or _ID.findall(f"<{own_id}>")), ""),
        sender=sender,
        subject=subject,
        text=text,
        attachments=attachments,
        thread=tuple(dict.fromkeys(thread))[:_MAX_IDS],
        kind=kind,
        fingerprint=hashlib.sha256(said.encode()).hexdigest(),
    )


def _kind(message: EmailMessage, sender: str, subject: str, *, answers: bool) -> Kind:
    """By RFC 3834 and RFC 3464, and by the marks of the servers that follow neither."""
    reports = [part for part in message.walk() if part.get_content_type().endswith("delivery-status")]
    if message.get_content_type() == "multipart/report" or (reports and not answers and _is_daemon(sender)):
        actions = [str(block.get("action", "")).lower() for report in reports for block in report.walk()]
        return "bounce" if any(action.startswith("failed") for action in actions) else "auto_reply"
    if _is_daemon(sender) or "x-failed-recipients" in message:
        return "bounce"
    submitted, precedence = (
        raw_header(message, "auto-submitted").lower() or "no",
        raw_header(message, "precedence").lower(),
    )
    by_machine = (
        not submitted.startswith("no") or precedence in ("bulk", "junk") or raw_header(message, "return-path") == "<>"
    )
    marked = "x-autoreply" in message or "x-autorespond" in message or precedence == "auto_reply"
    if marked or submitted.startswith("auto-replied") or _AWAY.match(subject) or (by_machine and answers):
        return "auto_reply"
    return "automatic" if by_machine else "personal"


def _is_daemon(sender: str) -> bool:
    return parseaddr(sender)[1].partition("@")[0].lower() in ("mailer-daemon", "postmaster")


def _attachments(part: EmailMessage, body: EmailMessage | None) -> Iterator[Attachment]:
    kind, name = part.get_content_type(), part.get_filename()
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for child in part.iter_parts():
            yield from _attachments(cast(EmailMessage, child), body)
        return
    is_wording = not name and not part.is_attachment() and kind in ("text/plain", "text/html")
    is_logo = kind.startswith("image/") and "content-id" in part and not part.is_attachment()
    if not (part is body or is_wording or is_logo or kind in _SIGNATURES):
        name = decoding.one_line(name or "") or f"attachment{mimetypes.guess_extension(kind) or ''}"
        yield Attachment(name, decoding.content(part))
