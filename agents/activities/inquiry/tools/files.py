"""The case's files: those that came in, and those that the tools make."""

from collections.abc import Iterator

from agents.activities.inquiry import mails
from agents.protocol.situation import FileView, Situation
from approvals.cases.outputs import Attachment

# Stands among the files' ids for the text that the case was opened with.
PASTED = "pasted"
_MESSAGE = "message.txt"


def received(situation: Situation) -> list[str]:
    """A correction inherits its case's input, whose text was read then."""
    pasted = [PASTED] if situation.case.input.get("text", "").strip() and not situation.case.corrects else []
    ours = situation.case.number
    return pasted + [each.id for each in situation.files if not (each.made_by_tool and each.name.startswith(ours))]


def find(situation: Situation, file_id: str) -> FileView | None:
    return next((each for each in situation.files if each.id == file_id), None)


def own(situation: Situation, name: str, content: bytes) -> Attachment:
    """A file for people to read. Its name starts with the case's number, so that it is never read as a BOM."""
    return Attachment(name=f"{situation.case.number}-{name}", content=content)


def message(text: str) -> Attachment:
    """Pasted text or a mail's body as a file, so that a line can point to its row."""
    return Attachment(name=_MESSAGE, content=text.encode())


def is_message(file: FileView) -> bool:
    return file.made_by_tool and file.name == _MESSAGE


def unpack(situation: Situation, mail: mails.Mail) -> Iterator[Attachment]:
    for name, content in mail.attachments:
        ambiguous = name.startswith(situation.case.number) or name == _MESSAGE
        yield Attachment(name=f"returned-{name}" if ambiguous else name, content=content)
    if mail.text:
        yield message(mail.text)
