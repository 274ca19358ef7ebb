"""What is where in a backup."""

import hmac
from datetime import datetime
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.db.models import Model
from pydantic import BaseModel

MANIFEST = "manifest.json"
SECRETS = ("SECRET_KEY", "TRAIL_KEY", "WORKER_TOKEN")


class BackupError(Exception):
    """Says what is wrong, and what would mend it."""


class TableEntry(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal[1] = 1
    taken_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, TableEntry]
    # The secrets themselves are there only if the installation generated them.
    fingerprints: dict[str, str]
    missing_files: list[str] = []


def table_member(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def secret_member(name: str) -> str:
    return f"secrets/{name.lower()}"


def secret_path(name: str) -> Path | None:
    """Where the secret in use is stored. None if the environment gives it."""
    path = settings.DATA_DIR / secret_member(name)
    return path if path.exists() and path.read_text().strip() == getattr(settings, name) else None


def fingerprint(secret: str) -> str:
    return hmac.digest(secret.encode(), b"backup", "sha256").hex()[:16]
