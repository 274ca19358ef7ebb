"""Files that come into a case."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any, TypeAlias
from uuid import UUID, uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile

from approvals.cases.casework import Casework
from approvals.cases.trail_entries import FileAdded
from approvals.models import Document
from approvals.storage import stored_files
from ledger.messages import msg
from ledger.refusals import RefusalError

Uploads: TypeAlias = "Sequence[File[Any]]"


class Identified(File):  # type: ignore[type-arg]
    """An upload with the id that it will be stored under, so that a cell can name it beforehand."""

    def __init__(self, upload: "File[Any]") -> None:
        super().__init__(upload, upload.name)
        self.id = uuid4()
        self.title = "".join(filter(str.isprintable, PureWindowsPath(upload.name or "").name))[-255:] or "file"
        self.cell = cell(self.id, self.title)


def identified(files: Uploads) -> list[Identified]:
    return [each if isinstance(each, Identified) else Identified(each) for each in files]


def cell(file_id: UUID, name: str) -> str:
    """The value of a record's field that holds this file."""
    return f"{file_id}/{name.strip() or 'file'}"


def cell_among(value: object, uploads: Sequence[Identified]) -> str | None:
    """The cell of the one upload that a value names."""
    found = [each.cell for each in uploads if value in (each.cell, each.name)]
    return found[0] if len(found) == 1 else None


def with_cells(values: Mapping[str, Any], names: Iterable[str], uploads: Sequence[Identified]) -> dict[str, Any]:
    """With the cell in place of each of these values that names an upload."""
    return {**values, **{name: found for name in names if (found := cell_among(values.get(name), uploads))}}


def require_within_limit(files: Uploads) -> None:
    for file in files:
        if file.size > settings.UPLOAD_LIMIT:
            problem = msg(
                "%(name)s is larger than the limit of %(limit)s MB. Split it, or send a smaller file.",
                name=file.name,
                limit=settings.UPLOAD_LIMIT // 2**20,
            )
            raise RefusalError(problem, code="too_large", fields={"files": problem})


def require_own(work: Casework, file_id: str) -> None:
    """A card that names no file passes."""
    if file_id and file_id not in (str(each.pk) for each in work.documents):
        raise RefusalError(msg("This case has no file “%(file)s”.", file=file_id))


def copies(documents: Iterable[Document]) -> "list[ContentFile[bytes]]":
    """The files as uploads, for another case."""
    return [ContentFile(each.read(), each.name) for each in documents]


def add(work: Casework, files: Uploads, *, made_by_tool: bool = False) -> list[str]:
    """Store the files, and give their ids."""
    require_within_limit(files)
    ids = []
    for file in identified(files):
        digest = hashlib.sha256()
        for chunk in file.chunks():
            digest.update(chunk)
        name = file.title
        document = Document(
            id=file.id,
            case=work.case,
            name=name,
            size=file.size,
            sha256=digest.hexdigest(),
            made_by_tool=made_by_tool,
            added_by=work.actor.username,
        )
        stored_files.save(document.file, name, file)
        work.add(document)
        work.record(FileAdded(file=str(document.pk), name=name, sha256=document.sha256))
        ids.append(str(document.pk))
    return ids
