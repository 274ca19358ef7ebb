"""A customer's mail: who wrote it, what it says and what it carries."""

import email
import email.policy
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from email.message import EmailMessage, MIMEPart
from email.utils import parseaddr, parsedate_to_datetime
from html.parser import HTMLParser

from ledger.messages import msg
from ledger.refusals import RefusalError

_FORWARDED = re.compile(r"\s*(?:fwd?|wg|转发)\s*[:：]", re.I)
_QUOTED_SENDER = re.compile(
    r"^[> *]*(?:From|Von|发件人)\**\s*[:：]\**(.{0,200}?)[<\[ ]?(?:mailto:)?([\w.+-]{1,64}@[\w.-]+)", re.M
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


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
        mail = _read(email.message_from_bytes(_as_sent(content), policy=email.policy.default))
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


def _as_sent(content: bytes) -> bytes:
    """Without what an editor adds on saving."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = content.decode("utf-16").encode()
    return content.removeprefix(b"\xef\xbb\xbf").lstrip()


def _read(outer: EmailMessage) -> Mail:
    subject = _clean(str(outer["Subject"] or ""))
    forwarded = bool(_FORWARDED.match(subject))
    carried = [part for part in outer.walk() if isinstance(part, EmailMessage) and part["From"]]
    message = carried[-1] if forwarded and carried else outer
    body = message.get_body(("html", "plain") if _has_table(message) else ("plain", "html"))
    text = _text(body) if body else ""
    name, address = parseaddr(_clean(str(message["Reply-To"] or message["From"] or "")))
    if forwarded and message is outer and (quoted := pasted(text)).address:
        name, address = quoted.name, quoted.address
    sent_on = None
    with suppress(ValueError):
        sent_on = parsedate_to_datetime(str(message["Date"])).date()
    files = [
        (_clean(part.get_filename() or ""), content)
        for part in outer.walk()
        if part.get_filename()
        and not _is_decoration(part)
        and isinstance(content := part.get_payload(decode=True), bytes)
    ]
    return Mail(name, address, subject, sent_on, text, files)


def _has_table(message: EmailMessage) -> bool:
    """The plain copy of a mail often runs a table's cells together."""
    page = message.get_body(("html",))
    return page is not None and "<table" in _decoded(page).lower()


def _is_decoration(part: MIMEPart) -> bool:
    """A logo in the signature, or the signature of a signed mail."""
    inline_picture = part.get_content_maintype() == "image" and not part.is_attachment()
    return inline_picture or part.get_content_subtype().endswith("-signature")


def _text(part: MIMEPart) -> str:
    text = _decoded(part)
    if part.get_content_subtype() == "html":
        page = _Page()
        page.feed(text)
        page.close()
        text = re.sub(r"\n{3,}", "\n\n", re.sub(r" *([\t\n]) *", r"\1", "".join(page.pieces)))
    return _UNSTORABLE.sub("", "\n".join(text.splitlines())).strip("\n ")


def _decoded(part: MIMEPart) -> str:
    content = part.get_payload(decode=True)
    charset = part.get_content_charset("utf-8")
    # Mail programs label any Chinese text as GB2312, and the larger set holds it all.
    charset = {"gb2312": "gb18030", "gbk": "gb18030", "us-ascii": "utf-8"}.get(charset, charset)
    if not isinstance(content, bytes):
        return ""
    try:
        return content.decode(charset, errors="replace")
    except LookupError:
        return content.decode(errors="replace")


def _clean(header: str) -> str:
    return " ".join(_UNSTORABLE.sub("", header).split())


class _Page(HTMLParser):
    """HTML as text, with a table's rows as lines of tab-separated cells."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._cells = 0
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in ("style", "script", "title")
        if tag in ("table", "tr"):
            self.pieces.append("\n")
            self._cells = 0
        elif tag in ("td", "th"):
            self.pieces.append("\t" if self._cells else "")
            self._cells += 1
        elif tag in ("p", "div", "br", "li"):
            self.pieces.append(" " if self._cells else "\n")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag == "table":
            self.pieces.append("\n\n")
            self._cells = 0

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(re.sub(r"\s+", " ", data))
