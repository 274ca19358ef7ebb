from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from config.backups import layout, taking


class Command(BaseCommand):
    help = "Writes the database, the files and the generated secrets to one zip file. The installation may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as books.zip")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            manifest = taking.take(file)
        except layout.BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"{file} could not be written: {error}") from error
        rows = sum(table.rows for table in manifest.tables.values())
        self.stdout.write(f"Wrote {rows:,} rows to {file}. It is not encrypted: keep it as safe as the books.")
        if given := [f"COUNTERSIGN_{name}" for name in layout.SECRETS if not layout.secret_path(name)]:
            self.stdout.write(f"It lacks what the environment gives, so keep these too: {', '.join(given)}.")
        if manifest.missing_files:
            raise CommandError(f"It lacks files that are gone from the storage: {', '.join(manifest.missing_files)}")
