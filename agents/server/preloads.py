"""What a tool's job carries, so that the tool need not ask for it: small files, and the rows of short reads."""

from collections.abc import Iterator
from contextlib import suppress

from agents.protocol.jobs import PreloadedRead, Read
from approvals import feel
from approvals.activities.manifest import Preload
from approvals.cases.casework import Casework
from ledger.drafts import overlay
from ledger.refusals import RefusalError

# These are read while the case is locked. What is larger, or cannot be read, is left for the tool to ask for.
MOST_BYTES = 256 * 1024
MOST_ROWS = 100


def files(work: Casework, preload: Preload) -> dict[str, bytes]:
    """By id. The newest go first, as the others have mostly been read before."""
    contents, room = {}, MOST_BYTES
    for document in reversed(work.documents) if preload.files else ():
        if document.size <= room:
            with suppress(OSError):
                contents[str(document.pk)] = document.read()
                room -= document.size
    return contents


def reads(work: Casework, preload: Preload) -> Iterator[PreloadedRead]:
    """A read is left out while one of its conditions has no value."""
    for wanted in preload.reads:
        with suppress(RefusalError):
            where = {name: feel.to_json(work.facts.value(expression)) for name, expression in wanted.where.items()}
            if not any(value in (None, "") for value in where.values()):
                yield from _read(work, Read(address=wanted.address, where=where, drafted=wanted.drafted))


def _read(work: Casework, read: Read) -> Iterator[PreloadedRead]:
    page = overlay.read(work.case.draft, read.address, where=read.where, limit=MOST_ROWS)
    rows = [record.values for record in page.records if record.drafted or not read.drafted]
    # The draft's rows come first, so the first released one ends them.
    if page.cursor is None or len(rows) < len(page.records):
        yield PreloadedRead(read=read, rows=rows)
