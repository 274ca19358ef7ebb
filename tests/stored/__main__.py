"""Writes this version's backups: `python -m tests.stored`. Those of a released version are never written again."""

import json
import shutil
import tempfile
from pathlib import Path

from tests.cluster.installation import Installation
from tests.stored.backups import CURRENT, CURRENT_JOBS, SECRETS


def main():
    if CURRENT.exists():
        raise SystemExit(f"{CURRENT} exists. Raise the version first, or remove it if it was never released.")
    lines = _write(CURRENT_JOBS, "tests.stored.jobs:create")
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    CURRENT_JOBS.with_suffix(".jsonl").write_text(text, encoding="utf-8")
    _write(CURRENT, "tests.stored.cases:create")


def _write(backup, create):
    with tempfile.TemporaryDirectory() as folder, Installation(folder, **SECRETS) as site:
        created = site.call(create)
        site.manage("backup", Path(folder) / backup.name)
        shutil.copyfile(Path(folder) / backup.name, backup)
    print(f"Wrote {backup}.")
    return created


if __name__ == "__main__":
    main()
