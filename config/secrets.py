"""Secrets that an installation generates for itself and keeps in its data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def stored_secret(path: Path) -> str:
    """The secret in `path`, generated on first use. Processes that start together all get the same one."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        # The file has mode 600. A link appears whole or not at all, and never replaces another process's.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as candidate:
            candidate.write(secrets.token_urlsafe(48))
            candidate.flush()
            os.fsync(candidate.fileno())
            with suppress(FileExistsError):
                os.link(candidate.name, path)
    return path.read_text().strip()
